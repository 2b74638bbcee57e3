package calendar

import (
	"bytes"
	"time"

	"bellows.dev/bellows/engine/numeral"
)

// AppendDate prints a date as a cast does.
func AppendDate(to []byte, days int64) []byte {
	year, month, day := Civil(days)
	return appendPair(appendPair(appendYear(to, year, 4), '-', month), '-', day)
}

// AppendTimestamp prints a local timestamp as a cast does, with no zeros at the end of its fraction.
func AppendTimestamp(to []byte, local int64) []byte {
	micros := FloorMod(local, MicrosPerDay)
	to = appendPair(AppendDate(to, FloorDiv(local, MicrosPerDay)), ' ', micros/MicrosPerHour)
	to = appendPair(appendPair(to, ':', micros/MicrosPerMinute%60), ':', micros/MicrosPerSecond%60)
	return appendFraction(to, micros%MicrosPerSecond)
}

func appendFraction(to []byte, micros int64) []byte {
	if micros == 0 {
		return to
	}
	return bytes.TrimRight(numeral.AppendPadded(append(to, '.'), uint64(micros), 6), "0")
}

func appendPair(to []byte, separator byte, number int64) []byte {
	return append(to, separator, '0'+byte(number/10), '0'+byte(number%10))
}

// appendYear marks a year that outgrows a width of four or more with a plus.
func appendYear(to []byte, year int64, width int) []byte {
	switch {
	case year < 0:
		to, year = append(to, '-'), -year
	case width == 4 && year < 1e4:
		return appendPair(append(to, '0'+byte(year/1000)), '0'+byte(year/100%10), year%100)
	case width >= 4 && year >= powersOfTen[width]:
		to = append(to, '+')
	}
	return numeral.AppendPadded(to, uint64(year), width)
}

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// MonthName is in English. Its first three letters are the short name.
func MonthName(month int64) string { return time.Month(month).String() }

// DayName is the same for a date's weekday.
func DayName(days int64) string { return time.Weekday((Weekday(days) + 1) % 7).String() }
