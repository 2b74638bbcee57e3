package function

import (
	"bytes"
	"slices"

	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func (t *numberTemplate) readAll(c *call) *vector.Vector {
	out := c.wideResult()
	clear(out.Wide)
	for row := range c.validRows() {
		text := c.args[0].StringAt(row)
		verdict := numeral.Invalid
		if t.read(text) {
			out.Wide[row], verdict = numeral.ParseDecimal(t.digits, c.Type.Precision, c.Type.Scale)
		}
		switch {
		case verdict == numeral.Valid:
		// Java knows more digits and spaces, and Spark lets whole digits stand in the cells after a point.
		case !isASCIIText(text) || t.whole == 0 && !bytes.Contains(text, []byte{'.'}):
			c.ask(row)
		default:
			c.reject(row)
		}
	}
	return c.out.Narrow()
}

// read reports whether text fits the template, and leaves its sign, digits and point in t.digits.
func (t *numberTemplate) read(text []byte) bool {
	take := func(allowed bool, b byte) bool {
		if allowed = allowed && len(text) > 0 && text[0] == b; allowed {
			text = text[1:]
		}
		return allowed
	}
	isMinus := func(style string) bool { return !take(style == "S", '+') && take(style == "S" || style == "MI", '-') }

	opened := take(t.signAfter == "PR", '<')
	negative := opened != isMinus(t.signBefore)
	if t.dollar && !take(true, '$') {
		return false
	}
	t.digits = append(t.digits[:0], '+')
	var space [40]int
	sizes := space[:0]
	for more := t.whole > 0; more; more = take(true, ',') {
		before := len(t.digits)
		if text = t.readDigits(text); len(sizes) == len(t.groups) {
			return false
		}
		sizes = append(sizes, len(t.digits)-before)
	}
	// Groups count from the point, and those at the start may be missing.
	for i, group := range slices.Backward(t.groups) {
		size := 0
		if at := i - len(t.groups) + len(sizes); at >= 0 {
			size = sizes[at]
		}
		if size > len(group) || group[0] == '0' && size < len(group) {
			return false
		}
	}
	if take(t.point, '.') && t.places > 0 {
		t.digits = append(t.digits, '.')
		before := len(t.digits)
		if text = t.readDigits(text); len(t.digits)-before > t.places {
			return false
		}
	}
	if negative != isMinus(t.signAfter) {
		t.digits[0] = '-'
	}
	return take(opened, '>') == opened && len(text) == 0
}

// readDigits skips white space among them.
func (t *numberTemplate) readDigits(text []byte) (rest []byte) {
	for ; len(text) > 0; text = text[1:] {
		if text[0]-'0' < 10 {
			t.digits = append(t.digits, text[0])
		} else if !isJavaWhiteSpace(text[0]) {
			break
		}
	}
	return text
}
