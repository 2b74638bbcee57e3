package calendar

import (
	"bytes"

	"bellows.dev/bellows/engine/numeral"
)

// scanner reads a text from the left. After a mismatch it stays failed.
type scanner struct {
	rest   []byte
	failed bool
}

// number reads all the digits that come next, which must number from fewest to most.
func (s *scanner) number(fewest, most int) (value int64) {
	n := 0
	for ; n < len(s.rest) && s.rest[n]-'0' <= 9; n++ {
		value = value*10 + int64(s.rest[n]-'0')
	}
	s.rest, s.failed = s.rest[n:], s.failed || n < fewest || n > most
	return value
}

// fixed reads exactly this many digits.
func (s *scanner) fixed(count int) (value int64) {
	if len(s.rest) < count {
		s.failed = true
		return 0
	}
	for _, digit := range s.rest[:count] {
		value, s.failed = value*10+int64(digit-'0'), s.failed || digit-'0' > 9
	}
	s.rest = s.rest[count:]
	return value
}

// fraction reads the digits after a point as microseconds, and says how many there were.
func (s *scanner) fraction() (micros int64, count int) {
	var digits []byte
	digits, s.rest = numeral.CutDigits(s.rest)
	for i := range 6 {
		if micros *= 10; i < len(digits) {
			micros += int64(digits[i] - '0')
		}
	}
	return micros, len(digits)
}

func (s *scanner) skip(character byte) bool {
	if len(s.rest) == 0 || s.rest[0] != character {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// date reads [+-]yyyy[-m[-d]], and the space or T that may follow a whole date.
func (s *scanner) date(yearDigits int) (days int64, more bool) {
	var negative bool
	s.rest, negative = numeral.CutSign(s.rest)
	year, month, day := s.number(4, yearDigits), int64(1), int64(1)
	if negative {
		year = -year
	}
	if s.skip('-') {
		if month = s.number(1, 2); s.skip('-') {
			day = s.number(1, 2)
			more = s.skip(' ') || s.skip('T')
		}
	}
	s.failed = s.failed || !more && len(s.rest) > 0 || !Exists(year, month, day)
	return Days(year, month, day), more
}

// ParseDate reads a date as a cast does. After a whole date, a space or a T may start anything.
func ParseDate(text []byte) (days int32, ok bool) {
	s := scanner{rest: numeral.TrimControls(text)}
	count, _ := s.date(7)
	return int32(count), !s.failed && count == int64(int32(count))
}

// ParseTimestamp reads an instant as a cast does, in a zone unless the text has an offset. A nil zone reads a
// local timestamp, and drops any offset. A named zone, and a time with no date, are Unsure.
func ParseTimestamp(text []byte, zone *Zone) (int64, numeral.Verdict) {
	s := scanner{rest: numeral.TrimControls(text)}
	if zone != nil && isOnlyTime(s.rest) {
		return 0, numeral.Unsure
	}
	days, hasTime := s.date(6)
	var hour, minute, second, fraction int64
	if hasTime {
		hasSeconds := false
		if hour = s.number(1, 2); s.skip(':') {
			minute = s.number(1, 2)
			hasSeconds = s.skip(':')
		}
		if hasSeconds {
			if second = s.number(1, 2); s.skip('.') {
				fraction, _ = s.fraction()
			}
		}
		s.failed = s.failed || !hasSeconds && len(s.rest) > 0
	}
	if s.failed || hour > 23 || minute > 59 || second > 59 {
		return 0, numeral.Invalid
	}
	local := days*MicrosPerDay + hour*MicrosPerHour + minute*MicrosPerMinute + second*MicrosPerSecond + fraction
	offset, known := parseOffset(bytes.TrimLeft(s.rest, " "))
	switch {
	case !IsOrdinaryDate(days) || len(s.rest) > 0 && !known:
		return 0, numeral.Unsure
	case zone == nil:
		return local, numeral.Valid
	case known:
		return local - offset, numeral.Valid
	}
	return zone.Instant(local), numeral.Valid
}

// isOnlyTime is true of all texts that Spark might read as a time of today.
func isOnlyTime(text []byte) bool {
	text, marked := bytes.CutPrefix(text, []byte("T"))
	digits, rest := numeral.CutDigits(text)
	return len(digits) > 0 && len(digits) <= 2 && (marked || len(rest) > 0 && rest[0] == ':')
}

// parseOffset knows Z, UTC, GMT, +hh, +hhmm and +hh:mm.
func parseOffset(text []byte) (micros int64, known bool) {
	if string(text) == "Z" || string(text) == "UTC" || string(text) == "GMT" {
		return 0, true
	}
	unsigned, negative := numeral.CutSign(text)
	if len(unsigned) == len(text) {
		return 0, false
	}
	s := scanner{rest: unsigned}
	hours, minutes := s.fixed(2), int64(0)
	if s.skip(':') || len(s.rest) > 0 {
		minutes = s.fixed(2)
	}
	if micros = hours*MicrosPerHour + minutes*MicrosPerMinute; negative {
		micros = -micros
	}
	return micros, !s.failed && len(s.rest) == 0 && minutes < 60 && hours < 18
}
