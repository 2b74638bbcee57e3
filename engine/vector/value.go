package vector

import (
	"fmt"
	"math"
	"strings"

	"bellows.dev/bellows/engine/decimal"
)

// Value is one value, for literals, statistics and errors. Loops over rows do not use it.
type Value struct {
	Type Type
	Null bool
	// Int holds integers, dates as days since 1970, and booleans as 0 or 1.
	Int   int64
	Float float64
	// Decimal is the unscaled value.
	Decimal decimal.Int128
	// Text need not be UTF-8.
	Text string
	// items is a pointer so that values without members stay comparable with ==.
	items *[]Value
}

// NestedValue returns an array of these elements, or a struct of these fields.
func NestedValue(t Type, items []Value) Value { return Value{Type: t, items: &items} }

// Items returns an array's elements, or a struct's fields.
func (v Value) Items() []Value {
	if v.items == nil {
		return nil
	}
	return *v.items
}

// Identity is equal for values of one type that have the same bits.
func (v Value) Identity() string {
	if v.items == nil {
		return fmt.Sprintf("%t %d %x %v %q", v.Null, v.Int, math.Float64bits(v.Float), v.Decimal, v.Text)
	}
	items := make([]string, len(*v.items))
	for i, item := range *v.items {
		items[i] = item.Identity()
	}
	return "[" + strings.Join(items, ",") + "]"
}

// Value returns a copy of one row.
func (v *Vector) Value(row int) Value {
	value := Value{Type: v.Type}
	switch {
	case !v.IsValid(row):
		value.Null = true
	case v.Type.Kind == Float64:
		value.Float = v.Float64[row]
	case v.Type.Kind == Decimal:
		value.Decimal = v.DecimalAt(row)
	case v.Type.Kind == String:
		value.Text = string(v.StringAt(row))
	case v.Type.IsNested():
		return NestedValue(v.Type, v.items(row))
	default:
		value.Int = v.IntAt(row)
	}
	return value
}

func (v *Vector) items(row int) (items []Value) {
	if v.Type.Kind == Array {
		for at, end := v.Span(row); at < end; at++ {
			items = append(items, v.Elements().Value(at))
		}
		return items
	}
	for _, field := range v.Children {
		items = append(items, field.Value(row))
	}
	return items
}
