package function

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// Tables of cases come with the calls, since they depend on the version of Unicode that Spark has.
func init() {
	const text = vector.String
	// A string in one case, by a table. With an empty table, Spark computes what is not ASCII.
	definitions["upper"] = withLiterals(bindUpper, text, text, text)
	definitions["lower"] = withLiterals(bindLower, text, text, text)
	// The same with tables of lower and title case, the latter for a character at the start or after a space.
	definitions["initcap"] = withLiterals(bindInitcap, text, text, text, text)
	// The bytes by which UTF8_LCASE compares a string, by a table. The flag drops spaces at the end.
	definitions["caseless_key"] = withLiterals(bindCaselessKey, text, text, text, vector.Bool)
	// The same string, as a value of another collation.
	definitions["collate"] = stringFunction(func(_ []byte, in *operands) []byte { return in.text(0) }, text)
}

// caseTable changes the case of characters.
type caseTable struct {
	// source has words of a character and what it becomes. They are read when one is first needed.
	source  string
	entries map[rune]string
	// first is the first of the ASCII letters that change.
	first    byte
	repaired []byte
}

func (t *caseTable) append(to, text []byte) []byte {
	for {
		plain := leadingASCII(text)
		if to, text = appendASCIICase(to, text[:plain], t.first), text[plain:]; len(text) == 0 {
			return to
		}
		character, length := utf8.DecodeRune(text)
		if changed := t.lookUp(character); changed != "" {
			to = append(to, changed...)
		} else {
			to = append(to, text[:length]...)
		}
		text = text[length:]
	}
}

func (t *caseTable) lookUp(character rune) string {
	if t.entries == nil {
		t.entries = map[rune]string{}
		for entry := range strings.FieldsSeq(t.source) {
			from, length := utf8.DecodeRuneInString(entry)
			t.entries[from] = entry[length:]
		}
	}
	return t.entries[character]
}

// prepare makes a row's string valid. Spark computes one that has the unsure character, if there is such.
func (t *caseTable) prepare(in *operands, unsure []byte) []byte {
	switch text := in.text(0); {
	case isASCIIText(text):
		return text
	case t.source == "" || unsure != nil && bytes.Contains(text, unsure):
		return in.ask()
	case utf8.Valid(text):
		return text
	default:
		t.repaired = appendRepaired(t.repaired[:0], text, false)
		return t.repaired
	}
}

// The lower case of this one letter depends on those around it.
var capitalSigma = []byte("Σ")

func bindUpper(e *expr.Expr) kernel {
	upper := &caseTable{source: e.Args[1].Literal.Text, first: 'a'}
	return mapToString(func(to []byte, in *operands) []byte { return upper.append(to, upper.prepare(in, nil)) })
}

func bindLower(e *expr.Expr) kernel {
	lower := &caseTable{source: e.Args[1].Literal.Text, first: 'A'}
	return mapToString(func(to []byte, in *operands) []byte { return lower.append(to, lower.prepare(in, capitalSigma)) })
}

func bindInitcap(e *expr.Expr) kernel {
	lower, title := &caseTable{source: e.Args[1].Literal.Text, first: 'A'}, &caseTable{source: e.Args[2].Literal.Text, first: 'a'}
	return mapToString(func(to []byte, in *operands) []byte {
		for word := range bytes.SplitAfterSeq(lower.prepare(in, capitalSigma), []byte{' '}) {
			_, length := utf8.DecodeRune(word)
			to = lower.append(title.append(to, word[:length]), word[length:])
		}
		return to
	})
}

func bindCaselessKey(e *expr.Expr) kernel {
	lower, trims := &caseTable{source: e.Args[1].Literal.Text, first: 'A'}, e.Args[2].Literal.Int != 0
	return mapToString(func(to []byte, in *operands) []byte {
		return lower.append(to, trimSpaces(lower.prepare(in, nil), false, trims))
	})
}
