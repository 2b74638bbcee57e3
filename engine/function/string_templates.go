package function

import (
	"bytes"
	"slices"
	"strings"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// A decimal printed by a literal template in capitals, such as S$9,990.00, which Spark has found valid.
	definitions["to_char"] = withLiterals(func(e *expr.Expr) kernel {
		return mapToString(newNumberTemplate(e.Args[1].Literal.Text).append)
	}, vector.String, vector.Decimal, vector.String)
	// A decimal read by one. A string that does not fit is rejected.
	definitions["to_number"] = withLiterals(func(e *expr.Expr) kernel {
		return newNumberTemplate(e.Args[1].Literal.Text).readAll
	}, vector.Decimal, vector.String, vector.String)
}

type numberTemplate struct {
	// A sign is S, MI or empty. The one after the number may also be PR, for angle brackets around a negative one.
	signBefore, signAfter string
	dollar, point         bool
	// groups has the cells between the commas. Those of a group that starts with 0 are never blank.
	groups        []string
	whole, places int
	// overflow fills the whole cells for a number that does not fit.
	overflow []byte
	digits   []byte
}

func newNumberTemplate(text string) *numberTemplate {
	text = strings.NewReplacer("D", ".", "G", ",").Replace(text)
	t := &numberTemplate{
		signBefore: text[:len(text)-len(strings.TrimLeft(text, "SMI"))],
		signAfter:  text[len(strings.TrimRight(text, "SMIPR")):],
	}
	text, t.dollar = strings.CutPrefix(strings.Trim(text, "SMIPR"), "$")
	whole, fraction, point := strings.Cut(text, ".")
	t.groups = strings.FieldsFunc(whole, func(r rune) bool { return r == ',' })
	t.whole, t.places, t.point = len(strings.Join(t.groups, "")), len(fraction), point
	t.overflow = bytes.Repeat([]byte{'#'}, t.whole)
	return t
}

func (t *numberTemplate) append(to []byte, in *operands) []byte {
	t.digits = numeral.AppendPlainDecimal(t.digits[:0], in.vectors[0].DecimalAt(in.rows[0]), in.vectors[0].Type.Scale)
	negative := t.digits[0] == '-'
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(t.digits, "-0"), []byte{'.'})
	fraction = bytes.TrimRight(fraction, "0")
	filler := byte('0')
	if len(whole) > t.whole || len(fraction) > t.places {
		whole, fraction, filler = t.overflow, nil, '#'
	}

	if negative && t.signAfter == "PR" {
		to = append(to, '<')
	}
	to = appendTemplateSign(to, t.signBefore, negative)
	if t.dollar {
		to = append(to, '$')
	}
	if to = t.appendWhole(to, whole); t.point && bytes.HasSuffix(to, []byte{' '}) {
		to[len(to)-1] = '0'
	}
	if t.places > 0 {
		to = append(append(to, '.'), fraction...)
	} else if t.point {
		to = append(to, ' ')
	}
	for range t.places - len(fraction) {
		to = append(to, filler)
	}
	return appendTemplateSign(to, t.signAfter, negative)
}

func (t *numberTemplate) appendWhole(to, digits []byte) []byte {
	// A sign stays next to what follows it.
	blank := func() { to = slices.Insert(to, len(bytes.TrimRight(to, "+-<")), ' ') }
	next := len(digits) - t.whole
	for i, group := range t.groups {
		if i > 0 && to[len(to)-1]-'0' < 10 {
			to = append(to, ',')
		} else if i > 0 {
			blank()
		}
		for range group {
			switch {
			case next >= 0:
				to = append(to, digits[next])
			case group[0] == '0':
				to = append(to, '0')
			default:
				blank()
			}
			next++
		}
	}
	return to
}

func appendTemplateSign(to []byte, style string, negative bool) []byte {
	sign := byte('-')
	switch {
	case style == "":
		return to
	case style == "MI" && !negative:
		return append(to, ' ')
	case style == "PR" && !negative:
		return append(to, "  "...)
	case style == "PR":
		sign = '>'
	case !negative:
		sign = '+'
	}
	return slices.Insert(to, len(trimSpaces(to, false, true)), sign)
}
