package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// An array of the arguments.
	definitions["array"] = definition{arity: anyArity, reaches: always, bind: func(e *expr.Expr) kernel {
		var picks elementPicks
		return kernelIf(areArrays(e) && allOfType(e.Type.Element(), e.Args...), func(c *call) *vector.Vector {
			return c.arraysOfSize(len(c.args), picks.alternate(c, c.out.Child(0), c.Type.Element(), c.args))
		})
	}}
	// The number of elements or entries.
	definitions["size"] = signature(func(c *call) *vector.Vector { return countElements(c.args[0], c.result()) }, vector.Int32, vector.Array)
	// The same, and -1 for NULL.
	definitions["size_legacy"] = signature(func(c *call) *vector.Vector {
		return countElements(c.args[0], c.out.Reset(c.Type, c.rows))
	}, vector.Int32, vector.Array)
}

func countElements(arrays, out *vector.Vector) *vector.Vector {
	for row := range out.Int32 {
		if out.Int32[row] = arrays.Offsets[row+1] - arrays.Offsets[row]; !arrays.IsValid(row) {
			out.Int32[row] = -1
		}
	}
	return out
}

// resultOver is result for a call that is NULL only where some of its arguments are.
func (c *call) resultOver(args ...*vector.Vector) *vector.Vector {
	out := c.out.Reset(c.Type, c.rows)
	for _, arg := range args {
		if arg.Valid != nil {
			c.out.Validity().And(arg.Valid)
		}
	}
	return out
}

// arraysLike returns arrays of the sizes and the NULLs of others, with these elements.
func (c *call) arraysLike(arrays, elements *vector.Vector) *vector.Vector {
	out := c.resultOver(arrays)
	out.Offsets, out.Children[0] = arrays.Offsets, elements
	return out
}

// arraysOfSize returns arrays that are equally long.
func (c *call) arraysOfSize(size int, elements *vector.Vector) *vector.Vector {
	out := c.out.ResetNested(c.Type, c.rows, elements)
	for row := range out.Offsets {
		out.Offsets[row] = int32(row * size)
	}
	return out
}
