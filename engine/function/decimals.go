package function

import (
	"math/bits"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

func init() {
	// A narrow decimal's digits as a bigint, and back.
	definitions["unscaled_value"] = signature(unscaledValue, vector.Int64, vector.Decimal)
	definitions["make_decimal"] = signature(makeDecimal, vector.Decimal, vector.Int64)
	// The last steps of a sum and of an average.
	definitions["check_overflow_in_sum"] = nullIsOverflow(1, rescaleDecimals)
	definitions["divide_checked"] = nullIsOverflow(2, divideDecimals)
}

// provesNarrow reports whether every value within 2^magnitude of zero fits both 64 bits and the result's precision.
func (c *call) provesNarrow(magnitude int) bool {
	return magnitude < 63 && decimal.FromInt64(1<<magnitude).Fits(c.Type.Precision)
}

// eachDecimal is the slow path: it computes each valid row in 128 bits, and rejects what does not fit.
func (c *call) eachDecimal(compute func(row int) (decimal.Int128, bool)) *vector.Vector {
	out := c.wideResult()
	for row := range c.rows {
		out.Wide[row] = decimal.Int128{}
		if !out.IsValid(row) {
			continue
		}
		if value, ok := compute(row); ok && value.Fits(c.Type.Precision) {
			out.Wide[row] = value
		} else {
			c.reject(row)
		}
	}
	return c.out.Narrow()
}

// shiftedBits is magnitudeBits of a vector times 10^shift. It is 64 or more when that may not fit.
func shiftedBits(v *vector.Vector, shift int) int {
	switch {
	case v.Wide != nil || shift < 0 || shift > decimal.MaxNarrowPrecision:
		return 64
	case shift == 0:
		return magnitudeBits(v)
	}
	return magnitudeBits(v) + bits.Len64(decimal.PowerOfTen(shift).Lo)
}

// shiftInto returns values times 10^shift. It writes them to out, unless the shift is zero.
func shiftInto(values []int64, shift int, out []int64) []int64 {
	if shift == 0 {
		return values
	}
	factor := int64(decimal.PowerOfTen(shift).Lo)
	for row, value := range values {
		out[row] = value * factor
	}
	return out
}

// shifter is shiftInto with its own space. It shifts a literal once.
type shifter struct {
	buffer memory.Buffer[int64]
}

func (s *shifter) shift(c *call, arg int) []int64 {
	v := c.args[arg]
	switch shift := c.Type.Scale - v.Type.Scale; {
	case shift == 0:
		return v.Int64
	case c.Args[arg].Function == expr.LiteralFunction && len(s.buffer.Slice()) >= c.rows:
		return s.buffer.Slice()[:c.rows]
	default:
		return shiftInto(v.Int64, shift, s.buffer.Resize(c.account, c.rows))
	}
}

func addDecimals(subtract bool) func() kernel {
	narrow := kernels.AddInt64
	if subtract {
		narrow = kernels.SubtractInt64
	}
	return func() kernel {
		var calculator decimal.Calculator
		var left, right shifter
		return func(c *call) *vector.Vector {
			x, y, scale := c.args[0], c.args[1], c.Type.Scale
			if c.provesNarrow(sumBits(shiftedBits(x, scale-x.Type.Scale), shiftedBits(y, scale-y.Type.Scale))) {
				out := c.result()
				narrow(left.shift(c, 0), right.shift(c, 1), out.Int64)
				return out
			}
			return c.eachDecimal(func(row int) (decimal.Int128, bool) {
				addend := y.DecimalAt(row)
				if subtract {
					addend = addend.Negate()
				}
				return calculator.Add(x.DecimalAt(row), x.Type.Scale, addend, y.Type.Scale, scale)
			})
		}
	}
}

func multiplyDecimals() kernel {
	var calculator decimal.Calculator
	return func(c *call) *vector.Vector {
		x, y := c.args[0], c.args[1]
		shift := c.Type.Scale - x.Type.Scale - y.Type.Scale
		if shift == 0 && c.provesNarrow(productBits(shiftedBits(x, 0), shiftedBits(y, 0))) {
			out := c.result()
			kernels.MultiplyInt64(x.Int64, y.Int64, out.Int64)
			return out
		}
		return c.eachDecimal(func(row int) (decimal.Int128, bool) {
			return calculator.Multiply(x.DecimalAt(row), y.DecimalAt(row), shift)
		})
	}
}

func divideDecimals() kernel {
	var calculator decimal.Calculator
	return func(c *call) *vector.Vector {
		x, y := c.args[0], c.args[1]
		return c.eachDecimal(func(row int) (decimal.Int128, bool) {
			if isZero(y, row) {
				return decimal.Int128{}, false
			}
			return calculator.Divide(x.DecimalAt(row), y.DecimalAt(row), c.Type.Scale-x.Type.Scale+y.Type.Scale)
		})
	}
}

// rescaleDecimals casts a decimal or an integer to a decimal.
func rescaleDecimals() kernel {
	var calculator decimal.Calculator
	return func(c *call) *vector.Vector {
		x := c.args[0]
		shift := c.Type.Scale - x.Type.Scale
		if c.provesNarrow(shiftedBits(x, shift)) {
			out, values := c.result(), x.Int64
			if values == nil {
				values = out.Int64
				kernels.WidenInt32(x.Int32, values)
			}
			out.Int64 = shiftInto(values, shift, out.Int64)
			return out
		}
		return c.eachDecimal(func(row int) (decimal.Int128, bool) {
			return calculator.Rescale(exactNumberAt(x, row), shift)
		})
	}
}

func mapDecimals(operation func(decimal.Int128) decimal.Int128) func() kernel {
	return func() kernel {
		return func(c *call) *vector.Vector {
			return c.eachDecimal(func(row int) (decimal.Int128, bool) { return operation(c.args[0].DecimalAt(row)), true })
		}
	}
}

func negateLongDecimals(onlyNegative bool) func() kernel {
	return func() kernel {
		return func(c *call) *vector.Vector {
			return c.computeDecimals(func(row int) (decimal.Int128, numeral.Verdict) {
				x := c.args[0].DecimalAt(row)
				if onlyNegative && x.Hi >= 0 {
					return x, numeral.Valid
				}
				return x.Negate(), sureIf(x.Fits(34))
			})
		}
	}
}

func unscaledValue(c *call) *vector.Vector {
	out, x := c.result(), c.args[0]
	if x.Wide == nil {
		out.Int64 = x.Int64
	}
	for row, value := range x.Wide {
		out.Int64[row] = int64(value.Lo)
	}
	return out
}

func makeDecimal(c *call) *vector.Vector {
	return c.eachDecimal(func(row int) (decimal.Int128, bool) { return decimal.FromInt64(c.args[0].Int64[row]), true })
}

// nullIsOverflow defines a function whose first argument is a sum, where NULL records an overflow.
func nullIsOverflow(arity int, newKernel func() kernel) definition {
	d := arithmetic{decimal: func() kernel {
		body := newKernel()
		return func(c *call) *vector.Vector {
			for row := 0; row < c.rows && c.Mode == expr.ANSI; row++ {
				if !c.args[0].IsValid(row) {
					c.fail(row)
				}
			}
			return body(c)
		}
	}}.define(arity)
	d.reaches = always
	return d
}
