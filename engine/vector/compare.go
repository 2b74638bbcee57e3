package vector

import (
	"bytes"
	"cmp"
)

// CompareFloats orders doubles as Spark does: NaN is the largest and equals itself, and -0.0 equals 0.0.
func CompareFloats(x, y float64) int {
	// cmp.Compare puts NaN first, so compare the negations in reverse.
	return cmp.Compare(-y, -x)
}

// Compare orders two rows of one type as Spark does. NULL is the least, at any depth, and strings compare as bytes.
func Compare(x *Vector, i int, y *Vector, j int) int {
	switch xValid, yValid := x.IsValid(i), y.IsValid(j); {
	case !xValid && !yValid:
		return 0
	case !xValid:
		return -1
	case !yValid:
		return 1
	}
	switch x.Type.Kind {
	case String:
		return bytes.Compare(x.StringAt(i), y.StringAt(j))
	case Decimal:
		return x.DecimalAt(i).Compare(y.DecimalAt(j))
	case Float64:
		return CompareFloats(x.Float64[i], y.Float64[j])
	case Array:
		return compareArrays(x, i, y, j)
	case Struct:
		for field, child := range x.Children {
			if order := Compare(child, i, y.Children[field], j); order != 0 {
				return order
			}
		}
		return 0
	}
	return cmp.Compare(x.IntAt(i), y.IntAt(j))
}

func compareArrays(x *Vector, i int, y *Vector, j int) int {
	xStart, xEnd := x.Span(i)
	yStart, yEnd := y.Span(j)
	for k := range min(xEnd-xStart, yEnd-yStart) {
		if order := Compare(x.Elements(), xStart+k, y.Elements(), yStart+k); order != 0 {
			return order
		}
	}
	return cmp.Compare(xEnd-xStart, yEnd-yStart)
}
