package calendar

// Before Spark 3, files counted days as java.util.GregorianCalendar does, which is Julian until 1582.
const (
	// LastJulianDay is 1582-10-04. Later days need no rebasing.
	LastJulianDay = -141428
	// LastJulianMicros is the end of 1899 in UTC. Until then the two calendars also differ in the offsets of zones.
	LastJulianMicros = -2_208_988_800_000_000 - 1
)

// RebaseJulianDays returns the proleptic Gregorian day that has the year, month and day of an old file's.
// A February 29 that only the Julian calendar has becomes March 1.
func RebaseJulianDays(days int32) int32 {
	if days > LastJulianDay {
		return days
	}
	// Years start in March here, and whole 400-year cycles are added so that division rounds down.
	const marchOfYearZero, cycles = -719470, 15000
	year := (4*(int64(days)-marchOfYearZero+cycles*146100) + 3) / 1461
	return days + int32(2-year/100+year/400+3*cycles)
}
