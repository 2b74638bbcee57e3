package regex

import "unicode/utf8"

// longestProgram bounds what counted groups unroll to.
const longestProgram = 2000

type operation uint8

const (
	matchLiteral operation = iota
	// matchRun takes from least to most characters of a set.
	matchRun
	// fork goes to target, and to other if that fails.
	fork
	jump
	// mark records the position in the slot that target names.
	mark
	checkPlace
	matchGroup
	// These three have a program of their own, which follows them and ends with accept. They go on at target.
	enterAtomic
	checkAhead
	checkBehind
	accept
)

type instruction struct {
	operation     operation
	greed         greed
	place         place
	negative      bool
	target, other int
	least, most   int
	literal       []byte
	set           set
	// members has the first bytes of the set.
	members *byteSet
	// starts has every byte at which the rest of the program can succeed from here.
	starts *byteSet
}

type compiler struct {
	program []instruction
	// sealed is the length of the program when it last became a jump's target, so no literal before may grow.
	sealed int
	// budget falls with each node, since one may be unrolled without adding an instruction.
	budget int
}

// Compile returns a matcher, or nil for a pattern that is invalid or whose behaviour in Java it cannot promise.
// With ignoreCase it is as if the pattern began with (?iu).
func Compile(pattern string, ignoreCase bool) *Matcher {
	if len(pattern) > longestPattern || !utf8.ValidString(pattern) {
		return nil
	}
	p := parser{rest: withoutQuotes(pattern), flags: flags{ignoreCase: ignoreCase, unicodeCase: ignoreCase}, names: map[string]int{}}
	tree := p.alternatives()
	if p.refused || p.rest != "" {
		return nil
	}
	c := compiler{budget: 2 * longestPattern}
	c.emit(tree)
	if c.add(instruction{operation: accept}); c.full() {
		return nil
	}
	// Java also tries an empty match between two surrogates, where only such a test could pass and not before them.
	looksAround := func(n *node) bool { return n.kind == lookAhead || n.kind == anchor && n.place >= wordEdge }
	if least, _ := tree.lengths(); least == 0 && tree.contains(looksAround) {
		p.repertoire = max(p.repertoire, basicPlane)
	}
	m := &Matcher{program: c.program, names: p.names, repertoire: p.repertoire, slots: make([]int, 2*len(p.groups)+2)}
	m.analyse()
	return m
}

func (c *compiler) full() bool { return len(c.program) > longestProgram || c.budget < 0 }

func (c *compiler) add(next instruction) int {
	c.program = append(c.program, next)
	return len(c.program) - 1
}

// label returns the place of the next instruction, to jump to.
func (c *compiler) label() int {
	c.sealed = len(c.program)
	return c.sealed
}

func (c *compiler) emit(n *node) {
	if c.budget--; c.full() {
		return
	}
	switch n.kind {
	case oneOf:
		c.emitCharacter(n.set)
	case sequence:
		for _, part := range n.parts {
			c.emit(part)
		}
	case choice:
		c.emitChoice(n.parts)
	case capture:
		c.add(instruction{operation: mark, target: 2 * n.group})
		c.emit(n.parts[0])
		c.add(instruction{operation: mark, target: 2*n.group + 1})
	case repetition:
		c.emitRepetition(n)
	case anchor:
		c.add(instruction{operation: checkPlace, place: n.place})
	case backReference:
		c.add(instruction{operation: matchGroup, target: n.group})
	default:
		least, most := n.parts[0].lengths()
		at := c.add(instruction{operation: enterAtomic + operation(n.kind-atomic), negative: n.negative, least: least, most: most})
		c.emit(n.parts[0])
		c.add(instruction{operation: accept})
		c.program[at].target = c.label()
	}
}

func (c *compiler) emitCharacter(s set) {
	if len(s) != 1 || s[0].low != s[0].high || !utf8.ValidRune(s[0].low) {
		c.add(instruction{operation: matchRun, set: s, least: 1, most: 1})
		return
	}
	last := len(c.program) - 1
	if last < c.sealed || c.program[last].operation != matchLiteral {
		last = c.add(instruction{operation: matchLiteral})
	}
	c.program[last].literal = utf8.AppendRune(c.program[last].literal, s[0].low)
}

func (c *compiler) emitChoice(branches []*node) {
	var exits []int
	for _, branch := range branches[:len(branches)-1] {
		at := c.add(instruction{operation: fork, target: len(c.program) + 1})
		c.emit(branch)
		exits = append(exits, c.add(instruction{operation: jump}))
		c.program[at].other = c.label()
	}
	c.emit(branches[len(branches)-1])
	for _, at := range exits {
		c.program[at].target = c.label()
	}
}

func (c *compiler) emitRepetition(n *node) {
	body := n.parts[0]
	if body.kind == oneOf {
		c.add(instruction{operation: matchRun, set: body.set, least: n.least, most: n.most, greed: n.greed})
		return
	}
	for round := 0; round < n.least && !c.full(); round++ {
		c.emit(body)
	}
	var forks []int
	for round := n.least; round < n.most && !c.full(); round++ {
		forks = append(forks, c.add(instruction{operation: fork}))
		if c.emit(body); n.most == unbounded {
			c.add(instruction{operation: jump, target: forks[0]})
			break
		}
	}
	for _, at := range forks {
		if c.program[at].target, c.program[at].other = at+1, c.label(); n.greed == lazy {
			c.program[at].target, c.program[at].other = c.label(), at+1
		}
	}
}
