package function

import (
	"math"
	"slices"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

// nullVerdict gives NULL in every mode, where numeral.Invalid rejects the row.
const nullVerdict = numeral.Unsure + 1

func (c *call) applyVerdict(row int, verdict numeral.Verdict) {
	switch verdict {
	case numeral.Invalid:
		c.reject(row)
	case numeral.Unsure:
		c.ask(row)
	case nullVerdict:
		c.out.Validity().Unset(row)
	}
}

func sureIf(ok bool) numeral.Verdict {
	if ok {
		return numeral.Valid
	}
	return numeral.Unsure
}

func nullUnless(ok bool) numeral.Verdict {
	if ok {
		return numeral.Valid
	}
	return nullVerdict
}

// computeIntegers computes each row that has no NULL argument, for a result that integers hold. It asks Spark about
// a value too large for an int.
func (c *call) computeIntegers(compute func(row int) (int64, numeral.Verdict)) *vector.Vector {
	out := c.result()
	for row := range c.rows {
		value, verdict := int64(0), numeral.Valid
		if out.IsValid(row) {
			value, verdict = compute(row)
		}
		switch {
		case out.Int64 != nil:
			out.Int64[row] = value
		case out.Int32 != nil:
			if out.Int32[row] = int32(value); value != int64(int32(value)) && verdict == numeral.Valid {
				verdict = numeral.Unsure
			}
		case value != 0:
			out.Bits.Set(row)
		}
		if verdict != numeral.Valid {
			c.applyVerdict(row, verdict)
		}
	}
	return out
}

// computeDoubles is the same for a double, or for a float, to which it rounds.
func (c *call) computeDoubles(compute func(row int) (float64, numeral.Verdict)) *vector.Vector {
	out := c.result()
	for row := range c.rows {
		if out.Float64[row] = 0; !out.IsValid(row) {
			continue
		}
		var verdict numeral.Verdict
		if out.Float64[row], verdict = compute(row); verdict != numeral.Valid {
			c.applyVerdict(row, verdict)
		}
	}
	return roundIfFloat(out)
}

// computeDecimals is the same for a decimal. It rejects one that has too many digits.
func (c *call) computeDecimals(compute func(row int) (decimal.Int128, numeral.Verdict)) *vector.Vector {
	return c.eachDecimal(func(row int) (decimal.Int128, bool) {
		value, verdict := compute(row)
		if verdict != numeral.Valid {
			c.applyVerdict(row, verdict)
			return decimal.Int128{}, true
		}
		return value, true
	})
}

// printRows makes the same for a string, which compute appends to a buffer.
func printRows(compute func(c *call, to []byte, row int) ([]byte, numeral.Verdict)) kernel {
	var text []byte
	return func(c *call) *vector.Vector {
		out := c.result()
		for row := range c.rows {
			if text = text[:0]; out.IsValid(row) {
				var verdict numeral.Verdict
				text, verdict = compute(c, text, row)
				c.applyVerdict(row, verdict)
			}
			c.out.SetString(row, text)
		}
		return out
	}
}

func roundIfFloat(v *vector.Vector) *vector.Vector {
	if v.Type.Meaning == vector.Float {
		for row, x := range v.Float64 {
			v.Float64[row] = float64(float32(x))
		}
	}
	return v
}

func floatBitsOf(t vector.Type) int {
	if t.Meaning == vector.Float {
		return 32
	}
	return 64
}

// readsAsIntegers reports whether IntAt can read the expressions' values.
func readsAsIntegers(expressions ...*expr.Expr) bool {
	return !slices.ContainsFunc(expressions, func(e *expr.Expr) bool {
		return !e.Type.Kind.IsInteger() && e.Type.Kind != vector.Date && e.Type.Kind != vector.Bool
	})
}

// givesIntegers reports whether 32 or 64 bits can hold the expression's values, if only as a narrow decimal.
func givesIntegers(e *expr.Expr) bool {
	return e.Type.Kind.IsInteger() || e.Type.Kind == vector.Date || e.Type.Kind == vector.Decimal
}

// exactProduct leaves an overflow to Spark.
func exactProduct(x, y int64) (int64, numeral.Verdict) {
	product, exact := multiplyIntegers.checked(x, y)
	return product, sureIf(exact)
}

// javaLong converts as the JVM does: it saturates, and turns NaN into 0.
func javaLong(x float64) int64 {
	switch {
	case x >= math.MaxInt64:
		return math.MaxInt64
	case x <= math.MinInt64:
		return math.MinInt64
	case math.IsNaN(x):
		return 0
	}
	return int64(x)
}
