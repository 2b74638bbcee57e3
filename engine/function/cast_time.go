package function

import (
	"math"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

// microsScale is the scale at which microseconds are a decimal of seconds.
const microsScale = 6

func isDatetime(t vector.Type) bool {
	return t.Kind == vector.Date || t.Meaning == vector.Timestamp || t.Meaning == vector.TimestampNTZ
}

func (s casting) withDatetime(from, to vector.Type) kernel {
	zone := s.zone
	if from.Meaning != vector.Timestamp && to.Meaning != vector.Timestamp {
		zone = calendar.UTC
	}
	switch {
	case from.Kind == vector.Date && isDatetime(to):
		return timeFormula(startOfDate).in(zone)
	case isDatetime(from) && to.Kind == vector.Date:
		return localPart(dateOfLocal).in(zone)
	case from.Meaning == vector.Timestamp && to.Meaning == vector.TimestampNTZ:
		return timeFormula(localOfInstant).in(zone)
	case from.Meaning == vector.TimestampNTZ && to.Meaning == vector.Timestamp:
		return timeFormula(instantOfLocal).in(zone)
	case from.Kind == vector.Date:
		return castToNull
	case from.Meaning == vector.Timestamp:
		return castTimestampToNumber(to.Kind)
	case to.Meaning == vector.Timestamp:
		return castNumberToTimestamp
	}
	return nil
}

func castTimestampToNumber(to vector.Kind) kernel {
	switch to {
	case vector.Bool:
		return castToBool
	case vector.Float64:
		return func(c *call) *vector.Vector {
			return c.computeDoubles(func(row int) (float64, numeral.Verdict) {
				return float64(c.args[0].Int64[row]) / calendar.MicrosPerSecond, numeral.Valid
			})
		}
	case vector.Decimal:
		var calculator decimal.Calculator
		return func(c *call) *vector.Vector {
			return c.eachDecimal(func(row int) (decimal.Int128, bool) {
				return calculator.Rescale(decimal.FromInt64(c.args[0].Int64[row]), c.Type.Scale-microsScale)
			})
		}
	}
	unused := 64 - widthOf(to)
	return func(c *call) *vector.Vector {
		return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
			seconds := calendar.FloorDiv(c.args[0].Int64[row], calendar.MicrosPerSecond)
			return seconds, numeral.ValidIf(seconds == seconds<<unused>>unused)
		})
	}
}

// Too many seconds saturate, except as a decimal, where they wrap.
func castNumberToTimestamp(c *call) *vector.Vector {
	x := c.args[0]
	return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
		switch x.Type.Kind {
		case vector.Bool:
			return x.IntAt(row), numeral.Valid
		case vector.Float64:
			micros := x.Float64[row] * calendar.MicrosPerSecond
			return javaLong(micros), numeral.ValidIf(isFinite(x.Float64[row]) && (c.Mode == expr.Legacy || math.Abs(micros) <= math.MaxInt64))
		case vector.Decimal:
			excess := x.Type.Scale - microsScale
			return int64(decimal.Truncate(x.DecimalAt(row), excess).Lo * decimal.PowerOfTen(max(-excess, 0)).Lo), numeral.Valid
		}
		if micros, exact := multiplyIntegers.checked(x.IntAt(row), calendar.MicrosPerSecond); exact {
			return micros, numeral.Valid
		}
		return x.IntAt(row)>>63 ^ math.MaxInt64, numeral.Valid
	})
}
