package regex

import "unicode/utf8"

var wordBytes = wordLetters.firstBytes()

// isAt reports whether an anchor holds. A carriage return and a line feed are one terminator.
func (m *Matcher) isAt(wanted place, at int) bool {
	before, after := m.text[:at], m.text[at:]
	switch wanted {
	case textStart:
		return at == 0
	case textEnd:
		return len(after) == 0
	case wordEdge, notWordEdge:
		// Java's versions differ on what else is a letter.
		if at > 0 && before[at-1] >= utf8.RuneSelf || len(after) > 0 && after[0] >= utf8.RuneSelf {
			m.giveUp()
		}
		return ((at > 0 && wordBytes[before[at-1]]) != wordBytes.allows(after, 0)) == (wanted == wordEdge)
	}
	if len(after) == 0 {
		return wanted != lineStart
	}
	if at > 0 && before[at-1] == '\r' && after[0] == '\n' {
		return false
	}
	if wanted == lineStart {
		previous, _ := utf8.DecodeLastRune(before)
		return at == 0 || terminators.has(previous)
	}
	character, length := utf8.DecodeRune(after)
	return terminators.has(character) && (wanted == lineEnd || length == len(after) || string(after) == "\r\n")
}

// sees reports whether the body of a look ahead or behind matches.
func (m *Matcher) sees(instruction, at int) bool {
	look := &m.program[instruction]
	if look.operation == checkAhead {
		return m.run(instruction+1, at, anywhere) != failed
	}
	for start, length := at, 0; length <= look.most; length++ {
		if length >= look.least && m.run(instruction+1, start, at) != failed {
			return true
		}
		_, size := utf8.DecodeLastRune(m.text[:start])
		if start -= size; size == 0 {
			break
		}
	}
	return false
}
