// Package calendar does what java.time does for Spark: the proleptic Gregorian calendar, time zones,
// and reading and printing. A date is days since 1970, and a timestamp is microseconds. A timestamp is
// an instant, or "local": what a wall clock shows, counted as if in UTC.
package calendar

// The lengths of the units.
const (
	MicrosPerMilli  = 1000
	MicrosPerSecond = 1000 * MicrosPerMilli
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
	SecondsPerDay   = 24 * 60 * 60

	// The calendar, weekdays included, repeats after 400 years.
	daysPerCycle = 146097
)

// IsOrdinary reports whether a timestamp is within about 73,000 years of 1970. Such a timestamp does not
// overflow when a zone shifts it, or another is added to it.
func IsOrdinary(micros int64) bool { return micros > -1<<61 && micros < 1<<61 }

// IsOrdinaryDate reports whether a date's timestamps are ordinary.
func IsOrdinaryDate(days int64) bool { return days > -1<<61/MicrosPerDay && days < 1<<61/MicrosPerDay }

// FloorDiv rounds down. The divisor is positive.
func FloorDiv(x, divisor int64) int64 { return x/divisor + x%divisor>>63 }

// FloorMod is the remainder of FloorDiv.
func FloorMod(x, divisor int64) int64 {
	rest := x % divisor
	return rest + rest>>63&divisor
}

// Years are counted from March here, so that a leap day comes last.
const daysFromMarchOfYearZero = 719468

// Civil splits a date into its fields.
func Civil(days int64) (year, month, day int64) {
	days += daysFromMarchOfYearZero
	quarterDays := uint32(FloorMod(days, daysPerCycle))*4 + 3
	century, inCentury := quarterDays/daysPerCycle, quarterDays%daysPerCycle|3
	dayOfYear := inCentury % 1461 / 4
	fromMarch := (5*dayOfYear + 2) / 153
	year = FloorDiv(days, daysPerCycle)*400 + int64(100*century+inCentury/1461)
	day = int64(dayOfYear - (153*fromMarch+2)/5 + 1)
	if fromMarch >= 10 {
		return year + 1, int64(fromMarch) - 9, day
	}
	return year, int64(fromMarch) + 3, day
}

// Days returns the date that has these fields. The day may run over the month's end.
func Days(year, month, day int64) int64 {
	if month -= 3; month < 0 {
		year, month = year-1, month+12
	}
	inCycle := FloorMod(year, 400)
	return FloorDiv(year, 400)*daysPerCycle + inCycle*365 + inCycle/4 - inCycle/100 + (153*month+2)/5 + day - 1 - daysFromMarchOfYearZero
}

// MonthLength returns the number of days in a month.
func MonthLength(year, month int64) int64 {
	switch {
	case month != 2:
		return 30 + (month+month>>3)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// Exists reports whether a year has such a month and day.
func Exists(year, month, day int64) bool {
	return month >= 1 && month <= 12 && day >= 1 && day <= MonthLength(year, month)
}

// Weekday is 0 on Monday and 6 on Sunday.
func Weekday(days int64) int64 { return FloorMod(days+3, 7) }

// DayOfYear starts at 1.
func DayOfYear(days int64) int64 {
	year, _, _ := Civil(days)
	return days - Days(year, 1, 0)
}

// ISOWeek returns the week's number, and the year that has its Thursday.
func ISOWeek(days int64) (year, week int64) {
	thursday := days - Weekday(days) + 3
	year, _, _ = Civil(thursday)
	return year, (thursday-Days(year, 1, 1))/7 + 1
}

// AddMonths keeps the day, or takes the last of a month that is too short.
func AddMonths(days, months int64) int64 {
	year, month, day := Civil(days)
	months += year*12 + month - 1
	year, month = FloorDiv(months, 12), FloorMod(months, 12)+1
	return Days(year, month, min(day, MonthLength(year, month)))
}

// WholeMonths counts the months that are complete from one date to another.
func WholeMonths(start, end int64) int64 {
	packed := func(days int64) int64 {
		year, month, day := Civil(days)
		return (year*12+month)*32 + day
	}
	return (packed(end) - packed(start)) / 32
}
