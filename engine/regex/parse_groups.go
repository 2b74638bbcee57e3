package regex

import "strings"

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

	longestLookBehind = 1000
)

// group reads what follows an opening parenthesis.
func (p *parser) group() *node {
	outer := p.flags
	switch {
	case !p.take("?"):
		return p.capture()
	case p.take(">"):
		return p.sealed(&node{kind: atomic}, p.body(outer))
	case p.take("="):
		return p.sealed(&node{kind: lookAhead}, p.body(outer))
	case p.take("!"):
		return p.sealed(&node{kind: lookAhead, negative: true}, p.body(outer))
	case p.take("<="):
		return p.lookBehind(false)
	case p.take("<!"):
		return p.lookBehind(true)
	case p.take("<"):
		name := p.name()
		if p.names[name] != 0 {
			return p.refuse()
		}
		p.names[name] = len(p.groups) + 1
		return p.capture()
	}
	if p.setFlags(true); p.take("-") {
		p.setFlags(false)
	}
	switch {
	case p.take(")"):
		return nil
	case p.take(":"):
		return &node{kind: sequence, parts: []*node{p.body(outer)}}
	}
	return p.refuse()
}

// body reads to the end of a group, where the flags from before it return.
func (p *parser) body(outer flags) *node {
	if p.depth++; p.depth > deepestGroup {
		return p.refuse()
	}
	body := p.alternatives()
	if p.flags, p.depth = outer, p.depth-1; !p.take(")") {
		return p.refuse()
	}
	return body
}

func (p *parser) capture() *node {
	p.groups = append(p.groups, nil)
	n := &node{kind: capture, group: len(p.groups)}
	n.parts = []*node{p.body(p.flags)}
	p.groups[n.group-1] = n
	return n
}

// sealed gives a body to a node that is never backtracked into. Java would not undo a capture there.
func (p *parser) sealed(n, body *node) *node {
	if n.parts = []*node{body}; body.contains(isCapture) {
		return p.refuse()
	}
	return n
}

func (p *parser) lookBehind(negative bool) *node {
	body := p.body(p.flags)
	// Java must find a greatest length, which it counts in UTF-16 units.
	obscure := func(n *node) bool {
		return n.kind == backReference || n.kind == atomic || n.kind == repetition && !n.option && n.parts[0].kind != oneOf
	}
	if _, most := body.lengths(); most > longestLookBehind || body.contains(obscure) {
		return p.refuse()
	}
	p.repertoire = max(p.repertoire, basicPlane)
	return p.sealed(&node{kind: lookBehind, negative: negative}, body)
}

// name reads a group's name and the > after it.
func (p *parser) name() string {
	name := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, letters+digits))]
	if !p.comesAnyOf(letters) || !p.take(name+">") {
		p.refuse()
	}
	return name
}

func (p *parser) setFlags(on bool) {
	for p.comesAnyOf("iums") {
		switch p.next() {
		case 'i':
			p.ignoreCase = on
		case 'u':
			p.unicodeCase = on
		case 'm':
			p.multiline = on
		case 's':
			p.dotAll = on
		}
	}
}

// backReference takes only a group that is closed by now.
func (p *parser) backReference(group int) *node {
	if group < 1 || group > len(p.groups) || p.groups[group-1] == nil || p.ignoreCase {
		return p.refuse()
	}
	least, _ := p.groups[group-1].lengths()
	return &node{kind: backReference, group: group, least: least}
}
