package function

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/regex"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	const text = vector.String
	// The code of the first character, or 0, and the character of a number's lowest byte.
	definitions["ascii"] = stringMeasureFunction(func(in *operands) int64 {
		if len(in.text(0)) == 0 {
			return 0
		}
		character, _ := utf8.DecodeRune(in.text(0))
		return int64(character)
	}, vector.Int32, text)
	definitions["chr"] = stringFunction(func(to []byte, in *operands) []byte {
		if in.number(0) < 0 {
			return nil
		}
		return utf8.AppendRune(to, rune(in.number(0)&0xff))
	}, vector.Int64)
	// The characters in the opposite order.
	definitions["reverse_string"] = stringFunction(appendReversedText, text)
	// Each character of a second string becomes the one at its place in a third, or is dropped if that has none.
	definitions["translate"] = freshKernel(func() kernel { return mapToString(new(characterTranslation).append) }, text, text, text, text)
	// Four literals replace capitals, small letters, digits and the rest. An empty one keeps them.
	definitions["mask"] = withLiterals(bindMask, text, text, text, text, text, text)
	// A string in apostrophes, with a backslash before each of its own.
	definitions["quote"] = stringFunction(appendApostrophized, text)

	// Whether a string is UTF-8, the string with U+FFFD where it is not, and the string unless that rejects it.
	definitions["is_valid_utf8"] = stringMeasureFunction(func(in *operands) int64 { return measureOf(utf8.Valid(in.text(0))) }, vector.Bool, text)
	definitions["make_valid_utf8"] = stringFunction(func(to []byte, in *operands) []byte {
		if utf8.Valid(in.text(0)) {
			return in.text(0)
		}
		return appendRepaired(to, in.text(0), false)
	}, text)
	definitions["validate_utf8"] = stringFunction(func(_ []byte, in *operands) []byte {
		if !utf8.Valid(in.text(0)) {
			return in.reject()
		}
		return in.text(0)
	}, text)
}

func appendReversedText(to []byte, in *operands) []byte {
	text := in.text(0)
	to = append(to, text...)
	for at := leadingASCII(to); at < len(to); {
		end := at + characterLength(to[at])
		if end > len(to) {
			return in.ask()
		}
		slices.Reverse(to[at:end])
		at = end
	}
	slices.Reverse(to)
	return to
}

// characterTranslation has the tables of the last arguments. In them, 0 drops a character, as in Spark.
type characterTranslation struct {
	from, to []byte
	ascii    [utf8.RuneSelf]rune
	others   map[rune]rune
}

func (t *characterTranslation) append(to []byte, in *operands) []byte {
	if t.others == nil || !bytes.Equal(t.from, in.javaText(1)) || !bytes.Equal(t.to, in.javaText(2)) {
		t.build(in.javaText(1), in.javaText(2))
	}
	for text := in.javaText(0); len(text) > 0; {
		character, length := utf8.DecodeRune(text)
		changed := rune(-1)
		if length == 1 {
			changed = t.ascii[character]
		} else if other, found := t.others[character]; found {
			changed = other
		}
		if changed < 0 {
			to = utf8.AppendRune(to, character)
		} else if changed > 0 {
			to = utf8.AppendRune(to, changed)
		}
		text = text[length:]
	}
	return to
}

func (t *characterTranslation) build(from, to []byte) {
	if t.from, t.to = append(t.from[:0], from...), append(t.to[:0], to...); t.others == nil {
		t.others = map[rune]rune{}
	}
	clear(t.others)
	for i := range t.ascii {
		t.ascii[i] = -1
	}
	for _, character := range string(from) {
		changed, length := utf8.DecodeRune(to)
		if to = to[length:]; length == 0 {
			changed = 0
		}
		if character < utf8.RuneSelf {
			if t.ascii[character] < 0 {
				t.ascii[character] = changed
			}
		} else if _, found := t.others[character]; !found {
			t.others[character] = changed
		}
	}
}

func bindMask(e *expr.Expr) kernel {
	capital, small, digit, other := e.Args[1].Literal.Text, e.Args[2].Literal.Text, e.Args[3].Literal.Text, e.Args[4].Literal.Text
	return mapToString(func(to []byte, in *operands) []byte {
		for _, character := range string(in.javaText(0)) {
			mask := other
			switch {
			case !regex.HasSettledCategory(character):
				return in.ask()
			case unicode.IsUpper(character):
				mask = capital
			case unicode.IsLower(character):
				mask = small
			case unicode.IsDigit(character):
				mask = digit
			}
			if to = append(to, mask...); mask == "" {
				to = utf8.AppendRune(to, character)
			}
		}
		return to
	})
}

func appendApostrophized(to []byte, in *operands) []byte {
	to = append(to, '\'')
	for _, b := range in.javaText(0) {
		if b == '\'' {
			to = append(to, '\\')
		}
		to = append(to, b)
	}
	return append(to, '\'')
}
