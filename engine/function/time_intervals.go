package function

import (
	"math"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The fields of an interval, which have its sign. Seconds are a decimal of scale 6.
	definitions["interval_years"] = integerMapping(func(months int64) int64 { return months / 12 })
	definitions["interval_months"] = integerMapping(func(months int64) int64 { return months % 12 })
	definitions["interval_days"] = integerMapping(func(micros int64) int64 { return micros / calendar.MicrosPerDay })
	definitions["interval_hours"] = integerMapping(func(micros int64) int64 { return micros / calendar.MicrosPerHour % 24 })
	definitions["interval_minutes"] = integerMapping(func(micros int64) int64 { return micros / calendar.MicrosPerMinute % 60 })
	definitions["interval_seconds"] = integerMapping(func(micros int64) int64 { return micros % calendar.MicrosPerMinute })
	// An interval and any number. The result is rounded half up.
	definitions["multiply_interval"] = scaleInterval(false)
	definitions["divide_interval"] = scaleInterval(true)
}

func scaleInterval(divide bool) definition {
	return definition{arity: 2, bind: func(e *expr.Expr) kernel {
		if !readsAsIntegers(e, e.Args[0]) || !givesIntegers(e.Args[1]) && e.Args[1].Type.Kind != vector.Float64 {
			return nil
		}
		var calculator decimal.Calculator
		return func(c *call) *vector.Vector {
			return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
				interval, number := c.args[0].IntAt(row), c.args[1]
				var result decimal.Int128
				var ok bool
				switch {
				case divide && isZero(number, row):
					return 0, numeral.Invalid
				case number.Type.Kind == vector.Float64 && divide:
					return roundToLong(float64(interval) / number.Float64[row])
				case number.Type.Kind == vector.Float64:
					return roundToLong(float64(interval) * number.Float64[row])
				case divide:
					result, ok = calculator.Divide(decimal.FromInt64(interval), exactNumberAt(number, row), number.Type.Scale)
				default:
					result, ok = calculator.Multiply(decimal.FromInt64(interval), exactNumberAt(number, row), -number.Type.Scale)
				}
				return int64(result.Lo), numeral.ValidIf(ok && result.IsInt64())
			})
		}
	}}
}

func roundToLong(x float64) (int64, numeral.Verdict) {
	return javaLong(math.Round(x)), sureIf(math.Abs(x) < math.MaxInt64)
}

// exactNumberAt returns a row of a decimal or an integer, unscaled.
func exactNumberAt(v *vector.Vector, row int) decimal.Int128 {
	if v.Type.Kind == vector.Decimal {
		return v.DecimalAt(row)
	}
	return decimal.FromInt64(v.IntAt(row))
}
