// Package enginetest has the values, sources and checks that the engine's tests share.
package enginetest

import (
	"flag"
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/vector"
)

// The types without parameters.
var (
	Bool    = vector.Type{Kind: vector.Bool}
	Int8    = vector.Type{Kind: vector.Int8}
	Int16   = vector.Type{Kind: vector.Int16}
	Int32   = vector.Type{Kind: vector.Int32}
	Int64   = vector.Type{Kind: vector.Int64}
	Float64 = vector.Type{Kind: vector.Float64}
	Date    = vector.Type{Kind: vector.Date}
	String  = vector.Type{Kind: vector.String}
)

// Types has every kind, and decimals of both widths.
var Types = []vector.Type{Bool, Int8, Int16, Int32, Int64, Float64, Date, String, Decimal(9, 2), Decimal(18, 0), Decimal(38, 6)}

// AllTypes adds a float, and nested types.
var AllTypes = append(slices.Clone(Types), vector.TypeMeaning(vector.Float), vector.ArrayOf(Int32), vector.StructOf(),
	vector.MapOf(String, vector.ArrayOf(Decimal(38, 6))), vector.StructOf(Bool, vector.ArrayOf(vector.StructOf(Float64, String)), Int8))

// Decimal returns a decimal type.
func Decimal(precision, scale int) vector.Type {
	return vector.Type{Kind: vector.Decimal, Precision: precision, Scale: scale}
}

// Check runs a property with a fixed seed, unless -rapid.seed gives one.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Of makes a value from nil, a bool, an int, a float64, a string or a *big.Int. A decimal is unscaled.
func Of(t vector.Type, x any) vector.Value {
	value := vector.Value{Type: t}
	switch x := x.(type) {
	case nil:
		value.Null = true
	case bool:
		if x {
			value.Int = 1
		}
	case int:
		return Of(t, big.NewInt(int64(x)))
	case *big.Int:
		if t.Kind == vector.Decimal {
			value.Decimal = FromBig(x)
		} else {
			value.Int = x.Int64()
		}
	case float64:
		value.Float = x
	case string:
		value.Text = x
	}
	return value
}

// Big returns an integer's value, or a decimal's unscaled one.
func Big(value vector.Value) *big.Int {
	if value.Type.Kind != vector.Decimal {
		return big.NewInt(value.Int)
	}
	x := big.NewInt(value.Decimal.Hi)
	return x.Add(x.Lsh(x, 64), new(big.Int).SetUint64(value.Decimal.Lo))
}

// FromBig returns the low 128 bits of x.
func FromBig(x *big.Int) decimal.Int128 {
	low := new(big.Int).Mod(x, new(big.Int).Lsh(big.NewInt(1), 128))
	return decimal.FromBigEndian(low.FillBytes(make([]byte, 16)))
}

// Ten returns 10^n.
func Ten(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// Values draws values of a type, NULL among them. Small ones repeat often and never overflow; the
// others favour the ends of the type's range.
func Values(t vector.Type, small bool) *rapid.Generator[vector.Value] {
	return rapid.Custom(func(r *rapid.T) vector.Value {
		switch {
		case rapid.IntRange(0, 7).Draw(r, "null") == 7:
			return Of(t, nil)
		case t.Kind == vector.Array:
			return vector.NestedValue(t, rapid.SliceOfN(Values(t.Element(), small), 0, 3).Draw(r, "elements"))
		case t.Kind == vector.Struct:
			return vector.NestedValue(t, drawRow(r, t.Members(), small))
		case t.Meaning == vector.Float:
			value := Values(Float64, small).Draw(r, "float")
			return vector.Value{Type: t, Null: value.Null, Float: float64(float32(value.Float))}
		case t.Kind == vector.Bool:
			return Of(t, rapid.Bool().Draw(r, "bool"))
		case t.Kind == vector.String && small:
			return Of(t, rapid.SampledFrom([]string{"", "a", "ab", "b", "é", "\xff\x00"}).Draw(r, "text"))
		case t.Kind == vector.String:
			return Of(t, string(rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(r, "bytes")))
		case t.Kind == vector.Float64:
			special := rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 1.5, -0.1, math.NaN(), math.Inf(1), math.Inf(-1)})
			if small {
				return Of(t, special.Draw(r, "double"))
			}
			return Of(t, rapid.OneOf(special, rapid.Float64()).Draw(r, "double"))
		case small:
			return Of(t, rapid.IntRange(-3, 3).Draw(r, "small"))
		case t.Kind == vector.Decimal:
			return Of(t, unscaled(r, t.Precision))
		}
		bits := map[vector.Kind]int{vector.Int8: 8, vector.Int16: 16, vector.Int32: 32, vector.Date: 32, vector.Int64: 64}[t.Kind]
		return Of(t, rapid.IntRange(math.MinInt64>>(64-bits), math.MaxInt64>>(64-bits)).Draw(r, "integer"))
	})
}

func drawRow(r *rapid.T, types []vector.Type, small bool) (row Row) {
	for _, t := range types {
		row = append(row, Values(t, small).Draw(r, "field"))
	}
	return row
}

func unscaled(r *rapid.T, precision int) *big.Int {
	limit := Ten(precision - rapid.IntRange(0, precision-1).Draw(r, "fewer digits"))
	x := new(big.Int).SetBytes(rapid.SliceOfN(rapid.Byte(), 0, 17).Draw(r, "digits"))
	x.Mod(x, limit)
	if rapid.Bool().Draw(r, "from the top") {
		x.Sub(limit, x).Sub(x, big.NewInt(1))
	}
	if rapid.Bool().Draw(r, "negative") {
		x.Neg(x)
	}
	return x
}

// Rows draws up to most rows.
func Rows(r *rapid.T, types []vector.Type, small bool, most int) []Row {
	rows := make([]Row, most-rapid.IntRange(0, most).Draw(r, "fewer rows"))
	for _, t := range types {
		values := Values(t, small)
		for i := range rows {
			rows[i] = append(rows[i], values.Draw(r, "value"))
		}
	}
	return rows
}
