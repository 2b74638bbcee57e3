package function

import (
	"math"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The first of the largest or smallest arguments that are not NULL.
	definitions["greatest"] = extremeArgument(1)
	definitions["least"] = extremeArgument(-1)
	// False for NULL.
	definitions["is_nan"] = signature(func(c *call) *vector.Vector {
		out := c.out.Reset(c.Type, c.rows)
		for row := range c.rows {
			if isNaNAt(c.args[0], row) {
				out.Bits.Set(row)
			}
		}
		return out
	}, vector.Bool, vector.Float64)
	// The first argument, or the second where that is NaN.
	definitions["nanvl"] = definition{arity: 2, bind: bindNaNvl, reaches: func(c *call, arg, row int) bool {
		return arg == 0 || isNaNAt(c.args[0], row)
	}}
	// A literal count, and whether as many of the other arguments are neither NULL nor NaN.
	definitions["at_least_n_non_nulls"] = definition{arity: variadic, bind: bindAtLeastN, reaches: func(c *call, arg, row int) bool {
		return arg == 0 || !hasEnoughValues(c, arg, row)
	}}
	// Its argument, or NULL where that fails.
	definitions["try"] = definition{arity: 1, bind: bindTry, reaches: func(c *call, _, row int) bool {
		// This is asked of each failed row after the kernel has run, and is the one place that learns of them.
		c.out.Validity().Unset(row)
		return false
	}}
}

func isNaNAt(v *vector.Vector, row int) bool {
	return v.Type.Kind == vector.Float64 && v.IsValid(row) && math.IsNaN(v.Float64[row])
}

func extremeArgument(direction int) definition {
	return definition{arity: variadic, reaches: always, bind: func(e *expr.Expr) kernel {
		if !alike(e.Type, e.Args...) {
			return nil
		}
		return chooser(func(c *call, choices []int32) {
			clear(choices)
			for i, arg := range c.args[1:] {
				for row, choice := range choices {
					if best := c.args[choice]; arg.IsValid(row) && (!best.IsValid(row) || vector.Compare(arg, row, best, row)*direction > 0) {
						choices[row] = int32(i + 1)
					}
				}
			}
		})
	}}
}

func bindNaNvl(e *expr.Expr) kernel {
	return signature(chooser(func(c *call, choices []int32) {
		for row := range choices {
			if !isNaNAt(c.args[0], row) {
				choices[row] = 0
			}
		}
	}), vector.Float64, vector.Float64, vector.Float64).bind(e)
}

func hasEnoughValues(c *call, arguments, row int) bool {
	missing := c.Args[0].Literal.Int
	for _, arg := range c.args[1:arguments] {
		if arg.IsValid(row) && !isNaNAt(arg, row) {
			missing--
		}
	}
	return missing <= 0
}

func bindAtLeastN(e *expr.Expr) kernel {
	if e.Type.Kind != vector.Bool {
		return nil
	}
	return func(c *call) *vector.Vector {
		out := c.out.Reset(c.Type, c.rows)
		for row := range c.rows {
			if hasEnoughValues(c, len(c.args), row) {
				out.Bits.Set(row)
			}
		}
		return out
	}
}

// bindTry shares the argument's values, but not its validity.
func bindTry(e *expr.Expr) kernel {
	if e.Args[0].Type != e.Type {
		return nil
	}
	return func(c *call) *vector.Vector {
		out := c.out.Vector()
		*out = *c.args[0]
		out.Valid, out.Constant = nil, false
		return c.inheritNulls()
	}
}
