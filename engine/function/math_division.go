package function

import (
	"math"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The remainder, which has the dividend's sign. A GPU has no kernel for decimals.
	definitions["decimal_remainder"] = arithmetic{decimal: decimalRemainder(false)}.defineDivision()
	// The remainder, made positive if the divisor is.
	definitions["pmod"] = arithmetic{pmodOfIntegers, pmodOfDoubles, decimalRemainder(true)}.defineDivision()
	// The whole quotient of two bigints, decimals or intervals, as a bigint.
	div := arithmetic{}.defineDivision()
	div.bind = bindWholeQuotient
	definitions["div"] = div
}

func pmodOfIntegers(c *call) *vector.Vector {
	return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
		divisor := c.args[1].IntAt(row)
		if divisor == 0 {
			return 0, numeral.Invalid
		}
		rest := c.args[0].IntAt(row) % divisor
		switch {
		case rest >= 0:
			return rest, numeral.Valid
		case divisor > 0:
			return rest + divisor, numeral.Valid
		case c.Type.Kind == vector.Int32:
			return int64(int32(rest+divisor)) % divisor, numeral.Valid
		}
		return (rest + divisor) % divisor, numeral.Valid
	})
}

func pmodOfDoubles(c *call) *vector.Vector {
	return c.computeDoubles(func(row int) (float64, numeral.Verdict) {
		divisor := c.args[1].Float64[row]
		rest := math.Mod(c.args[0].Float64[row], divisor)
		if rest < 0 {
			if rest += divisor; c.Type.Meaning == vector.Float {
				rest = float64(float32(rest))
			}
			rest = math.Mod(rest, divisor)
		}
		return rest, numeral.ValidIf(divisor != 0)
	})
}

// decimalDivider divides the two arguments at their common scale.
type decimalDivider struct {
	decimal.Calculator
	quotient, rest, divisor decimal.Int128
}

// divide is Unsure where an operand outgrows 128 bits, since Spark refuses a quotient of more than 39 digits.
func (d *decimalDivider) divide(c *call, row int) numeral.Verdict {
	x, y := c.args[0], c.args[1]
	if isZero(y, row) {
		return numeral.Invalid
	}
	scale := max(x.Type.Scale, y.Type.Scale)
	dividend, dividendFits := d.Rescale(x.DecimalAt(row), scale-x.Type.Scale)
	divisor, divisorFits := d.Rescale(y.DecimalAt(row), scale-y.Type.Scale)
	if !dividendFits || !divisorFits {
		return numeral.Unsure
	}
	d.divisor = divisor
	d.quotient, d.rest = d.QuoRem(dividend, divisor)
	return numeral.Valid
}

func decimalRemainder(positive bool) func() kernel {
	return func() kernel {
		var d decimalDivider
		return func(c *call) *vector.Vector {
			return c.computeDecimals(func(row int) (decimal.Int128, numeral.Verdict) {
				verdict := d.divide(c, row)
				if positive && d.rest.Hi < 0 && d.divisor.Hi >= 0 {
					return d.rest.Add(d.divisor), verdict
				}
				return d.rest, verdict
			})
		}
	}
}

func bindWholeQuotient(e *expr.Expr) kernel {
	if hasKinds(e, vector.Int64, []vector.Kind{vector.Decimal, vector.Decimal}) {
		var d decimalDivider
		return func(c *call) *vector.Vector {
			return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
				if verdict := d.divide(c, row); verdict != numeral.Valid {
					return 0, verdict
				}
				return int64(d.quotient.Lo), numeral.ValidIf(d.quotient.Fits(decimal.MaxPrecision))
			})
		}
	}
	// Spark checks only bigints for overflow.
	checked, months := e.Mode == expr.ANSI && e.Args[0].Type.Meaning == vector.Plain, e.Args[0].Type.Kind == vector.Int32
	return integerFunction(2, func(x, y int64) (int64, numeral.Verdict) {
		switch {
		case y == 0 || checked && x == math.MinInt64 && y == -1:
			return 0, numeral.Invalid
		case months:
			return int64(int32(x / y)), numeral.Valid
		}
		return x / y, numeral.Valid
	}).bind(e)
}
