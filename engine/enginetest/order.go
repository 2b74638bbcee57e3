package enginetest

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
)

// Orders draws how n columns sort.
func Orders(r *rapid.T, n int) []sortkey.Order {
	return rapid.SliceOfN(rapid.Make[sortkey.Order](), n, n).Draw(r, "orders")
}

// CompareRows is Spark's ordering on the first len(orders) columns.
func CompareRows(orders []sortkey.Order, x, y Row) int {
	for i, order := range orders {
		if comparison := compareValues(order, x[i], y[i]); comparison != 0 {
			return comparison
		}
	}
	return 0
}

func compareValues(order sortkey.Order, x, y vector.Value) int {
	switch {
	case x.Null && y.Null:
		return 0
	case x.Null || y.Null:
		if x.Null == order.NullsLast {
			return 1
		}
		return -1
	case order.Descending:
		x, y = y, x
	}
	switch x.Type.Kind {
	case vector.Array, vector.Struct:
		return slices.CompareFunc(x.Items(), y.Items(), func(x, y vector.Value) int { return compareValues(sortkey.Order{}, x, y) })
	case vector.Float64:
		return vector.CompareFloats(x.Float, y.Float)
	case vector.String:
		return strings.Compare(x.Text, y.Text)
	}
	return Big(x).Cmp(Big(y))
}
