package function

import (
	"math"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const castLongFraction = "cast_long_fraction"

func init() {
	// Converts a value to the call's type. Two literals may follow it: the session's zone, and whether nested values
	// print as they did before Spark 3. Intervals have cast_interval.
	definitions["cast"] = definition{arity: variadic, literalTail: true, bind: bindCast}
	// The same from a decimal so long that Spark's range check may round it. A GPU has no kernel for that.
	definitions[castLongFraction] = definitions["cast"]
	// Gives the same bits another type.
	definitions["reinterpret"] = definition{arity: 1, bind: func(e *expr.Expr) kernel {
		if from := e.Args[0].Type.Kind; !readsAsIntegers(e, e.Args[0]) || from == vector.Bool || e.Type.Kind == vector.Bool ||
			(from == vector.Int64) != (e.Type.Kind == vector.Int64) {
			return nil
		}
		return relabel()
	}}
}

// casting is what a cast depends on besides its types.
type casting struct {
	mode           expr.Mode
	zone           *calendar.Zone
	legacyBrackets bool
}

func bindCast(e *expr.Expr) kernel {
	settings := casting{mode: e.Mode, zone: calendar.UTC}
	if len(e.Args) == 3 {
		settings.zone, settings.legacyBrackets = zoneLiteral(e.Args[1]), e.Args[2].Literal.Int != 0
	}
	if settings.zone == nil {
		return nil
	}
	return settings.bind(e.Args[0].Type, e.Type)
}

func (s casting) bind(from, to vector.Type) kernel {
	switch {
	case from == to:
		return func(c *call) *vector.Vector { return c.args[0] }
	case from.Meaning == vector.Void:
		return castToNull
	case from.Kind == vector.String:
		return s.fromString(to)
	case to.Meaning == vector.Binary && from.Kind.IsInteger():
		return printRows(appendBigEndian)
	case to.Kind == vector.String:
		return s.toString()
	case from.IsNested() || to.IsNested():
		return s.betweenNested(from, to)
	case isDatetime(from) || isDatetime(to):
		return s.withDatetime(from, to)
	}
	return castNumber(from.Kind, to.Kind)
}

func castNumber(from, to vector.Kind) kernel {
	integral := from.IsInteger() || from == vector.Bool
	switch {
	case to == vector.Bool:
		return castToBool
	case to.IsInteger() && integral:
		return castInteger
	case to.IsInteger() && from == vector.Float64:
		return castDoubleToInteger
	case to.IsInteger():
		return castDecimalToInteger
	case to == vector.Float64:
		return castToDouble
	case from == vector.Float64:
		return castDoubleToDecimal()
	case from == vector.Bool:
		return func(c *call) *vector.Vector {
			return c.eachDecimal(func(row int) (decimal.Int128, bool) {
				if c.args[0].Bits.Has(row) {
					return decimal.PowerOfTen(c.Type.Scale), true
				}
				return decimal.Int128{}, true
			})
		}
	}
	return rescaleDecimals()
}

func castToNull(c *call) *vector.Vector {
	return c.out.Repeat(vector.Value{Type: c.Type, Null: true}, c.rows)
}

// relabel makes a kernel that shares its argument's memory.
func relabel() kernel {
	var out vector.Vector
	var source uint64
	var dictionary *vector.Dictionary
	return func(c *call) *vector.Vector {
		out = *c.args[0]
		if out.Type = c.Type; out.Dictionary == nil {
			return &out
		}
		if dictionary == nil || source != out.Dictionary.ID {
			source, dictionary = out.Dictionary.ID, vector.NewDictionary(&out.Dictionary.Vector)
			dictionary.Type = c.Type
		}
		out.Dictionary = dictionary
		return &out
	}
}

func castToBool(c *call) *vector.Vector {
	out := c.result()
	for row := range c.rows {
		if !isZero(c.args[0], row) {
			out.Bits.Set(row)
		}
	}
	return out
}

func castInteger(c *call) *vector.Vector {
	out, x := c.result(), c.args[0]
	if x.Int32 != nil && c.Type.Kind == vector.Int64 {
		kernels.WidenInt32(x.Int32, out.Int64)
		return out
	}
	for row := range c.rows {
		c.setInteger(row, x.IntAt(row), true)
	}
	return out
}

// The JVM saturates at bigint or int, and wraps from int to the smaller types.
func castDoubleToInteger(c *call) *vector.Vector {
	out := c.result()
	width := widthOf(c.Type.Kind)
	largest := int64(math.MaxInt64) >> (64 - width)
	saturated := int64(math.MaxInt64) >> (64 - max(width, 32))
	for row, x := range c.args[0].Float64 {
		c.setInteger(row, min(max(javaLong(x), -saturated-1), saturated), math.Floor(x) <= float64(largest) && math.Ceil(x) >= float64(-largest-1))
	}
	return out
}

func castDecimalToInteger(c *call) *vector.Vector {
	out, x := c.result(), c.args[0]
	// Spark may check the range through a double, which can round a long fraction up to the next integer.
	mayRound := c.Function == castLongFraction && c.Mode != expr.Legacy && c.Type.Kind != vector.Int64
	for row := range c.rows {
		whole := decimal.Truncate(x.DecimalAt(row), x.Type.Scale)
		c.setInteger(row, int64(whole.Lo), whole.IsInt64())
		if mayRound && out.IsValid(row) && int64(numeral.DecimalToFloat(x.DecimalAt(row), x.Type.Scale, 64)) != int64(whole.Lo) {
			c.ask(row)
		}
	}
	return out
}

func castToDouble(c *call) *vector.Vector {
	out, x, size := c.result(), c.args[0], floatBitsOf(c.Type)
	switch {
	case x.Type.Kind == vector.Float64:
		copy(out.Float64, x.Float64)
		roundIfFloat(out)
	case x.Type.Kind == vector.Decimal:
		for row := range c.rows {
			out.Float64[row] = numeral.DecimalToFloat(x.DecimalAt(row), x.Type.Scale, size)
		}
	case size == 32:
		for row := range c.rows {
			out.Float64[row] = float64(float32(x.IntAt(row)))
		}
	default:
		for row := range c.rows {
			out.Float64[row] = float64(x.IntAt(row))
		}
	}
	return out
}
