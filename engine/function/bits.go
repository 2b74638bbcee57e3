package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// Two integers of one type.
	definitions["bit_and"] = arithmetic{integer: mapIntegers(func(x, y int64, _ int) int64 { return x & y })}.define(2)
	definitions["bit_or"] = arithmetic{integer: mapIntegers(func(x, y int64, _ int) int64 { return x | y })}.define(2)
	definitions["bit_xor"] = arithmetic{integer: mapIntegers(func(x, y int64, _ int) int64 { return x ^ y })}.define(2)
	// An int or a bigint, and a distance.
	definitions["shift_left"] = bitShift(func(x, by int64, _ int) int64 { return x << by })
	definitions["shift_right"] = bitShift(func(x, by int64, _ int) int64 { return x >> by })
	definitions["shift_right_unsigned"] = bitShift(func(x, by int64, width int) int64 {
		return int64(uint64(x) << (64 - width) >> (64 - width) >> by)
	})
}

// mapIntegers wraps each result to the width of its type.
func mapIntegers(operation func(x, y int64, width int) int64) kernel {
	return func(c *call) *vector.Vector {
		out, width := c.result(), widthOf(c.Type.Kind)
		for row := range c.rows {
			c.setInteger(row, operation(c.args[0].IntAt(row), c.args[1].IntAt(row), width), true)
		}
		return out
	}
}

// bitShift takes the distance modulo the width, as the JVM does.
func bitShift(shift func(x, by int64, width int) int64) definition {
	body := mapIntegers(func(x, by int64, width int) int64 { return shift(x, by&int64(width-1), width) })
	return definition{arity: 2, bind: func(e *expr.Expr) kernel {
		if kind := e.Type.Kind; kind == vector.Int32 || kind == vector.Int64 {
			return signature(body, kind, kind, vector.Int32).bind(e)
		}
		return nil
	}}
}
