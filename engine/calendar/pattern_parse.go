package calendar

import (
	"slices"
	"strings"
	"unicode/utf8"

	"bellows.dev/bellows/engine/numeral"
)

// Parser reads timestamps by a pattern, strictly and in any case of letters.
type Parser struct {
	items      []item
	twelveHour bool
}

// NewParser returns nil for a pattern that NewPattern does not take, for one whose fields could contradict each
// other, and for one where it is not plain at which digit a field ends.
func NewParser(pattern string) *Parser {
	p := NewPattern(pattern)
	if p == nil {
		return nil
	}
	var seen []byte
	for i, it := range p.items {
		if it.letter == 0 {
			if strings.ContainsFunc(it.text, func(c rune) bool { return c >= utf8.RuneSelf || c >= '0' && c <= '9' }) {
				return nil
			}
			continue
		}
		if strings.IndexByte("yMdaHhmsSXZ", it.letter) < 0 || slices.Contains(seen, it.letter) || it.isOffset() && i < len(p.items)-1 ||
			it.varies() && !endsPlainly(p.items, i) {
			return nil
		}
		seen = append(seen, it.letter)
	}
	twelveHour := slices.Contains(seen, 'h')
	if twelveHour && slices.Contains(seen, 'H') || !twelveHour && slices.Contains(seen, 'a') {
		return nil
	}
	return &Parser{p.items, twelveHour}
}

// endsPlainly reports whether a number of varying width is the last of those that touch, and follows none that Java
// would let grow, such as yyyy.
func endsPlainly(items []item, at int) bool {
	for i := at - 1; i >= 0 && items[i].isNumber(); i-- {
		if items[i].letter == 'y' && items[i].count > 2 {
			return false
		}
	}
	return at == len(items)-1 || !items[at+1].isNumber()
}

func (it *item) isOffset() bool { return it.letter == 'X' || it.letter == 'Z' }

func (it *item) isNumber() bool {
	return strings.IndexByte("ydHhmsS", it.letter) >= 0 || it.letter == 'M' && it.count <= 2
}

// varies is true of a number that has no fixed width.
func (it *item) varies() bool {
	return it.count == 1 || it.letter == 'S' || it.letter == 'y' && it.count == 3
}

// Parse reads an instant, in a zone unless the text has an offset. A nil zone reads a local timestamp.
func (p *Parser) Parse(text []byte, zone *Zone) (int64, numeral.Verdict) {
	s := scanner{rest: text}
	var hour, afternoon, minute, second, fraction, offset int64
	year, month, day, hasOffset := int64(1970), int64(1), int64(1), false
	for i := range p.items {
		it, before := &p.items[i], s.rest
		switch it.letter {
		case 0:
			s.failed = !s.skipFolded(it.text)
		case 'y':
			if year = s.field(it); it.count == 2 {
				year += 2000
			}
		case 'M':
			month = s.month(it)
		case 'd':
			day = s.field(it)
		case 'H', 'h':
			hour = s.field(it)
		case 'a':
			if s.skipFolded("PM") {
				afternoon = 12
			} else {
				s.failed = !s.skipFolded("AM")
			}
		case 'm':
			minute = s.field(it)
		case 's':
			second = s.field(it)
		case 'S':
			var digits int
			fraction, digits = s.fraction()
			s.failed = digits == 0 || digits > it.count
		default:
			offset, hasOffset = s.offset(it), true
		}
		if s.failed {
			return 0, it.judgeMismatch(before)
		}
	}
	if p.twelveHour {
		s.failed, hour = hour < 1 || hour > 12, hour%12+afternoon
	}
	if s.failed || len(s.rest) > 0 || !Exists(year, month, day) || hour > 23 || minute > 59 || second > 59 {
		return 0, numeral.Invalid
	}
	days := Days(year, month, day)
	local := days*MicrosPerDay + hour*MicrosPerHour + minute*MicrosPerMinute + second*MicrosPerSecond + fraction
	switch {
	case !IsOrdinaryDate(days):
		return 0, numeral.Unsure
	case zone == nil:
		return local, numeral.Valid
	case hasOffset:
		return local - offset, numeral.Valid
	}
	return zone.Instant(local), numeral.Valid
}

// judgeMismatch is Unsure where Java reads more than Parse does: signed years, many leading zeros, odd offsets,
// and letters of other scripts that equal ASCII ones in another case.
func (it *item) judgeMismatch(text []byte) numeral.Verdict {
	unsigned, _ := numeral.CutSign(text)
	digits, _ := numeral.CutDigits(unsigned)
	signed := len(unsigned) < len(text) && len(digits) > 0
	switch {
	case it.isOffset() && (signed || len(text) > 0 && text[0] == 'z'),
		it.letter == 'y' && it.count != 2 && signed && len(digits) >= it.count,
		it.varies() && len(digits) > longestField && digits[0] == '0',
		!it.isNumber() && slices.ContainsFunc(text, func(character byte) bool { return character >= utf8.RuneSelf }):
		return numeral.Unsure
	}
	return numeral.Invalid
}

const longestField = 9

func (s *scanner) field(it *item) int64 {
	if it.varies() {
		return s.number(it.count, longestField)
	}
	return s.fixed(it.count)
}

func (s *scanner) month(it *item) int64 {
	if it.count <= 2 {
		return s.field(it)
	}
	for month := int64(1); month <= 12; month++ {
		if s.skipFolded(it.name(MonthName(month))) {
			return month
		}
	}
	s.failed = true
	return 0
}

func (s *scanner) skipFolded(word string) bool {
	if len(s.rest) < len(word) {
		return false
	}
	for i := range len(word) {
		if s.rest[i] != word[i] && (!isLetter(word[i]) || s.rest[i]^0x20 != word[i]) {
			return false
		}
	}
	s.rest = s.rest[len(word):]
	return true
}

// offset reads the rest of the text, which must have the form that the item prints.
func (s *scanner) offset(it *item) int64 {
	if it.letter == 'X' && s.skip('Z') {
		return 0
	}
	length := len("+hhmm")
	switch {
	case it.letter == 'X' && it.count == 3:
		length = len("+hh:mm")
	case it.letter == 'X' && it.count == 1 && len(s.rest) == len("+hh"):
		length = len("+hh")
	}
	offset, known := parseOffset(s.rest)
	s.rest, s.failed = nil, !known || len(s.rest) != length || isLetter(s.rest[0])
	return offset
}
