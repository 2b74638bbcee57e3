package regex

import (
	"slices"
	"unicode/utf8"
)

// anyStart has the end, and every byte that starts a character.
var anyStart = func() *byteSet {
	all := anything.firstBytes()
	all[endOfText] = true
	return &all
}()

// analyse finds what lets a search skip work.
func (m *Matcher) analyse() {
	for at := range m.program {
		m.startsOf(at)
	}
	for at := range m.program {
		run := &m.program[at]
		// Nothing is gained by giving back a character that what follows cannot start with.
		if run.operation == matchRun && (run.least == run.most || !overlap(run.members, m.program[at+1].starts)) {
			run.greed = possessive
		}
	}
	m.lead = &m.program[slices.IndexFunc(m.program, func(i instruction) bool { return i.operation != mark })]
	m.skipsRuns = m.lead.operation == matchRun && m.lead.most == unbounded &&
		!slices.ContainsFunc(m.program, func(i instruction) bool { return i.operation == matchGroup })
}

// startsOf ends because no loop can go round without taking a character.
func (m *Matcher) startsOf(at int) *byteSet {
	i := &m.program[at]
	if i.starts != nil {
		return i.starts
	}
	switch i.operation {
	case matchLiteral:
		i.starts = new(byteSet)
		i.starts[i.literal[0]] = true
	case matchRun:
		members := i.set.firstBytes()
		if i.members, i.starts = &members, &members; i.least == 0 {
			i.starts = union(i.members, m.startsOf(at+1))
		}
	case fork:
		i.starts = union(m.startsOf(i.target), m.startsOf(i.other))
	case jump, checkAhead, checkBehind:
		i.starts = m.startsOf(i.target)
	case mark, enterAtomic:
		i.starts = m.startsOf(at + 1)
	case checkPlace:
		if i.starts = m.startsOf(at + 1); i.place == textEnd || i.place == lastLineEnd || i.place == lineEnd {
			ends := terminators.firstBytes()
			ends[endOfText] = true
			i.starts = &ends
		}
	default:
		i.starts = anyStart
	}
	return i.starts
}

func union(a, b *byteSet) *byteSet {
	both := *a
	for at, has := range b {
		both[at] = both[at] || has
	}
	return &both
}

func overlap(a, b *byteSet) bool {
	for at, has := range a {
		if has && b[at] {
			return true
		}
	}
	return false
}

// covers reports whether valid text has only characters of the repertoire.
func (r repertoire) covers(text []byte) bool {
	for at, b := range text {
		if b < utf8.RuneSelf || !utf8.RuneStart(b) {
			continue
		}
		character, _ := utf8.DecodeRune(text[at:])
		if r == onlyASCII || character > 0xffff || r == settledCharacters && !settled.has(character) {
			return false
		}
	}
	return true
}
