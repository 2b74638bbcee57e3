package regex

import (
	"bytes"
	"unicode/utf8"
)

// The steps that all searches of one text may take.
const (
	freeSteps    = 20000
	stepsPerByte = 200
)

// Matcher finds the matches of one pattern in one text after another.
type Matcher struct {
	program    []instruction
	names      map[string]int
	repertoire repertoire
	// lead is the first instruction that looks at the text.
	lead *instruction
	// skipsRuns says that a search which fails at the start of the leading run fails anywhere within it.
	skipsRuns bool

	text []byte
	// from is where the next search starts.
	from int
	// slots has the start and the end of each group, or -1.
	slots   []int
	choices []choicePoint
	// steps is what is left. It is negative once the matcher has given up.
	steps int
}

// Reset starts on a text, which is valid UTF-8.
func (m *Matcher) Reset(text []byte) {
	m.text, m.from, m.steps = text, 0, freeSteps+stepsPerByte*len(text)
	if m.repertoire != anyCharacters && !m.repertoire.covers(text) {
		m.giveUp()
	}
}

func (m *Matcher) giveUp() { m.steps = -1 }

// GaveUp reports whether the last Find returned false without knowing Java's answer.
func (m *Matcher) GaveUp() bool { return m.steps < 0 }

// Text returns what Reset was given.
func (m *Matcher) Text() []byte { return m.text }

// Groups returns the number of capturing groups.
func (m *Matcher) Groups() int { return len(m.slots)/2 - 1 }

// Span returns where the last match starts and ends.
func (m *Matcher) Span() (start, end int) { return m.slots[0], m.slots[1] }

// Group returns a group of the last match, and nil if it took no part. Group 0 is the whole.
func (m *Matcher) Group(group int) []byte {
	if m.slots[2*group+1] < 0 {
		return nil
	}
	return m.text[m.slots[2*group]:m.slots[2*group+1]]
}

// Find looks for the next match.
func (m *Matcher) Find() bool {
	text, at := m.text, m.from
	for ; at < len(text) && !utf8.RuneStart(text[at]); at++ {
		// After an empty match Java goes on by one UTF-16 unit, which may be half of this character.
		if text[at-1] >= 0xf0 && (m.lead.operation != checkPlace || m.lead.place != textStart) {
			m.giveUp()
		}
	}
	for slot := range m.slots {
		m.slots[slot] = -1
	}
	for at = m.candidate(at); at <= len(text) && m.steps >= 0; at = m.candidate(at) {
		end := at + len(m.lead.literal)
		if len(m.program) > 2 || m.lead.operation != matchLiteral {
			m.choices = m.choices[:0]
			end = m.run(0, at, anywhere)
		}
		if end >= 0 && m.steps >= 0 {
			m.slots[0], m.slots[1], m.from = at, end, max(end, at+1)
			return true
		}
		if m.skipsRuns {
			at = max(at+1, m.lead.skip(text, at, unbounded))
		} else {
			at++
		}
	}
	m.from = len(text) + 1
	return false
}

// candidate returns the first place from at on where a match could start, or one beyond the end.
func (m *Matcher) candidate(at int) int {
	text, none := m.text, len(m.text)+1
	switch {
	case at >= none || at > 0 && m.lead.operation == checkPlace && m.lead.place == textStart:
		return none
	case m.lead.operation == matchLiteral:
		if further := bytes.Index(text[at:], m.lead.literal); further >= 0 {
			return at + further
		}
		return none
	}
	starts := m.lead.starts
	for further, b := range text[at:] {
		if starts[b] {
			return at + further
		}
	}
	if starts[endOfText] {
		return len(text)
	}
	return none
}
