package regex

import (
	"strings"
	"unicode/utf8"
)

const (
	longestPattern = 1 << 14
	deepestGroup   = 50
	largestCount   = 1 << 20
)

// repertoire is the characters that a text may have for Java's answer to be known.
type repertoire uint8

const (
	anyCharacters repertoire = iota
	basicPlane
	settledCharacters
	onlyASCII
)

type flags struct{ ignoreCase, unicodeCase, multiline, dotAll bool }

type parser struct {
	rest string
	flags
	depth int
	// groups has each capture by its number less one, or nil until it is closed.
	groups     []*node
	names      map[string]int
	repertoire repertoire
	refused    bool
}

// refuse ends the parse, and returns a harmless node.
func (p *parser) refuse() *node {
	p.refused, p.rest = true, ""
	return &node{kind: sequence}
}

func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next() rune {
	character, length := utf8.DecodeRuneInString(p.rest)
	if p.rest = p.rest[length:]; length == 0 {
		p.refuse()
	}
	return character
}

func (p *parser) comesAnyOf(characters string) bool {
	return p.rest != "" && strings.IndexByte(characters, p.rest[0]) >= 0
}

func (p *parser) alternatives() *node {
	branches := []*node{p.sequence()}
	for p.take("|") {
		branches = append(branches, p.sequence())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return &node{kind: choice, parts: branches}
}

func (p *parser) sequence() *node {
	all := &node{kind: sequence}
	for p.rest != "" && !p.comesAnyOf("|)") {
		if part := p.atom(); part != nil {
			all.parts = append(all.parts, p.quantified(part))
		}
	}
	return all
}

// atom returns nil for a change of flags.
func (p *parser) atom() *node {
	switch character := p.next(); character {
	case '(':
		return p.group()
	case '[':
		return &node{set: p.class()}
	case '\\':
		return p.escape()
	case '.':
		if p.dotAll {
			return &node{set: anything}
		}
		return &node{set: terminators.negated()}
	case '^':
		return p.anchor(textStart, lineStart)
	case '$':
		return p.anchor(lastLineEnd, lineEnd)
	case '*', '+', '?', '{':
		return p.refuse()
	default:
		return &node{set: p.between(character, character)}
	}
}

func (p *parser) anchor(plain, multiline place) *node {
	if p.multiline {
		return &node{kind: anchor, place: multiline}
	}
	return &node{kind: anchor, place: plain}
}

func (p *parser) quantified(body *node) *node {
	n := &node{kind: repetition, parts: []*node{body}, most: unbounded}
	switch {
	case p.take("?"):
		n.most, n.option = 1, true
	case p.take("*"):
	case p.take("+"):
		n.least = 1
	case p.take("{"):
		if n.least = p.count(); !p.take(",") {
			n.most = n.least
		} else if !p.comesAnyOf("}") {
			n.most = p.count()
		}
		if !p.take("}") || n.most < n.least {
			return p.refuse()
		}
	default:
		return body
	}
	if !n.option && !repeatsAsInJava(body) {
		return p.refuse()
	}
	if p.take("?") {
		n.greed = lazy
	} else if p.take("+") {
		if body.kind == oneOf {
			n.greed = possessive
			return n
		}
		// Java gives back no round, and no part of one.
		n.parts[0] = p.sealed(&node{kind: atomic}, body)
		return p.sealed(&node{kind: atomic}, n)
	}
	return n
}

func (p *parser) count() (count int) {
	if !p.comesAnyOf(digits) {
		p.refuse()
	}
	for p.comesAnyOf(digits) {
		if count = 10*count + int(p.next()-'0'); count > largestCount {
			p.refuse()
		}
	}
	return count
}
