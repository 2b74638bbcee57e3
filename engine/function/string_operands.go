package function

import (
	"slices"
	"unicode/utf8"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// rowOutcome is what became of a row. Zero is kept for a dictionary's string that has none yet.
type rowOutcome uint8

const (
	rowComputed rowOutcome = iota + 1
	rowNull
	rowRejected
	rowAsked
)

// longestFilling is the most bytes that a number may make a function add to a string. The number may be one
// that a filter has dropped, so Spark computes longer results, and only for the rows that remain.
const longestFilling = 1 << 13

// operands is one row of a call's arguments.
type operands struct {
	vectors []*vector.Vector
	// rows has the row of each vector. That of a literal stays 0.
	rows    []int
	varying []int
	outcome rowOutcome
	// meaning is that of the first string. The only collation that comes to a function that calls key is UTF8_LCASE.
	meaning vector.Meaning
	// spare has room for a changed copy of each argument.
	spare [][]byte
}

func (o *operands) start(c *call) {
	o.vectors = append(o.vectors[:0], c.args...)
	if o.rows != nil {
		return
	}
	o.rows, o.spare = make([]int, len(c.args)), make([][]byte, len(c.args))
	for arg := range c.args {
		if varies(c.Args[arg]) {
			o.varying = append(o.varying, arg)
		}
	}
	if first := slices.IndexFunc(c.Args, func(arg *expr.Expr) bool { return arg.Type.Kind == vector.String }); first >= 0 {
		o.meaning = c.Args[first].Type.Meaning
	}
}

func (o *operands) moveTo(row int) {
	o.outcome = rowComputed
	for _, arg := range o.varying {
		o.rows[arg] = row
	}
}

// coded returns the only argument that varies, if it has a dictionary.
func (o *operands) coded() *vector.Vector {
	if len(o.varying) != 1 || o.vectors[o.varying[0]].Dictionary == nil {
		return nil
	}
	return o.vectors[o.varying[0]]
}

func (o *operands) text(arg int) []byte  { return o.vectors[arg].StringAt(o.rows[arg]) }
func (o *operands) number(arg int) int64 { return o.vectors[arg].IntAt(o.rows[arg]) }
func (o *operands) isNull(arg int) bool  { return !o.vectors[arg].IsValid(o.rows[arg]) }

// javaText returns a string as Java decodes it, with U+FFFD for what is not UTF-8.
func (o *operands) javaText(arg int) []byte {
	text := o.text(arg)
	if utf8.Valid(text) {
		return text
	}
	o.spare[arg] = appendRepaired(o.spare[arg][:0], text, true)
	return o.spare[arg]
}

// key returns a string to search in, or for, with the offsets of the string itself. Under UTF8_LCASE only
// ASCII has one, and other rows go to Spark.
func (o *operands) key(arg int) []byte {
	text := o.text(arg)
	if o.meaning != vector.Collated {
		return text
	}
	if !isASCIIText(text) {
		o.ask()
	}
	o.spare[arg] = appendASCIICase(o.spare[arg][:0], text, 'A')
	return o.spare[arg]
}

// validKey is key for a function that leaves to Spark what is not UTF-8.
func (o *operands) validKey(arg int) []byte {
	if !utf8.Valid(o.text(arg)) {
		o.ask()
	}
	return o.key(arg)
}

// These three set a row's outcome, and return the empty string that stands in for its value.
func (o *operands) ask() []byte    { o.outcome = rowAsked; return nil }
func (o *operands) null() []byte   { o.outcome = rowNull; return nil }
func (o *operands) reject() []byte { o.outcome = rowRejected; return nil }

func (outcome rowOutcome) settle(c *call, row int) {
	switch outcome {
	case rowNull:
		c.out.Validity().Unset(row)
	case rowRejected:
		c.reject(row)
	case rowAsked:
		c.ask(row)
	}
}
