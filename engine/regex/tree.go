package regex

import (
	"math"
	"slices"
)

type kind uint8

const (
	oneOf kind = iota
	sequence
	choice
	capture
	repetition
	anchor
	backReference
	atomic
	lookAhead
	lookBehind
)

type greed uint8

const (
	greedy greed = iota
	lazy
	possessive
)

// place is where an anchor holds.
type place uint8

const (
	textStart place = iota
	textEnd
	lastLineEnd
	lineStart
	lineEnd
	wordEdge
	notWordEdge
)

const unbounded = math.MaxInt32

// node is a part of a pattern.
type node struct {
	kind  kind
	parts []*node
	set   set
	// group is the number that a capture has, or that a back reference names.
	group int
	place place
	// least and most count a repetition. For a back reference, least is the shortest that its group can be.
	least, most int
	greed       greed
	// option marks a repetition written as a question mark, which Java takes for a choice.
	option   bool
	negative bool
}

func (n *node) contains(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.parts, func(part *node) bool { return part.contains(test) })
}

func isCapture(n *node) bool { return n.kind == capture }

// lengths returns the fewest and the most characters that a node matches.
func (n *node) lengths() (least, most int) {
	switch n.kind {
	case oneOf:
		return 1, 1
	case anchor, lookAhead, lookBehind:
		return 0, 0
	case backReference:
		return n.least, unbounded
	case repetition:
		least, most = n.parts[0].lengths()
		return min(least*n.least, unbounded), min(most*n.most, unbounded)
	case choice:
		least = unbounded
		for _, part := range n.parts {
			shortest, longest := part.lengths()
			least, most = min(least, shortest), max(most, longest)
		}
		return least, most
	}
	for _, part := range n.parts {
		shortest, longest := part.lengths()
		least, most = min(least+shortest, unbounded), min(most+longest, unbounded)
	}
	return least, most
}

// branches reports whether Java sees a choice in a node. It repeats a group without one by a shortcut, which
// keeps the captures of rounds that it has given back.
func (n *node) branches() bool {
	switch {
	case n.kind == lookAhead || n.kind == lookBehind || n.kind == atomic:
		return false
	case n.kind == choice || n.kind == repetition && n.least != n.most:
		return true
	}
	return slices.ContainsFunc(n.parts, (*node).branches)
}

// repeatsAsInJava reports whether backtracking over any number of rounds of a body does what Java does.
func repeatsAsInJava(body *node) bool {
	least, _ := body.lengths()
	inner := body
	if isCapture(body) {
		inner = body.parts[0]
	}
	takesShortcut := func(n *node) bool {
		return n.kind == repetition && isCapture(n.parts[0]) && !n.parts[0].branches() && !n.option
	}
	return least > 0 && (body.branches() || !inner.contains(isCapture)) && !body.contains(takesShortcut)
}
