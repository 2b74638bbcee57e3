package function

import (
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// A condition and its result, any number of times, then the result when none holds.
	definitions["case_when"] = definition{arity: variadic, bind: bindCaseWhen, reaches: caseWhenReaches}
	definitions["coalesce"] = definition{arity: variadic, bind: bindCoalesce, reaches: coalesceReaches}
}

func bindCaseWhen(e *expr.Expr) kernel {
	last := len(e.Args) - 1
	if last%2 != 0 || !alike(e.Type, e.Args[last]) {
		return nil
	}
	for i := 0; i < last; i += 2 {
		if e.Args[i].Type.Kind != vector.Bool || !alike(e.Type, e.Args[i+1]) {
			return nil
		}
	}
	return chooser(func(c *call, choices []int32) {
		for i := last - 2; i >= 0; i -= 2 {
			for row := range c.args[i].Bits.Rows() {
				if c.args[i].IsValid(row) {
					choices[row] = int32(i + 1)
				}
			}
		}
	})
}

func caseWhenReaches(c *call, arg, row int) bool {
	for i := 0; i < arg; i += 2 {
		if isTrue(c.args[i], row) {
			return arg == i+1
		}
	}
	return arg%2 == 0
}

func bindCoalesce(e *expr.Expr) kernel {
	if !alike(e.Type, e.Args...) {
		return nil
	}
	return chooser(func(c *call, choices []int32) {
		for i := len(c.args) - 2; i >= 0; i-- {
			for row := range choices {
				if c.args[i].IsValid(row) {
					choices[row] = int32(i)
				}
			}
		}
	})
}

func coalesceReaches(c *call, arg, row int) bool {
	return !slices.ContainsFunc(c.args[:arg], func(earlier *vector.Vector) bool { return earlier.IsValid(row) })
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
	if slices.ContainsFunc(c.args, func(arg *vector.Vector) bool { return arg.Wide != nil }) {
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
