package parquetwrite

import (
	"math"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// countLeading returns how many of the first rows have a value. Like Spark's writer it compares bits, so that 0.0
// and -0.0 have folders of their own.
func countLeading(v *vector.Vector, rows []int32, value vector.Value) int {
	if v.Valid != nil || value.Null {
		rows = rows[:countWhile(rows, func(row int) bool { return v.IsValid(row) != value.Null })]
	}
	switch {
	case value.Null:
		return len(rows)
	case v.Type.Kind == vector.String:
		return countWhile(rows, func(row int) bool { return string(v.StringAt(row)) == value.Text })
	case v.Type.Kind == vector.Decimal:
		return countWhile(rows, func(row int) bool { return v.DecimalAt(row) == value.Decimal })
	case v.Type.Kind == vector.Float64:
		return countEqual(memory.Cast[uint64](v.Float64), rows, math.Float64bits(value.Float))
	case v.Type.Kind == vector.Int64:
		return countEqual(v.Int64, rows, value.Int)
	case v.Type.Kind == vector.Bool:
		return countWhile(rows, func(row int) bool { return v.IntAt(row) == value.Int })
	}
	return countEqual(v.Int32, rows, int32(value.Int))
}

func countEqual[T comparable](values []T, rows []int32, value T) int {
	return countWhile(rows, func(row int) bool { return values[row] == value })
}

func countWhile(rows []int32, holds func(row int) bool) int {
	for i, row := range rows {
		if !holds(int(row)) {
			return i
		}
	}
	return len(rows)
}
