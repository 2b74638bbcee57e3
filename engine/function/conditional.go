package function

import (
	"slices"

	"bellows.dev/bellows/engine/expr"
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
	return branching(last/2, func(c *call, branch int, mask vector.Bitmap) int {
		copy(mask, c.args[2*branch].Bits)
		mask.And(c.args[2*branch].Valid)
		return 2*branch + 1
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
	return branching(len(e.Args)-1, func(c *call, branch int, mask vector.Bitmap) int {
		mask.Fill(c.rows)
		mask.And(c.args[branch].Valid)
		return branch
	})
}

func coalesceReaches(c *call, arg, row int) bool {
	return !slices.ContainsFunc(c.args[:arg], func(earlier *vector.Vector) bool { return earlier.IsValid(row) })
}
