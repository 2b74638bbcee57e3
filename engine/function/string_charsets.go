package function

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"bellows.dev/bellows/engine/vector"
)

func init() {
	// Between a string and its bytes in a named character set. Spark gets other names, and what is malformed or has no code.
	definitions["encode"] = stringFunction(appendInCharset, vector.String, vector.String)
	definitions["decode"] = stringFunction(appendFromCharset, vector.String, vector.String)
}

// charset is an encoding with units of a fixed size, or UTF-8 if that is 0.
type charset struct {
	unit    int
	highest rune
	// littleEndian and marked are for UTF-16. A marked one starts with U+FEFF.
	littleEndian, marked bool
}

var charsetsByName = []struct {
	name []byte
	charset
}{
	{[]byte("utf-8"), charset{}},
	{[]byte("us-ascii"), charset{unit: 1, highest: 0x7f}},
	{[]byte("iso-8859-1"), charset{unit: 1, highest: 0xff}},
	{[]byte("utf-16"), charset{unit: 2, highest: utf8.MaxRune, marked: true}},
	{[]byte("utf-16be"), charset{unit: 2, highest: utf8.MaxRune}},
	{[]byte("utf-16le"), charset{unit: 2, highest: utf8.MaxRune, littleEndian: true}},
	{[]byte("utf-32"), charset{unit: 4, highest: utf8.MaxRune}},
}

const byteOrderMark = 0xfeff

func charsetNamed(name []byte) (charset, bool) {
	for _, known := range charsetsByName {
		if len(name) == len(known.name) && bytes.EqualFold(name, known.name) {
			return known.charset, true
		}
	}
	return charset{}, false
}

func appendInCharset(to []byte, in *operands) []byte {
	text := in.text(0)
	set, known := charsetNamed(in.text(1))
	switch {
	case !known || !utf8.Valid(text):
		return in.ask()
	case set.unit == 0 || len(text) == 0:
		return text
	case set.marked:
		to = set.appendUnit(to, byteOrderMark)
	}
	for _, character := range string(text) {
		switch {
		case character > set.highest:
			return in.ask()
		case set.unit == 2 && character > 0xffff:
			high, low := utf16.EncodeRune(character)
			to = set.appendUnit(set.appendUnit(to, high), low)
		default:
			to = set.appendUnit(to, character)
		}
	}
	return to
}

func appendFromCharset(to []byte, in *operands) []byte {
	data := in.text(0)
	set, known := charsetNamed(in.text(1))
	switch {
	case known && set.unit == 0 && utf8.Valid(data):
		return data
	case set.unit == 0 || len(data)%set.unit != 0:
		return in.ask()
	case set.marked && len(data) > 0 && set.firstUnit(data) == byteOrderMark:
		data = data[set.unit:]
	}
	for ; len(data) > 0; data = data[set.unit:] {
		character := set.firstUnit(data)
		if set.unit == 2 && len(data) > 2 && utf16.IsSurrogate(character) {
			if pair := utf16.DecodeRune(character, set.firstUnit(data[2:])); pair != utf8.RuneError {
				character, data = pair, data[2:]
			}
		}
		// Java's decoders differ in what they make of a byte order mark, either way round.
		if character > set.highest || !utf8.ValidRune(character) || character == byteOrderMark || character == 0xfffe {
			return in.ask()
		}
		to = utf8.AppendRune(to, character)
	}
	return to
}

func (c charset) appendUnit(to []byte, unit rune) []byte {
	switch {
	case c.unit == 1:
		return append(to, byte(unit))
	case c.unit == 4:
		return binary.BigEndian.AppendUint32(to, uint32(unit))
	case c.littleEndian:
		return binary.LittleEndian.AppendUint16(to, uint16(unit))
	}
	return binary.BigEndian.AppendUint16(to, uint16(unit))
}

func (c charset) firstUnit(data []byte) rune {
	switch {
	case c.unit == 1:
		return rune(data[0])
	case c.unit == 4:
		return rune(binary.BigEndian.Uint32(data))
	case c.littleEndian:
		return rune(binary.LittleEndian.Uint16(data))
	}
	return rune(binary.BigEndian.Uint16(data))
}
