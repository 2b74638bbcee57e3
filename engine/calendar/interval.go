package calendar

import "bellows.dev/bellows/engine/numeral"

// IntervalField is a field of an interval's type, with its length in months or in microseconds.
type IntervalField struct {
	Length    int64
	name      string
	separator byte
	width     int
}

// The fields of the two kinds of interval, by the numbers that Spark gives them.
var (
	YearMonthFields = []IntervalField{{12, "YEAR", 0, 1}, {1, "MONTH", '-', 1}}
	DayTimeFields   = []IntervalField{
		{MicrosPerDay, "DAY", 0, 1}, {MicrosPerHour, "HOUR", ' ', 2}, {MicrosPerMinute, "MINUTE", ':', 2}, {MicrosPerSecond, "SECOND", ':', 2},
	}
)

// AppendInterval prints an interval whose type has these fields, as a cast does.
func AppendInterval(to []byte, value int64, fields []IntervalField) []byte {
	rest, last := uint64(value), fields[len(fields)-1]
	if to = append(to, "INTERVAL '"...); value < 0 {
		to, rest = append(to, '-'), -rest
	}
	for i, field := range fields {
		if i > 0 {
			to = append(to, field.separator)
		}
		to, rest = numeral.AppendPadded(to, rest/uint64(field.Length), field.width), rest%uint64(field.Length)
	}
	if last.Length == MicrosPerSecond {
		to = appendFraction(to, int64(rest))
	}
	if to = append(append(to, "' "...), fields[0].name...); len(fields) > 1 {
		to = append(append(to, " TO "...), last.name...)
	}
	return to
}

// ParseInterval reads the short form of an interval whose type has these fields, such as -1 02:03:04.5.
// Every other text is Unsure.
func ParseInterval(text []byte, fields []IntervalField) (value int64, verdict numeral.Verdict) {
	unsigned, negative := numeral.CutSign(numeral.TrimControls(text))
	s := scanner{rest: unsigned}
	value = s.number(1, 7) * fields[0].Length
	for i, field := range fields[1:] {
		s.failed = s.failed || !s.skip(field.separator)
		part := s.number(1, 2) * field.Length
		value, s.failed = value+part, s.failed || part >= fields[i].Length
	}
	if fields[len(fields)-1].Length == MicrosPerSecond && s.skip('.') {
		micros, digits := s.fraction()
		value, s.failed = value+micros, s.failed || digits == 0 || digits > 6
	}
	switch {
	case s.failed || len(s.rest) > 0:
		return 0, numeral.Unsure
	case negative:
		return -value, numeral.Valid
	}
	return value, numeral.Valid
}
