package function

import (
	"bytes"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// comparison holds for the orders marked: less, equal, greater.
type comparison struct {
	op, mirrored kernels.Comparison
	holds        [3]bool
}

var equal = comparison{kernels.Eq, kernels.Eq, [3]bool{false, true, false}}

func init() {
	for name, how := range map[string]comparison{
		"eq": equal,
		"lt": {kernels.Lt, kernels.Gt, [3]bool{true, false, false}},
		"le": {kernels.Le, kernels.Ge, [3]bool{true, true, false}},
		"gt": {kernels.Gt, kernels.Lt, [3]bool{false, false, true}},
		"ge": {kernels.Ge, kernels.Le, [3]bool{false, true, true}},
	} {
		definitions[name] = definition{arity: 2, bind: how.bind}
	}
	definitions["eq_null_safe"] = definition{arity: 2, bind: bindNullSafeEqual, reaches: always}
}

func (how comparison) bind(e *expr.Expr) kernel {
	if e.Type.Kind != vector.Bool || !alike(e.Args[0].Type, e.Args[1]) {
		return nil
	}
	if e.Args[0].Type.Kind == vector.String {
		return stringPredicate(func(x, y []byte) bool { return how.holds[bytes.Compare(x, y)+1] })
	}
	return func(c *call) *vector.Vector {
		out := c.result()
		how.compare(c.args[0], c.args[1], out.Bits)
		return out
	}
}

func (how comparison) compare(x, y *vector.Vector, out vector.Bitmap) {
	switch kind := x.Type.Kind; {
	case kind == vector.Bool:
		how.compareBits(x, y, out)
	case x.Type.IsNested():
		for row := range x.Len {
			if how.holds[vector.Compare(x, row, y, row)+1] {
				out.Set(row)
			}
		}
	case x.Wide != nil || y.Wide != nil:
		for row := range x.Len {
			if how.holds[x.DecimalAt(row).Compare(y.DecimalAt(row))+1] {
				out.Set(row)
			}
		}
	case kind == vector.Float64:
		compareFlat(how, x, y, x.Float64, y.Float64, out, kernels.CompareFloat64, kernels.CompareFloat64Scalar)
	case kind == vector.Int64 || kind == vector.Decimal:
		compareFlat(how, x, y, x.Int64, y.Int64, out, kernels.CompareInt64, kernels.CompareInt64Scalar)
	default:
		compareFlat(how, x, y, x.Int32, y.Int32, out, kernels.CompareInt32, kernels.CompareInt32Scalar)
	}
}

func compareFlat[T any](
	how comparison, x, y *vector.Vector, xs, ys []T, out []uint64,
	columns func(kernels.Comparison, []T, []T, []uint64), scalar func(kernels.Comparison, []T, T, []uint64),
) {
	switch {
	case y.Constant:
		scalar(how.op, xs, ys[0], out)
	case x.Constant:
		scalar(how.mirrored, ys, xs[0], out)
	default:
		columns(how.op, xs, ys, out)
	}
}

func (how comparison) compareBits(x, y *vector.Vector, out vector.Bitmap) {
	for i := range out {
		for order, rows := range [3]uint64{y.Bits[i] &^ x.Bits[i], ^(x.Bits[i] ^ y.Bits[i]), x.Bits[i] &^ y.Bits[i]} {
			if how.holds[order] {
				out[i] |= rows
			}
		}
	}
	out.Truncate(x.Len)
}

func bindNullSafeEqual(e *expr.Expr) kernel {
	compare := equal.bind(e)
	if compare == nil {
		return nil
	}
	return func(c *call) *vector.Vector {
		out := compare(c)
		for i := range out.Bits {
			x, y := c.args[0].Valid.Word(i), c.args[1].Valid.Word(i)
			out.Bits[i] = out.Bits[i]&x&y | ^(x | y)
		}
		out.Bits.Truncate(c.rows)
		out.Valid = nil
		return out
	}
}
