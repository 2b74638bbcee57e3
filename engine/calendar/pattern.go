package calendar

import (
	"strings"

	"bellows.dev/bellows/engine/numeral"
)

// Pattern is one of Spark's datetime patterns, such as yyyy-MM-dd, under any timeParserPolicy but LEGACY.
type Pattern struct {
	items []item
}

// item is a run of one letter, or else a literal text.
type item struct {
	letter byte
	count  int
	text   string
}

// longestRuns has the letters that a Pattern knows.
var longestRuns = map[byte]int{
	'y': 6, 'M': 4, 'd': 2, 'D': 3, 'E': 4, 'Q': 2, 'a': 1, 'H': 2, 'h': 2, 'K': 2, 'k': 2, 'm': 2, 's': 2, 'S': 9, 'X': 3, 'x': 3, 'Z': 3,
}

// NewPattern returns nil for a pattern that is wrong, or has rare letters, optional parts or escaped quotes.
func NewPattern(pattern string) *Pattern {
	if strings.Contains(pattern, "''") {
		return nil
	}
	p := &Pattern{}
	for pattern != "" {
		switch first := pattern[0]; {
		case first == '\'':
			text, rest, closed := strings.Cut(pattern[1:], "'")
			if !closed {
				return nil
			}
			p.items, pattern = append(p.items, item{text: text}), rest
		case isLetter(first):
			rest := strings.TrimLeft(pattern, pattern[:1])
			if len(pattern)-len(rest) > longestRuns[first] {
				return nil
			}
			p.items, pattern = append(p.items, item{letter: first, count: len(pattern) - len(rest)}), rest
		case strings.IndexByte("[]{}#", first) >= 0:
			return nil
		default:
			p.items, pattern = append(p.items, item{text: pattern[:1]}), pattern[1:]
		}
	}
	return p
}

func isLetter(character byte) bool { return character|0x20-'a' < 26 }

// Append prints an ordinary instant as a zone shows it.
func (p *Pattern) Append(to []byte, instant int64, zone *Zone) []byte {
	offset := zone.Offset(instant)
	days, micros := FloorDiv(instant+offset, MicrosPerDay), FloorMod(instant+offset, MicrosPerDay)
	year, month, day := Civil(days)
	hour := micros / MicrosPerHour
	for i := range p.items {
		var number int64
		it := &p.items[i]
		switch it.letter {
		case 0:
			to = append(to, it.text...)
			continue
		case 'y':
			if number = max(year, -year) % 100; it.count != 2 {
				to = appendYear(to, year, it.count)
				continue
			}
		case 'M':
			if number = month; it.count > 2 {
				to = append(to, it.name(MonthName(month))...)
				continue
			}
		case 'E':
			to = append(to, it.name(DayName(days))...)
			continue
		case 'a':
			to = append(to, halvesOfDay[hour/12]...)
			continue
		case 'X', 'x', 'Z':
			to = it.appendOffset(to, offset)
			continue
		case 'd':
			number = day
		case 'D':
			number = DayOfYear(days)
		case 'Q':
			number = (month + 2) / 3
		case 'H':
			number = hour
		case 'h':
			number = (hour+11)%12 + 1
		case 'K':
			number = hour % 12
		case 'k':
			number = (hour+23)%24 + 1
		case 'm':
			number = micros / MicrosPerMinute % 60
		case 's':
			number = micros / MicrosPerSecond % 60
		case 'S':
			number = micros % MicrosPerSecond * 1000 / powersOfTen[9-it.count]
		}
		to = numeral.AppendPadded(to, uint64(number), it.count)
	}
	return to
}

var halvesOfDay = [...]string{"AM", "PM"}

func (it *item) name(full string) string {
	if it.count < 4 {
		return full[:3]
	}
	return full
}

// appendOffset drops an offset's seconds, and its minutes too if one letter stands for it and they are zero.
func (it *item) appendOffset(to []byte, offset int64) []byte {
	minutes, sign := offset/MicrosPerMinute, byte('+')
	if minutes < 0 {
		minutes, sign = -minutes, '-'
	}
	switch {
	case it.letter == 'X' && minutes == 0:
		return append(to, 'Z')
	case it.letter != 'Z' && it.count == 1 && minutes%60 == 0:
		return appendPair(to, sign, minutes/60)
	case it.letter != 'Z' && it.count == 3:
		return appendPair(appendPair(to, sign, minutes/60), ':', minutes%60)
	}
	return numeral.AppendPadded(appendPair(to, sign, minutes/60), uint64(minutes%60), 2)
}
