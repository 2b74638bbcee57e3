package regex

import (
	"bytes"
	"unicode/utf8"
)

const (
	anywhere    = -1
	failed      = -1
	mostChoices = 1 << 15
)

// choicePoint is what to try, or to undo, when the program fails. That depends on the instruction that left it.
type choicePoint struct {
	instruction, at int32
	// bound is the nearest end of a greedy run, or how many more characters a lazy one may take.
	bound int32
}

func (m *Matcher) remember(instruction, at, bound int) {
	if len(m.choices) == mostChoices {
		m.giveUp()
		return
	}
	m.choices = append(m.choices, choicePoint{int32(instruction), int32(at), int32(bound)})
}

// run returns where the program accepts, starting with an instruction at a place. That must be at end, unless it
// is anywhere. It leaves no choice point behind.
func (m *Matcher) run(next, at, end int) int {
	text, base := m.text, len(m.choices)
	for {
		i := &m.program[next]
		switch i.operation {
		case matchLiteral:
			if rest := text[at:]; len(rest) > 0 && rest[0] == i.literal[0] && (len(i.literal) == 1 || bytes.HasPrefix(rest, i.literal)) {
				next, at = next+1, at+len(i.literal)
				continue
			}
		case matchRun:
			if at = m.startRun(next, at); at != failed {
				next++
				continue
			}
		case fork:
			if !m.program[i.target].starts.allows(text, at) {
				next = i.other
				continue
			}
			if m.program[i.other].starts.allows(text, at) {
				m.remember(next, at, 0)
			}
			next = i.target
			continue
		case jump:
			next = i.target
			continue
		case mark:
			m.remember(next, m.slots[i.target], 0)
			m.slots[i.target] = at
			next++
			continue
		case checkPlace:
			if m.isAt(i.place, at) {
				next++
				continue
			}
		case matchGroup:
			if group := m.Group(i.target); m.slots[2*i.target+1] >= 0 && bytes.HasPrefix(text[at:], group) {
				m.steps -= len(group)
				next, at = next+1, at+len(group)
				continue
			}
		case enterAtomic:
			if at = m.run(next+1, at, anywhere); at != failed {
				next = i.target
				continue
			}
		case checkAhead, checkBehind:
			if m.sees(next, at) != i.negative {
				next = i.target
				continue
			}
		case accept:
			if end == anywhere || at == end {
				m.choices = m.choices[:base]
				return at
			}
		}
		if next, at = m.backtrack(base); at == failed {
			return failed
		}
	}
}

// startRun returns the first end to try for a run.
func (m *Matcher) startRun(instruction, start int) int {
	i, text, nearest := &m.program[instruction], m.text, start
	for range i.least {
		if nearest < len(text) && text[nearest] < utf8.RuneSelf && i.members[text[nearest]] {
			nearest++
		} else if after := i.skip(text, nearest, 1); after > nearest {
			nearest = after
		} else {
			m.steps -= nearest - start
			return failed
		}
	}
	end, more := nearest, i.most-i.least
	if i.greed == lazy {
		m.remember(instruction, end, more)
	} else if more > 0 {
		if end = i.skip(text, nearest, more); i.greed == greedy && end > nearest {
			m.remember(instruction, end, nearest)
		}
	}
	m.steps -= end - start
	return end
}

// skip returns the end of at most count characters of the set.
func (i *instruction) skip(text []byte, at, count int) int {
	for members := i.members; count > 0 && at < len(text) && members[text[at]]; count-- {
		if text[at] < utf8.RuneSelf {
			at++
			continue
		}
		character, length := utf8.DecodeRune(text[at:])
		if !i.set.has(character) {
			break
		}
		at += length
	}
	return at
}

// backtrack returns the latest choice above base that is left to try.
func (m *Matcher) backtrack(base int) (next, at int) {
	for m.steps--; len(m.choices) > base && m.steps >= 0; m.steps-- {
		point := &m.choices[len(m.choices)-1]
		next, at = int(point.instruction), int(point.at)
		i := &m.program[next]
		if i.operation == matchRun && m.moveEnd(i, point, m.program[next+1].starts) {
			return next + 1, int(point.at)
		}
		if m.choices = m.choices[:len(m.choices)-1]; i.operation == fork {
			return i.other, at
		} else if i.operation == mark {
			m.slots[i.target] = at
		}
	}
	return 0, failed
}

// moveEnd finds a run's next end at which what follows can start.
func (m *Matcher) moveEnd(run *instruction, point *choicePoint, follows *byteSet) (found bool) {
	text, at := m.text, int(point.at)
	if run.greed == greedy {
		for bound := int(point.bound); !found && at > bound; {
			at--
			found = follows[text[at]]
		}
		m.steps -= int(point.at) - at
	} else {
		for ; !found && point.bound > 0; point.bound-- {
			after := run.skip(text, at, 1)
			if after == at {
				break
			}
			at, found = after, follows.allows(text, after)
		}
		m.steps -= at - int(point.at)
	}
	point.at = int32(at)
	return found
}
