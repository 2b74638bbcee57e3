package aggregate

import (
	"bytes"
	"math"
	"slices"

	"bellows.dev/bellows/engine/vector"
)

// sameValue reports whether two rows are both NULL, or have the same bits.
func sameValue(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	if !a.IsValid(i) || !b.IsValid(j) {
		return a.IsValid(i) == b.IsValid(j)
	}
	switch a.Type.Kind {
	case vector.String:
		return bytes.Equal(a.StringAt(i), b.StringAt(j))
	case vector.Array:
		return sameElements(a, i, b, j)
	case vector.Struct:
		return slices.EqualFunc(a.Children, b.Children, func(x, y *vector.Vector) bool { return sameValue(x, i, y, j) })
	case vector.Decimal:
		return a.DecimalAt(i) == b.DecimalAt(j)
	case vector.Float64:
		return math.Float64bits(a.Float64[i]) == math.Float64bits(b.Float64[j])
	}
	return a.IntAt(i) == b.IntAt(j)
}

func sameElements(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	at, end := a.Span(i)
	other, otherEnd := b.Span(j)
	same := end-at == otherEnd-other
	for ; same && at < end; at, other = at+1, other+1 {
		same = sameValue(a.Elements(), at, b.Elements(), other)
	}
	return same
}
