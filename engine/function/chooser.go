package function

import (
	"slices"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// branchRows sets the rows for which a branch holds, and returns the argument that it gives them.
type branchRows func(c *call, branch int, mask vector.Bitmap) int

// branching makes a kernel that takes each row from its first branch that holds, or else from the last argument.
func branching(branches int, rowsOf branchRows) kernel {
	var buffer memory.Buffer[uint64]
	byRow := chooser(func(c *call, choices []int32) {
		mask := vector.Bitmap(buffer.Slice())
		for branch := branches - 1; branch >= 0; branch-- {
			arg := rowsOf(c, branch, mask)
			for row := range mask.Rows() {
				choices[row] = int32(arg)
			}
		}
	})
	return func(c *call) *vector.Vector {
		mask := buffer.Resize(c.account, vector.Words(c.rows))
		if kind := c.Type.Kind; kind == vector.Bool || kind >= vector.String || hasWide(c) {
			return byRow(c)
		}
		return blend(c, branches, rowsOf, mask)
	}
}

// chooser makes a kernel that takes each row from one argument: the last, unless choose says otherwise.
func chooser(choose func(c *call, choices []int32)) kernel {
	var buffer, rowBuffer memory.Buffer[int32]
	return func(c *call) *vector.Vector {
		choices := buffer.Resize(c.account, c.rows)
		for row := range choices {
			choices[row] = int32(len(c.args) - 1)
		}
		choose(c, choices)
		if c.Type.IsNested() {
			rows := rowBuffer.Resize(c.account, c.rows)
			for row := range rows {
				rows[row] = int32(row)
			}
			return c.out.Interleave(c.Type, valuesAmong(c), choices, rows)
		}
		copyChosen(c, choices)
		for row, choice := range choices {
			if !c.args[choice].IsValid(row) {
				c.out.Validity().Unset(row)
			}
		}
		return c.out.Narrow()
	}
}

func hasWide(c *call) bool {
	return slices.ContainsFunc(c.args, func(arg *vector.Vector) bool { return arg.Wide != nil })
}

// blend lays the branches of a number over each other, the first on top.
func blend(c *call, branches int, rowsOf branchRows, mask vector.Bitmap) *vector.Vector {
	out, otherwise := c.out.Reset(c.Type, c.rows), c.args[len(c.args)-1]
	copy(out.Int32, otherwise.Int32)
	copy(words64(out), words64(otherwise))
	valid := c.out.Validity()
	valid.And(otherwise.Valid)
	for branch := branches - 1; branch >= 0; branch-- {
		source := c.args[rowsOf(c, branch, mask)]
		if out.Int32 != nil {
			kernels.OverwriteInt32(source.Int32, mask, out.Int32)
		} else {
			kernels.OverwriteInt64(words64(source), mask, words64(out))
		}
		for i, word := range mask {
			valid[i] = valid[i]&^word | source.Valid.Word(i)&word
		}
	}
	if valid.Count() == c.rows {
		out.Valid = nil
	}
	return out
}

func words64(v *vector.Vector) []int64 {
	if v.Float64 != nil {
		return memory.Cast[int64](v.Float64)
	}
	return v.Int64
}

// valuesAmong returns the arguments, with the last in place of each condition, which is never chosen.
func valuesAmong(c *call) []*vector.Vector {
	values := slices.Clone(c.args)
	for i, value := range values {
		if !value.Type.IsNested() {
			values[i] = c.args[len(c.args)-1]
		}
	}
	return values
}

func copyChosen(c *call, choices []int32) {
	if hasWide(c) {
		wide := c.out.ResetWide(c.Type, c.rows).Wide
		for row, choice := range choices {
			wide[row] = c.args[choice].DecimalAt(row)
		}
		return
	}
	out := c.out.Reset(c.Type, c.rows)
	for row, choice := range choices {
		switch source := c.args[choice]; c.Type.Kind {
		case vector.Bool:
			out.Bits[row>>6] |= source.Bits[row>>6] & (1 << (row & 63))
		case vector.Int64, vector.Decimal:
			out.Int64[row] = source.Int64[row]
		case vector.Float64:
			out.Float64[row] = source.Float64[row]
		case vector.String:
			c.out.SetString(row, source.StringAt(row))
		default:
			out.Int32[row] = source.Int32[row]
		}
	}
}
