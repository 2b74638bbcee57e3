// Package json reads and writes JSON as Spark does with Jackson. It takes standard JSON, and tells plainly broken
// text from the odd kind, such as single quotes, which only Spark can judge.
package json

import (
	"iter"

	"bellows.dev/bellows/engine/memory"
)

// Anything larger is Odd. Each limit is within Jackson's, past which Spark takes a record for malformed.
const (
	maximumDepth       = 500
	maximumBytes       = 20_000_000
	maximumNameBytes   = 50_000
	maximumNumberBytes = 500
)

// Verdict is what a text begins with. What follows the first value is never looked at, as in Spark.
type Verdict uint8

const (
	// Valid is an object or an array.
	Valid Verdict = iota
	// Blank is nothing but white space.
	Blank
	// Scalar is anything that is neither an object nor an array, well formed or not.
	Scalar
	// Broken is an object or an array that Jackson rejects too.
	Broken
	// Odd may be either to Jackson.
	Odd
)

// Kind is the kind of a value.
type Kind uint8

// A number is a Real if it has a fraction or an exponent.
const (
	Null Kind = iota
	False
	True
	Integer
	Real
	String
	Array
	Object
)

// Value is a value's place among those of a document, in the order of the text. A member's name is a String
// just before its value.
type Value int32

// Root is the outermost value.
const Root Value = 0

type token struct {
	kind Kind
	// escaped and wide say that a string has backslashes, or characters beyond ASCII.
	escaped, wide bool
	// The text of a number, or that between a string's quotes, is from start to end.
	start, end int32
	// next is the value after this one and all within it.
	next Value
}

// Document is one text at a time, with an index of its values.
type Document struct {
	account *memory.Account
	text    []byte
	buffer  memory.Buffer[token]
	// room is the whole buffer, of which count tokens are in use.
	room  []token
	count Value

	verdict Verdict
	// final says of a Broken text that Spark's reader of records cannot get past the error.
	final bool

	decoded, printed memory.Buffer[byte]
}

// NewDocument returns a document that allocates from an account.
func NewDocument(account *memory.Account) *Document { return &Document{account: account} }

// Parse indexes a text, which must not change while the document is in use. Of a Broken one it keeps the
// values before the error.
func (d *Document) Parse(text []byte) Verdict {
	d.text, d.count, d.verdict = text, 0, Valid
	switch at := skipSpace(text, 0); {
	case at == len(text):
		return Blank
	case text[at] != '{' && text[at] != '[':
		return Scalar
	case len(text) > maximumBytes:
		return Odd
	default:
		d.value(at, 0)
		return d.verdict
	}
}

// Kind returns a value's kind.
func (d *Document) Kind(v Value) Kind { return d.room[v].kind }

// Elements yields the elements of an array.
func (d *Document) Elements(array Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v, end := array+1, d.room[array].next; v < end && yield(v); v = d.room[v].next {
		}
	}
}

// Members yields the names and values of an object. A name is valid until the next string is read.
func (d *Document) Members(object Value) iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		for name, end := object+1, d.room[object].next; name < end && yield(d.string(name), name+1); name = d.room[name+1].next {
		}
	}
}

func (d *Document) raw(v Value) []byte { return d.text[d.room[v].start:d.room[v].end] }

// string returns what a String stands for. It is valid until the next call.
func (d *Document) string(v Value) []byte {
	raw := d.raw(v)
	if !d.room[v].escaped {
		return raw
	}
	return appendUnescaped(d.decoded.Resize(d.account, len(raw))[:0], raw)
}

func (d *Document) add(kind Kind, start, end int) *token {
	if int(d.count) == len(d.room) {
		d.room = d.buffer.Extend(d.account, max(256, 2*len(d.room)))
	}
	t := &d.room[d.count]
	d.count++
	t.kind, t.start, t.end, t.next = kind, int32(start), int32(end), d.count
	return t
}
