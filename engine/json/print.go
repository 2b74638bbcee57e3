package json

import (
	"bytes"
	"math"

	"bellows.dev/bellows/engine/numeral"
)

// Printing makes no text more than this many times longer, as it does 1e6 or an emoji.
const growth = 3

// Text returns what a string stands for, or any other value as Jackson prints it again: with no spaces, and
// with its numbers and escapes in their usual forms. It is valid until the document is next read.
// It is not sure of a number that versions of Java print differently.
func (d *Document) Text(v Value) (text []byte, sure bool) {
	if d.Kind(v) == String {
		return d.string(v), true
	}
	return d.print(d.space(), v, true)
}

func (d *Document) space() []byte { return d.printed.Resize(d.account, growth*len(d.text))[:0] }

func (d *Document) print(to []byte, v Value, escapePairs bool) (text []byte, sure bool) {
	switch t := &d.room[v]; t.kind {
	case Null:
		return append(to, "null"...), true
	case False:
		return append(to, "false"...), true
	case True:
		return append(to, "true"...), true
	case Integer:
		return append(to, d.raw(v)...), string(d.raw(v)) != "-0"
	case Real:
		return appendReal(to, d.raw(v))
	case String:
		if !t.escaped && !t.wide {
			return append(to, d.text[t.start-1:t.end+1]...), true
		}
		return appendQuoted(to, d.string(v), escapePairs)
	case Array:
		return d.printItems(append(to, '['), v, ",,]", escapePairs)
	}
	return d.printItems(append(to, '{'), v, ":,}", escapePairs)
}

// printItems takes the punctuation after odd items, after even ones, and at the end.
func (d *Document) printItems(to []byte, container Value, punctuation string, escapePairs bool) (text []byte, sure bool) {
	count := 0
	for item := range d.Elements(container) {
		if to, sure = d.print(to, item, escapePairs); !sure {
			return to, false
		}
		to, count = append(to, punctuation[count&1]), count+1
	}
	return append(to[:len(to)-min(count, 1)], punctuation[2]), true
}

// appendReal prints the nearest double.
func appendReal(to, number []byte) (text []byte, sure bool) {
	// Up to 15 digits come back as they were, and from a hundredth to ten million Java prints no exponent.
	unsigned, _ := numeral.CutSign(number)
	whole := skipDigits(unsigned, 0)
	if len(unsigned) <= 16 && whole <= 7 && unsigned[whole] == '.' && skipDigits(unsigned, whole+1) == len(unsigned) &&
		!bytes.HasPrefix(unsigned, []byte("0.00")) {
		for number[len(number)-1] == '0' && number[len(number)-2] != '.' {
			number = number[:len(number)-1]
		}
		return append(to, number...), true
	}
	x, _ := numeral.ParseFloat(number, 64)
	return appendDouble(to, x, 64)
}

// appendDouble quotes what JSON has no number for.
func appendDouble(to []byte, x float64, size int) (text []byte, sure bool) {
	if !math.IsNaN(x) && !math.IsInf(x, 0) {
		return numeral.AppendFloat(to, x, size)
	}
	to, sure = numeral.AppendFloat(append(to, '"'), x, size)
	return append(to, '"'), sure
}
