package regex

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// span is the characters from low to high, both included.
type span struct{ low, high rune }

// set is a class of characters. Those that a program uses are sorted, with no two spans that touch.
type set []span

// setOf reads pairs of a first and a last character.
func setOf(pairs string) (s set) {
	for pair := range slices.Chunk([]rune(pairs), 2) {
		s = append(s, span{pair[0], pair[1]})
	}
	return s.sorted()
}

var (
	anything    = set{{0, unicode.MaxRune}}
	terminators = setOf("\n\n\r\r\u0085\u0085\u2028\u2029")
	wordLetters = setOf("09AZ__az")
	spaces      = setOf("\t\r  ")

	// escapeSets has the classes that a small letter names. Its capital names the rest.
	escapeSets = map[rune]set{
		'd': setOf("09"), 's': spaces, 'w': wordLetters, 'v': setOf("\n\r\u0085\u0085\u2028\u2029"),
		'h': setOf("\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000"),
	}
	posixSets = map[string]set{
		"Lower": setOf("az"), "Upper": setOf("AZ"), "Alpha": setOf("AZaz"), "Digit": setOf("09"), "Alnum": setOf("09AZaz"),
		"Punct": setOf("!/:@[`{~"), "Graph": setOf("!~"), "Print": setOf(" ~"), "Blank": setOf("\t\t  "), "Space": spaces,
		"Cntrl": setOf("\x00\x1f\x7f\x7f"), "XDigit": setOf("09AFaf"), "ASCII": setOf("\x00\x7f"),
	}

	// settled has the characters whose general category is the same from Unicode 13 to 17: Latin, Greek, Cyrillic,
	// punctuation, currencies, kana, the common Han, Hangul and U+FFFD.
	settled = setOf("\x00\u0294\u0296\u052f\u1e00\u1eff\u2000\u2064\u20a0\u20bf\u3000\u30ff\u4e00\u9ffc\uac00\ud7a3\ufffd\ufffd")
)

// HasSettledCategory reports whether Go and every supported Java agree on a character's general category.
func HasSettledCategory(character rune) bool { return settled.has(character) }

func categorySet(table *unicode.RangeTable) (s set) {
	for _, r := range table.R16 {
		if r.Stride == 1 {
			s = append(s, span{rune(r.Lo), rune(r.Hi)})
			continue
		}
		for character := rune(r.Lo); character <= rune(r.Hi); character += rune(r.Stride) {
			s = append(s, span{character, character})
		}
	}
	return s.sorted()
}

func (s set) has(character rune) bool {
	low, high := 0, len(s)
	for low < high {
		if middle := (low + high) / 2; s[middle].high < character {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low < len(s) && s[low].low <= character
}

func (s set) sorted() (merged set) {
	for _, next := range slices.SortedFunc(slices.Values(s), func(a, b span) int { return cmp.Compare(a.low, b.low) }) {
		if last := len(merged) - 1; last >= 0 && next.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, next.high)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s set) negated() (rest set) {
	from := rune(0)
	for _, next := range s.sorted() {
		if next.low > from {
			rest = append(rest, span{from, next.low - 1})
		}
		from = next.high + 1
	}
	if from <= unicode.MaxRune {
		rest = append(rest, span{from, unicode.MaxRune})
	}
	return rest
}

// withOtherCase adds the other case of each ASCII letter.
func (s set) withOtherCase() set {
	both := slices.Clone(s)
	for letter := 'a'; letter <= 'z'; letter++ {
		if capital := letter - 'a' + 'A'; s.has(letter) || s.has(capital) {
			both = append(both, span{letter, letter}, span{capital, capital})
		}
	}
	return both.sorted()
}

// byteSet says which bytes may come next, and at endOfText whether none may.
type byteSet [endOfText + 1]bool

const endOfText = 256

// firstBytes is exact for ASCII. Any other character brings in every byte that starts one.
func (s set) firstBytes() (first byteSet) {
	for _, next := range s {
		for character := next.low; character <= min(next.high, utf8.RuneSelf-1); character++ {
			first[character] = true
		}
	}
	for b := 0xc2; len(s) > 0 && s[len(s)-1].high >= utf8.RuneSelf && b < endOfText; b++ {
		first[b] = true
	}
	return first
}

func (s *byteSet) allows(text []byte, at int) bool {
	if at < len(text) {
		return s[text[at]]
	}
	return s[endOfText]
}
