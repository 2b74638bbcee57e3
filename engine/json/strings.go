package json

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Each of the letters follows a backslash, and stands for the character in its place.
const (
	escapeLetters     = `"\bfnrt/`
	escapedCharacters = "\"\\\b\f\n\r\t/"
	unicodeEscape     = len(`\u0000`)
)

// skipPlain returns the place of the next quote, backslash, control character or byte beyond ASCII.
func skipPlain(text []byte, at int) int {
	const ones = 0x0101010101010101
	for ; at+8 <= len(text); at += 8 {
		// A subtraction sets the top bit of the first byte that is less, and garbles only later ones.
		word := binary.LittleEndian.Uint64(text[at:])
		if found := (word | (word - ' '*ones) | (word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones)) & (0x80 * ones); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] < utf8.RuneSelf && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

// quoted scans a string from its opening quote.
func (d *Document) quoted(quote int) int {
	text, escaped, wide := d.text, false, false
	for at := skipPlain(text, quote+1); at < len(text); at = skipPlain(text, at) {
		switch text[at] {
		case '"':
			t := d.add(String, quote+1, at)
			t.escaped, t.wide = escaped, wide
			return at + 1
		case '\\':
			character, size := readEscape(text[at:])
			if peek(text, at+1) == '\'' || utf16.IsSurrogate(character) {
				return d.odd()
			} else if size == 0 {
				return d.broken(at, true)
			}
			at, escaped = at+size, true
		default:
			_, size := utf8.DecodeRune(text[at:])
			if size == 1 {
				return d.odd()
			}
			at, wide = at+size, true
		}
	}
	return d.broken(len(text), true)
}

// readEscape takes both halves of a surrogate pair. The size is zero if the escape is malformed.
func readEscape(text []byte) (character rune, size int) {
	if i := strings.IndexByte(escapeLetters, peek(text, 1)); i >= 0 {
		return rune(escapedCharacters[i]), 2
	}
	if character, size = readUnit(text); utf16.IsSurrogate(character) {
		low, _ := readUnit(text[size:])
		if whole := utf16.DecodeRune(character, low); whole != utf8.RuneError {
			return whole, 2 * size
		}
	}
	return character, size
}

func readUnit(text []byte) (unit rune, size int) {
	if len(text) < unicodeEscape || text[0] != '\\' || text[1] != 'u' {
		return 0, 0
	}
	number, err := strconv.ParseUint(string(text[2:unicodeEscape]), 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(number), unicodeEscape
}

// appendUnescaped takes a string that quoted has passed.
func appendUnescaped(to, raw []byte) []byte {
	for {
		at := bytes.IndexByte(raw, '\\')
		if at < 0 {
			return append(to, raw...)
		}
		character, size := readEscape(raw[at:])
		to, raw = utf8.AppendRune(append(to, raw[:at]...), character), raw[at+size:]
	}
}

// appendQuoted fails on text that is not UTF-8. Jackson escapes surrogate pairs when it writes bytes, and not
// when it writes characters.
func appendQuoted(to, text []byte, escapePairs bool) (quoted []byte, ok bool) {
	to = append(to, '"')
	for {
		plain := skipPlain(text, 0)
		if to, text = append(to, text[:plain]...), text[plain:]; len(text) == 0 {
			return append(to, '"'), true
		}
		character, size := utf8.DecodeRune(text)
		switch i := strings.IndexByte(escapedCharacters, text[0]); {
		case i >= 0:
			to = append(to, '\\', escapeLetters[i])
		case character < ' ':
			to = appendUnit(to, character)
		case size == 1:
			return to, false
		case size == utf8.UTFMax && escapePairs:
			high, low := utf16.EncodeRune(character)
			to = appendUnit(appendUnit(to, high), low)
		default:
			to = append(to, text[:size]...)
		}
		text = text[size:]
	}
}

func appendUnit(to []byte, unit rune) []byte {
	const hex = "0123456789ABCDEF"
	return append(to, '\\', 'u', hex[unit>>12], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15])
}
