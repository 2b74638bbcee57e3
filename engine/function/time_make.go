package function

import (
	"math"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	const integer, seconds = vector.Int32, vector.Decimal
	// Year, month and day, and whether a date that does not exist is an error rather than NULL.
	definitions["make_date"] = signature(makeDate, vector.Date, integer, integer, integer, vector.Bool)
	// Year, month, day, hour, minute and seconds, the same flag, and a zone.
	definitions["make_timestamp"] = definition{arity: 8, bind: func(e *expr.Expr) kernel {
		zone := zoneLiteral(e.Args[7])
		if zone == nil || !hasKinds(e, vector.Int64, []vector.Kind{integer, integer, integer, integer, integer, seconds, vector.Bool, vector.String}) {
			return nil
		}
		return func(c *call) *vector.Vector { return makeTimestamp(c, zone) }
	}}
	// Years and months.
	definitions["make_ym_interval"] = integerFunction(2, func(years, months int64) (int64, numeral.Verdict) {
		return years*12 + months, numeral.ValidIf(fitsInt32(years*12) && fitsInt32(years*12+months))
	})
	// Days, hours, minutes and seconds.
	definitions["make_dt_interval"] = signature(func(c *call) *vector.Vector {
		return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
			days := c.args[0].IntAt(row)
			micros, ordinary := microsOfClockFields(c.args[1:], row)
			return days*calendar.MicrosPerDay + micros, sureIf(ordinary && calendar.IsOrdinaryDate(days))
		})
	}, vector.Int64, integer, integer, integer, seconds)
	// Years, months, weeks, days, hours, minutes and seconds.
	definitions["make_interval"] = signature(makeCalendarInterval, vector.Struct, integer, integer, integer, integer, integer, integer, seconds)
}

func fitsInt32(x int64) bool { return x == int64(int32(x)) }

func refusalBy(flag *vector.Vector) numeral.Verdict {
	if flag.Bits.Has(0) {
		return numeral.Invalid
	}
	return nullVerdict
}

// dateOfFields takes the years that Java does. Its result may be too large for a date.
func dateOfFields(args []*vector.Vector, row int) (days int64, exists bool) {
	year, month, day := args[0].IntAt(row), args[1].IntAt(row), args[2].IntAt(row)
	return calendar.Days(year, month, day), calendar.Exists(year, month, day) && max(year, -year) < 1e9
}

func makeDate(c *call) *vector.Vector {
	return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
		if days, exists := dateOfFields(c.args, row); exists {
			return days, numeral.Valid
		}
		return 0, refusalBy(c.args[3])
	})
}

// Exactly 60 seconds start the next minute.
func makeTimestamp(c *call, zone *calendar.Zone) *vector.Vector {
	return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
		days, exists := dateOfFields(c.args, row)
		hour, minute, micros := c.args[3].IntAt(row), c.args[4].IntAt(row), int64(c.args[5].DecimalAt(row).Lo)
		switch {
		case !fitsInt32(micros):
			return 0, numeral.Unsure
		case !exists || hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros > calendar.MicrosPerMinute:
			return 0, refusalBy(c.args[6])
		}
		local := days*calendar.MicrosPerDay + hour*calendar.MicrosPerHour + minute*calendar.MicrosPerMinute + micros
		return zone.Instant(local), sureIf(calendar.IsOrdinaryDate(days))
	})
}

// microsOfClockFields adds up hours, minutes, and seconds of at most 18 digits.
func microsOfClockFields(args []*vector.Vector, row int) (micros int64, ordinary bool) {
	hours := args[0].IntAt(row) * calendar.MicrosPerHour
	return hours + args[1].IntAt(row)*calendar.MicrosPerMinute + int64(args[2].DecimalAt(row).Lo), calendar.IsOrdinary(hours)
}

func makeCalendarInterval(c *call) *vector.Vector {
	out := c.result()
	for i, t := range c.Type.Members() {
		c.out.Child(i).Reset(t, c.rows)
	}
	for row := range c.rows {
		years, weeks := c.args[0].IntAt(row)*12, c.args[2].IntAt(row)*7
		months, days := years+c.args[1].IntAt(row), weeks+c.args[3].IntAt(row)
		micros, ordinary := microsOfClockFields(c.args[4:], row)
		out.Children[0].Int32[row], out.Children[1].Int32[row], out.Children[2].Int64[row] = int32(months), int32(days), micros
		switch {
		case min(years, weeks, months, days) < math.MinInt32 || max(years, weeks, months, days) > math.MaxInt32:
			c.reject(row)
		case !ordinary && out.IsValid(row):
			c.ask(row)
		}
	}
	return out
}
