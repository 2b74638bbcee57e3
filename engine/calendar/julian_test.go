package calendar

import (
	"testing"
	"time"
)

// This walks the Julian calendar back from its last day, by its rules.
func TestRebaseJulianDays(t *testing.T) {
	year, month, day := 1582, time.October, 4
	for days := int32(LastJulianDay); year > -500; days-- {
		if got, want := RebaseJulianDays(days), time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()/86400; int64(got) != want {
			t.Fatalf("%d %s %d is day %d, want %d", year, month, day, got, want)
		}
		if day--; day > 0 {
			continue
		}
		// The years 2000 to 2003 have the months of any four Julian years.
		day = time.Date(2000+year&3, month, 0, 0, 0, 0, 0, time.UTC).Day()
		if month--; month == 0 {
			year, month = year-1, time.December
		}
	}
}
