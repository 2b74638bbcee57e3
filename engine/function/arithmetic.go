package function

import (
	"math"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// arithmetic is one operation's kernels, by the kind of its result. A nil one is not supported.
type arithmetic struct {
	integer, double kernel
	// decimal makes a kernel, since those hold scratch space.
	decimal func() kernel
}

func init() {
	// Operands and result have one kind. Intervals are integers here. A division by zero is rejected.
	definitions["add"] = arithmetic{addIntegers.apply, onDoubles(kernels.AddFloat64), addDecimals(false)}.define(2)
	definitions["subtract"] = arithmetic{subtractIntegers.apply, onDoubles(kernels.SubtractFloat64), addDecimals(true)}.define(2)
	definitions["multiply"] = arithmetic{multiplyIntegers.apply, onDoubles(kernels.MultiplyFloat64), multiplyDecimals}.define(2)
	definitions["divide"] = arithmetic{nil, divideDoubles, divideDecimals}.defineDivision()
	definitions["remainder"] = arithmetic{remainderOfIntegers, remainderOfDoubles, nil}.defineDivision()
	definitions["negate"] = arithmetic{
		changeIntegerSign(false), mapDoubles(func(x float64) float64 { return -x }), mapDecimals(decimal.Int128.Negate),
	}.define(1)
	definitions["abs"] = arithmetic{changeIntegerSign(true), mapDoubles(math.Abs), mapDecimals(decimal.Int128.Abs)}.define(1)
	// The same for decimals that may be longer than the 34 digits to which Spark rounds a negation.
	definitions["negate_long_decimal"] = arithmetic{decimal: negateLongDecimals(false)}.define(1)
	definitions["abs_long_decimal"] = arithmetic{decimal: negateLongDecimals(true)}.define(1)
	// One NaN for all, and 0.0 for -0.0.
	definitions["normalize_double"] = signature(mapDoubles(normalize), vector.Float64, vector.Float64)
}

func (a arithmetic) define(arity int) definition {
	return definition{arity: arity, bind: func(e *expr.Expr) kernel {
		for _, arg := range e.Args {
			if arg.Type.Kind != e.Type.Kind {
				return nil
			}
		}
		switch kind := e.Type.Kind; {
		case kind.IsInteger():
			return a.integer
		case kind == vector.Float64:
			return a.double
		case kind == vector.Decimal && a.decimal != nil:
			return a.decimal()
		}
		return nil
	}}
}

// Spark evaluates the divisor first, and not the dividend when that already makes the result NULL.
func (a arithmetic) defineDivision() definition {
	d := a.define(2)
	d.rightFirst = true
	d.reaches = func(c *call, arg, row int) bool {
		return arg == 1 || c.args[1].IsValid(row) && (c.Mode == expr.ANSI || !isZero(c.args[1], row))
	}
	return d
}

func isZero(v *vector.Vector, row int) bool {
	switch v.Type.Kind {
	case vector.Float64:
		return v.Float64[row] == 0
	case vector.Decimal:
		return v.DecimalAt(row) == decimal.Int128{}
	default:
		return v.IntAt(row) == 0
	}
}

// onDoubles serves floats too: a double has so many more bits that rounding twice does no harm.
func onDoubles(operation func(x, y, out []float64)) kernel {
	return func(c *call) *vector.Vector {
		out := c.result()
		operation(c.args[0].Float64, c.args[1].Float64, out.Float64)
		return roundIfFloat(out)
	}
}

func divideDoubles(c *call) *vector.Vector {
	out := c.result()
	kernels.DivideFloat64(c.args[0].Float64, c.args[1].Float64, out.Float64)
	for row, divisor := range c.args[1].Float64 {
		if divisor == 0 {
			c.reject(row)
		}
	}
	return out
}

func remainderOfDoubles(c *call) *vector.Vector {
	out := c.result()
	for row, divisor := range c.args[1].Float64 {
		out.Float64[row] = math.Mod(c.args[0].Float64[row], divisor)
		if divisor == 0 {
			c.reject(row)
		}
	}
	return out
}

func mapDoubles(operation func(float64) float64) kernel {
	return func(c *call) *vector.Vector {
		out := c.result()
		for row, x := range c.args[0].Float64 {
			out.Float64[row] = operation(x)
		}
		return out
	}
}

// javaNaN is the one that Double.NaN is. Go's has other bits, and grouping compares bits.
const javaNaN = 0x7ff8000000000000

func normalize(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return math.Float64frombits(javaNaN)
	case x == 0:
		return 0
	}
	return x
}
