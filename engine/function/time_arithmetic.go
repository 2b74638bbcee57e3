package function

import (
	"math"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// timestamp_add takes a number of units and a timestamp, and timestamp_diff counts whole units from one timestamp to another.
	for name, length := range fixedUnits {
		definitions["timestamp_add_"+name] = addUnits(addMicros, length).define(2)
		definitions["timestamp_diff_"+name] = clockDifference(length).define(2)
	}
	definitions["timestamp_add_day"] = addUnits(addLocalDays, 1).define(2)
	definitions["timestamp_add_week"] = addUnits(addLocalDays, 7).define(2)
	definitions["timestamp_diff_week"] = clockDifference(7 * calendar.MicrosPerDay).define(2)
	for name, months := range map[string]int64{"month": 1, "quarter": 3, "year": 12} {
		definitions["timestamp_add_"+name] = addUnits(addLocalMonths, months).define(2)
		definitions["timestamp_diff_"+name] = monthDifference(months).define(2)
	}

	// A timestamp plus an interval. Months and whole days move the clock, and the rest is time that passes.
	definitions["add_year_month"] = timeFormula(addLocalMonths).define(2)
	definitions["add_day_time"] = timeFormula(func(zone *calendar.Zone, instant, micros int64) (int64, numeral.Verdict) {
		moved, verdict := addLocalDays(zone, instant, micros/calendar.MicrosPerDay)
		return moved + micros%calendar.MicrosPerDay, verdict
	}).define(2)
	// The same, or a date, plus a calendar interval.
	definitions["add_calendar_interval"] = definition{arity: 3, bind: bindAddCalendarInterval}

	// The interval from the second operand to the first, on the clock.
	definitions["subtract_timestamps"] = timeFormula(func(zone *calendar.Zone, end, start int64) (int64, numeral.Verdict) {
		return zone.Local(end) - zone.Local(start), sureIf(calendar.IsOrdinary(start) && calendar.IsOrdinary(end))
	}).define(2)
	definitions["subtract_dates"] = integerFunction(2, func(end, start int64) (int64, numeral.Verdict) {
		return exactProduct(end-start, calendar.MicrosPerDay)
	})
	// Two timestamps, whether to round to eight places, and a zone.
	definitions["months_between"] = definition{arity: 4, bind: bindMonthsBetween}
}

func addUnits(add timeFormula, length int64) timeFormula {
	return func(zone *calendar.Zone, count, instant int64) (int64, numeral.Verdict) {
		amount, verdict := exactProduct(count, length)
		if verdict != numeral.Valid {
			return 0, verdict
		}
		return add(zone, instant, amount)
	}
}

func addMicros(_ *calendar.Zone, instant, micros int64) (int64, numeral.Verdict) {
	return instant + micros, sureIf(calendar.IsOrdinary(instant) && calendar.IsOrdinary(micros))
}

func addLocalDays(zone *calendar.Zone, instant, days int64) (int64, numeral.Verdict) {
	if !calendar.IsOrdinary(instant) || !calendar.IsOrdinaryDate(days) {
		return 0, numeral.Unsure
	}
	if days == 0 {
		return instant, numeral.Valid
	}
	offset := zone.Offset(instant)
	return zone.InstantKeeping(instant+offset+days*calendar.MicrosPerDay, offset), numeral.Valid
}

func addLocalMonths(zone *calendar.Zone, instant, months int64) (int64, numeral.Verdict) {
	if !calendar.IsOrdinaryDate(months) {
		return 0, numeral.Unsure
	}
	days := dateOfLocal(zone.Local(instant))
	return addLocalDays(zone, instant, calendar.AddMonths(days, months)-days)
}

func bindAddCalendarInterval(e *expr.Expr) kernel {
	zone, ints := zoneLiteral(e.Args[2]), vector.Type{Kind: vector.Int32}
	if zone == nil || !isDatetime(e.Type) || e.Args[0].Type != e.Type ||
		e.Args[1].Type != vector.TypeMeaning(vector.CalendarInterval).WithMembers(ints, ints, vector.Type{Kind: vector.Int64}) {
		return nil
	}
	return func(c *call) *vector.Vector {
		parts := c.args[1].Children
		return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
			start, months, days, micros := c.args[0].IntAt(row), parts[0].IntAt(row), parts[1].IntAt(row), parts[2].IntAt(row)
			if c.Type.Kind == vector.Date {
				return calendar.AddMonths(start, months) + days, sureIf(micros == 0)
			}
			instant, first := addLocalMonths(zone, start, months)
			instant, second := addLocalDays(zone, instant, days)
			instant, third := addMicros(zone, instant, micros)
			return instant, max(first, second, third)
		})
	}
}

func clockDifference(length int64) timeFormula {
	return func(zone *calendar.Zone, start, end int64) (int64, numeral.Verdict) {
		return (zone.Local(end) - zone.Local(start)) / length, sureIf(calendar.IsOrdinary(start) && calendar.IsOrdinary(end))
	}
}

func monthDifference(length int64) timeFormula {
	return func(zone *calendar.Zone, start, end int64) (int64, numeral.Verdict) {
		first := dateOfLocal(zone.Local(start))
		days, verdict := clockDifference(calendar.MicrosPerDay)(zone, start, end)
		return calendar.WholeMonths(first, first+days) / length, verdict
	}
}

func bindMonthsBetween(e *expr.Expr) kernel {
	zone := zoneLiteral(e.Args[3])
	if zone == nil {
		return nil
	}
	return signature(func(c *call) *vector.Vector {
		return c.computeDoubles(func(row int) (float64, numeral.Verdict) {
			end, start := c.args[0].Int64[row], c.args[1].Int64[row]
			months := fractionalMonths(zone, end, start)
			if c.args[2].Bits.Has(row) {
				months = roundHalfTowardsCeiling(float64(months*1e8)) / 1e8
			}
			return months, sureIf(calendar.IsOrdinary(start) && calendar.IsOrdinary(end))
		})
	}, vector.Float64, vector.Int64, vector.Int64, vector.Bool, vector.String).bind(e)
}

// fractionalMonths is whole between the same day of two months or their last days. Otherwise a month has 31 days.
func fractionalMonths(zone *calendar.Zone, end, start int64) float64 {
	split := func(instant int64) (months, day, seconds int64, isLast bool) {
		days := dateOfLocal(zone.Local(instant))
		year, month, day := calendar.Civil(days)
		seconds = day*calendar.SecondsPerDay + (instant-zone.StartOfDay(days))/calendar.MicrosPerSecond
		return year*12 + month, day, seconds, day == calendar.MonthLength(year, month)
	}
	endMonths, endDay, endSeconds, endsLast := split(end)
	startMonths, startDay, startSeconds, startsLast := split(start)
	if endDay == startDay || endsLast && startsLast {
		return float64(endMonths - startMonths)
	}
	return float64(endMonths-startMonths) + float64(endSeconds-startSeconds)/(31*calendar.SecondsPerDay)
}

// roundHalfTowardsCeiling is Java's Math.round, which never gives -0.
func roundHalfTowardsCeiling(x float64) float64 {
	floor := math.Floor(x)
	if x-floor >= 0.5 {
		floor++
	}
	return normalize(floor)
}
