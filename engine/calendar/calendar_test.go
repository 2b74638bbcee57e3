package calendar_test

import (
	"encoding/binary"
	"testing"
	"time"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/numeral"
)

func TestDatesAgreeWithGosCalendar(t *testing.T) {
	for days := int64(-1 << 31); days < 1<<31; days += 1 + max(days, -days)/5000 {
		want := time.Unix(days*calendar.SecondsPerDay, 0).UTC()
		year, month, day := calendar.Civil(days)
		weekYear, week := calendar.ISOWeek(days)
		wantYear, wantWeek := want.ISOWeek()
		if [...]int{int(year), int(month), int(day), int(weekYear), int(week), int(calendar.DayOfYear(days))} !=
			[...]int{want.Year(), int(want.Month()), want.Day(), wantYear, wantWeek, want.YearDay()} ||
			calendar.Days(year, month, day) != days || calendar.DayName(days) != want.Weekday().String() || !calendar.Exists(year, month, day) {
			t.Fatalf("%v is %d-%d-%d, in week %d of %d", want, year, month, day, week, weekYear)
		}
	}
}

func encode(numbers ...int64) string {
	encoded, _ := binary.Append(nil, binary.BigEndian, numbers)
	return string(encoded)
}

// Summer time runs from the last Sunday of March to that of October, at 01:00 UTC.
var centralEurope = encode(3600, 1, 846378000, 3600, 3, -1, 7, 3600, 7200, 10, 25, 7, 3600, 3600)

func TestYearlyRulesHoldForEver(t *testing.T) {
	zone, err := calendar.DecodeZone(centralEurope)
	if err != nil {
		t.Fatal(err)
	}
	const hour = calendar.MicrosPerHour
	lastSunday := func(year int, month time.Month) int64 {
		last := time.Date(year, month, 31, 1, 0, 0, 0, time.UTC)
		return last.AddDate(0, 0, -int(last.Weekday())).UnixMicro()
	}
	for year := 1997; year < 3300; year++ {
		spring, autumn := lastSunday(year, time.March), lastSunday(year, time.October)
		skipped, repeated := spring+hour+1, autumn+hour+1
		got := [...]int64{zone.Offset(spring - 1), zone.Offset(spring), zone.Offset(autumn - 1), zone.Offset(autumn),
			zone.Instant(skipped), zone.Instant(repeated), zone.InstantKeeping(repeated, hour)}
		if want := [...]int64{hour, 2 * hour, 2 * hour, hour, spring + 1, autumn - hour + 1, autumn + 1}; got != want {
			t.Fatalf("in %d got %v, want %v", year, got, want)
		}
	}
}

func FuzzZones(f *testing.F) {
	f.Add(centralEurope, int64(0))
	f.Add(encode(0, 1<<62), int64(-1))
	f.Add(encode(0, 2, -1<<62, 1, 1<<62, 2), int64(1<<63-1))
	f.Fuzz(func(t *testing.T, encoded string, micros int64) {
		zone, err := calendar.DecodeZone(encoded)
		if err != nil {
			return
		}
		if offset := zone.Offset(micros); zone.Local(micros) != micros+offset || zone.InstantKeeping(micros, 1) != zone.Instant(micros) {
			t.Errorf("the zone contradicts itself at %d", micros)
		}
	})
}

func FuzzWhatParsesPrintsAndParsesAgain(f *testing.F) {
	f.Add("2021-03-28 02:30:00.25", "yyyy-MM-dd HH:mm:ss.SSS")
	f.Add("+12345-6-7T8:9:10+0530", "y-M-d'T'H:m:sXX")
	f.Add("may 5 11 pm", "MMMM d h a")
	f.Fuzz(func(t *testing.T, text, pattern string) {
		if local, verdict := calendar.ParseTimestamp([]byte(text), nil); verdict == numeral.Valid {
			if again, _ := calendar.ParseTimestamp(calendar.AppendTimestamp(nil, local), nil); again != local {
				t.Errorf("%q is %d, then %d", text, local, again)
			}
		}
		if parser := calendar.NewParser(pattern); parser != nil {
			local, verdict := parser.Parse([]byte(text), nil)
			again, second := parser.Parse(calendar.NewPattern(pattern).Append(nil, local, calendar.UTC), nil)
			if verdict == numeral.Valid && second == numeral.Valid && again != local {
				t.Errorf("%q by %q is %d, then %d", text, pattern, local, again)
			}
		}
	})
}
