package json

import "bytes"

// The scanning methods take where a part of the text starts, and return where it ends, or stopped.
const stopped = -1

func skipSpace(text []byte, at int) int {
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}

// peek gives zero past the end.
func peek(text []byte, at int) byte {
	if at < len(text) {
		return text[at]
	}
	return 0
}

func (d *Document) odd() int {
	d.verdict = Odd
	return stopped
}

// broken notes an error. Spark's reader of records goes on after one within a field's value, and then
// keeps the fields so far if it meets a closing bracket.
func (d *Document) broken(at int, withinField bool) int {
	d.verdict, d.final = Broken, !withinField || !bytes.ContainsAny(d.text[min(at, len(d.text)):], "}]")
	return stopped
}

// value scans a value within depth containers.
func (d *Document) value(at, depth int) int {
	switch first := peek(d.text, at); first {
	case '"':
		return d.quoted(at)
	case '{':
		return d.container(at, depth+1, Object, '}')
	case '[':
		return d.container(at, depth+1, Array, ']')
	case 't':
		return d.keyword(at, depth, "true", True)
	case 'f':
		return d.keyword(at, depth, "false", False)
	case 'n':
		return d.keyword(at, depth, "null", Null)
	case '\'', 'N', 'I', '+':
		return d.odd()
	}
	return d.number(at, depth)
}

func (d *Document) container(at, depth int, kind Kind, closer byte) int {
	if depth > maximumDepth {
		return d.odd()
	}
	self, text := d.count, d.text
	d.add(kind, at, at)
	if at = skipSpace(text, at+1); peek(text, at) == closer {
		return at + 1
	}
	for {
		if kind == Object {
			at = d.member(at, depth)
		} else {
			at = d.value(at, depth)
		}
		if d.room[self].next = d.count; at == stopped {
			return stopped
		}
		switch at = skipSpace(text, at); peek(text, at) {
		case ',':
			at = skipSpace(text, at+1)
		case closer:
			return at + 1
		default:
			return d.broken(at, depth > 1)
		}
	}
}

func (d *Document) member(at, depth int) int {
	name, text := d.count, d.text
	switch peek(text, at) {
	case '"':
	case '\'':
		return d.odd()
	default:
		return d.broken(at, depth > 1)
	}
	end := d.quoted(at)
	if end == stopped {
		return stopped
	}
	if end-at > maximumNameBytes {
		return d.odd()
	}
	isString := false
	if at = skipSpace(text, end); peek(text, at) == ':' {
		at = skipSpace(text, at+1)
		isString, end = peek(text, at) == '"', d.value(at, depth)
	} else {
		end = d.broken(at, depth > 1)
	}
	if d.count == name+1 {
		// A name stays only with a value. When an inner name lacks one, Jackson next reports the end of the text,
		// and Spark keeps the fields so far. A string is read later, so an error within it does not count.
		d.count, d.final = name, d.final && (depth == 1 || isString)
	}
	return end
}

func (d *Document) keyword(at, depth int, word string, kind Kind) int {
	end := at + len(word)
	if end > len(d.text) || string(d.text[at:end]) != word {
		return d.broken(at, depth > 1)
	}
	d.add(kind, at, end)
	return end
}

func skipDigits(text []byte, at int) int {
	for at < len(text) && text[at]-'0' < 10 {
		at++
	}
	return at
}

func (d *Document) number(start, depth int) int {
	text, kind, digits := d.text, Integer, start
	if peek(text, start) == '-' {
		if digits++; peek(text, digits) == 'I' {
			return d.odd()
		}
	}
	at := skipDigits(text, digits)
	valid := at == digits+1 || at > digits && text[digits] != '0'
	if valid && peek(text, at) == '.' {
		digits = at + 1
		kind, at = Real, skipDigits(text, digits)
		valid = at > digits
	}
	if valid && peek(text, at)|0x20 == 'e' {
		if digits = at + 1; peek(text, digits) == '-' || peek(text, digits) == '+' {
			digits++
		}
		kind, at = Real, skipDigits(text, digits)
		valid = at > digits
	}
	switch {
	case !valid:
		return d.broken(start, depth > 1)
	case at-start > maximumNumberBytes:
		return d.odd()
	}
	d.add(kind, start, at)
	return at
}
