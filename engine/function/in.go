package function

import (
	"cmp"
	"slices"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

func init() {
	// A value that is not nested, then literals of its type.
	definitions["in"] = definition{arity: variadic, bind: bindIn, literalTail: true}
}

func bindIn(e *expr.Expr) kernel {
	if e.Type.Kind != vector.Bool || e.Args[0].Type.IsNested() || !alike(e.Args[0].Type, e.Args...) {
		return nil
	}
	var members []vector.Value
	hasNull := false
	for _, arg := range e.Args[1:] {
		switch {
		case arg.Function != expr.LiteralFunction:
			return nil
		case arg.Literal.Null:
			hasNull = true
		default:
			members = append(members, arg.Literal)
		}
	}
	search := bindSearch(e.Args[0].Type.Kind, members)
	return func(c *call) *vector.Vector {
		out := search(c)
		if hasNull {
			// A value that is not found might be the NULL member.
			c.out.Validity().And(out.Bits)
		}
		return out
	}
}

func bindSearch(kind vector.Kind, members []vector.Value) kernel {
	switch kind {
	case vector.String:
		set := map[string]bool{}
		for _, member := range members {
			set[member.Text] = true
		}
		return stringPredicate(func(x, _ []byte) bool { return set[string(x)] })
	case vector.Float64:
		return searchSorted(members, func(v vector.Value) float64 { return v.Float },
			func(v *vector.Vector, row int) float64 { return v.Float64[row] }, vector.CompareFloats)
	case vector.Decimal:
		return searchSorted(members, func(v vector.Value) decimal.Int128 { return v.Decimal },
			(*vector.Vector).DecimalAt, decimal.Int128.Compare)
	case vector.Bool:
		return searchSorted(members, func(v vector.Value) int64 { return v.Int }, (*vector.Vector).IntAt, cmp.Compare[int64])
	default:
		return searchIntegers(members)
	}
}

const (
	// Up to this many members, a SIMD comparison with each beats a look-up for each row.
	fewMembers = 8
	// Members this close together are kept as a bitmap.
	denseRange = 1 << 20
)

func searchIntegers(members []vector.Value) kernel {
	sorted := make([]int64, len(members))
	for i, member := range members {
		sorted[i] = member.Int
	}
	slices.Sort(sorted)
	if len(sorted) <= fewMembers {
		return compareWithEach(sorted)
	}
	lowest, span := sorted[0], uint64(sorted[len(sorted)-1]-sorted[0])
	var dense vector.Bitmap
	if span < denseRange {
		// The bit past the span stands for every value outside it.
		dense = make(vector.Bitmap, vector.Words(int(span)+2))
		for _, member := range sorted {
			dense.Set(int(member - lowest))
		}
	}
	return func(c *call) *vector.Vector {
		out := c.result()
		switch x := c.args[0]; {
		case dense == nil:
			for row := range c.rows {
				if _, found := slices.BinarySearch(sorted, x.IntAt(row)); found {
					out.Bits.Set(row)
				}
			}
		case x.Int64 != nil:
			lookUpDense(x.Int64, dense, lowest, span+1, out.Bits)
		default:
			lookUpDense(x.Int32, dense, lowest, span+1, out.Bits)
		}
		return out
	}
}

func lookUpDense[T int32 | int64](values []T, dense vector.Bitmap, lowest int64, outside uint64, out vector.Bitmap) {
	for row, value := range values {
		bit := min(uint64(int64(value)-lowest), outside)
		out[row>>6] |= dense[bit>>6] >> (bit & 63) & 1 << (row & 63)
	}
}

func compareWithEach(members []int64) kernel {
	var buffer memory.Buffer[uint64]
	return func(c *call) *vector.Vector {
		out, x := c.result(), c.args[0]
		matches := buffer.Resize(c.account, len(out.Bits))
		for _, member := range members {
			if x.Int64 != nil {
				kernels.CompareInt64Scalar(kernels.Eq, x.Int64, member, matches)
			} else {
				kernels.CompareInt32Scalar(kernels.Eq, x.Int32, int32(member), matches)
			}
			out.Bits.Or(matches)
		}
		return out
	}
}

func searchSorted[T any](
	members []vector.Value, of func(vector.Value) T, at func(*vector.Vector, int) T, compare func(T, T) int,
) kernel {
	sorted := make([]T, len(members))
	for i, member := range members {
		sorted[i] = of(member)
	}
	slices.SortFunc(sorted, compare)
	return func(c *call) *vector.Vector {
		out := c.result()
		for row := range c.rows {
			if _, found := slices.BinarySearchFunc(sorted, at(c.args[0], row), compare); found {
				out.Bits.Set(row)
			}
		}
		return out
	}
}
