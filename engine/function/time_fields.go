package function

import (
	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The fields of a timestamp in a zone. The last is a decimal of scale 6.
	definitions["hour"] = localPart(func(local int64) int64 { return timeOfLocal(local) / calendar.MicrosPerHour }).define(1)
	definitions["minute"] = localPart(func(local int64) int64 { return timeOfLocal(local) / calendar.MicrosPerMinute % 60 }).define(1)
	definitions["second"] = localPart(func(local int64) int64 { return timeOfLocal(local) / calendar.MicrosPerSecond % 60 }).define(1)
	definitions["second_with_fraction"] = localPart(func(local int64) int64 { return timeOfLocal(local) % calendar.MicrosPerMinute }).define(1)

	// A timestamp as a count of units since 1970. Spark rounds down, except in unix_timestamp.
	definitions["unix_seconds"] = integerMapping(func(micros int64) int64 { return calendar.FloorDiv(micros, calendar.MicrosPerSecond) })
	definitions["unix_millis"] = integerMapping(func(micros int64) int64 { return calendar.FloorDiv(micros, calendar.MicrosPerMilli) })
	definitions["unix_timestamp"] = integerMapping(func(micros int64) int64 { return micros / calendar.MicrosPerSecond })
	// The start of a date in a zone, as a timestamp and in seconds.
	definitions["start_of_date"] = timeFormula(startOfDate).define(1)
	definitions["unix_timestamp_of_date"] = timeFormula(func(zone *calendar.Zone, days, _ int64) (int64, numeral.Verdict) {
		return zone.StartOfDay(days) / calendar.MicrosPerSecond, sureIf(calendar.IsOrdinaryDate(days))
	}).define(1)
	// A timestamp from a whole number of units.
	for name, length := range map[string]int64{"micros": 1, "millis": calendar.MicrosPerMilli, "seconds": calendar.MicrosPerSecond} {
		definitions["timestamp_"+name] = integerFunction(1, func(count, _ int64) (int64, numeral.Verdict) { return exactProduct(count, length) })
	}
	// A timestamp from a decimal number of seconds, which must be whole microseconds.
	definitions["timestamp_of_decimal"] = definition{arity: 1, bind: bindTimestampOfDecimal}

	// What the clocks of the second zone show, when those of the first show a timestamp.
	definitions["convert_timezone"] = withLiterals(func(e *expr.Expr) kernel {
		source, target := zoneLiteral(e.Args[1]), zoneLiteral(e.Args[2])
		if source == nil || target == nil {
			return nil
		}
		return plainFormula(1, func(local, _ int64) (int64, numeral.Verdict) {
			return target.Local(source.Instant(local)), sureIf(calendar.IsOrdinary(local))
		})
	}, vector.Int64, vector.Int64, vector.String, vector.String)

	// The start of a timestamp's unit in a zone, and that of a date's.
	for name, length := range fixedUnits {
		definitions["truncate_to_"+name] = truncateClock(length).define(1)
	}
	for name, start := range periodStarts {
		definitions["truncate_date_to_"+name] = integerFunction(1, func(days, _ int64) (int64, numeral.Verdict) {
			return start(days), sureIf(calendar.IsOrdinaryDate(days))
		})
		definitions["truncate_to_"+name] = timeFormula(func(zone *calendar.Zone, instant, _ int64) (int64, numeral.Verdict) {
			return zone.StartOfDay(start(dateOfLocal(zone.Local(instant)))), sureIf(calendar.IsOrdinary(instant))
		}).define(1)
	}
}

// fixedUnits has the units that always last equally long on a clock.
var fixedUnits = map[string]int64{
	"microsecond": 1, "millisecond": calendar.MicrosPerMilli, "second": calendar.MicrosPerSecond,
	"minute": calendar.MicrosPerMinute, "hour": calendar.MicrosPerHour, "day": calendar.MicrosPerDay,
}

var periodStarts = map[string]func(days int64) int64{
	"week":    func(days int64) int64 { return days - calendar.Weekday(days) },
	"month":   startOfMonths(1),
	"quarter": startOfMonths(3),
	"year":    startOfMonths(12),
}

func startOfMonths(length int64) func(days int64) int64 {
	return func(days int64) int64 {
		year, month, _ := calendar.Civil(days)
		return calendar.Days(year, month-(month-1)%length, 1)
	}
}

func truncateClock(length int64) timeFormula {
	return func(zone *calendar.Zone, instant, _ int64) (int64, numeral.Verdict) {
		offset := zone.Offset(instant)
		local := instant + offset
		return zone.InstantKeeping(local-calendar.FloorMod(local, length), offset), sureIf(calendar.IsOrdinary(instant))
	}
}

func bindTimestampOfDecimal(e *expr.Expr) kernel {
	var calculator decimal.Calculator
	shift := microsScale - e.Args[0].Type.Scale
	return signature(func(c *call) *vector.Vector {
		return c.computeIntegers(func(row int) (int64, numeral.Verdict) {
			seconds := c.args[0].DecimalAt(row)
			micros, ok := calculator.Rescale(seconds, shift)
			back, _ := calculator.Rescale(micros, -shift)
			return int64(micros.Lo), numeral.ValidIf(ok && micros.IsInt64() && back == seconds)
		})
	}, vector.Int64, vector.Decimal).bind(e)
}
