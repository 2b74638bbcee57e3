package function

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// everyByte spreads a byte over a word.
const everyByte = 0x0101010101010101

// leadingASCII returns how many bytes at the start are ASCII.
func leadingASCII(text []byte) (at int) {
	for at+8 <= len(text) && binary.LittleEndian.Uint64(text[at:])&(everyByte*0x80) == 0 {
		at += 8
	}
	for at < len(text) && text[at] < utf8.RuneSelf {
		at++
	}
	return at
}

func isASCIIText(text []byte) bool { return leadingASCII(text) == len(text) }

// appendASCIICase gives the other case to the 26 letters that start at first, and copies any other byte.
func appendASCIICase(to, text []byte, first byte) []byte {
	start, at := len(to), 0
	to = slices.Grow(to, len(text))[:start+len(text)]
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		low := word & (everyByte * 0x7f)
		letters := (low + everyByte*uint64(0x80-first)) &^ (low + everyByte*uint64(0x80-26-first)) &^ word & (everyByte * 0x80)
		binary.LittleEndian.PutUint64(to[start+at:], word^letters>>2)
	}
	for ; at < len(text); at++ {
		if to[start+at] = text[at]; text[at]-first < 26 {
			to[start+at] ^= 0x20
		}
	}
	return to
}

// lengthInUTF16 returns the length that Java gives to valid text.
func lengthInUTF16(text []byte) (length int) {
	for _, b := range text {
		if b >= 0xf0 {
			length += 2
		} else if utf8.RuneStart(b) {
			length++
		}
	}
	return length
}

// characterLength trusts a character's first byte, as Spark does. A byte that starts none counts as one.
func characterLength(first byte) int {
	switch {
	case first < 0xc2 || first > 0xf4:
		return 1
	case first < 0xe0:
		return 2
	case first < 0xf0:
		return 3
	}
	return 4
}

func countCharacters(text []byte) (count int64) {
	at := leadingASCII(text)
	for count = int64(at); at < len(text); at += characterLength(text[at]) {
		count++
	}
	return count
}

// skipCharacters returns the length in bytes of the first n characters.
func skipCharacters(text []byte, n int64) (at int) {
	at = leadingASCII(text[:max(0, min(n, int64(len(text))))])
	for n -= int64(at); n > 0 && at < len(text); n-- {
		at += characterLength(text[at])
	}
	return min(at, len(text))
}

// appendRepaired replaces each longest start of a character that goes no further by U+FFFD. Java's
// decoder takes an encoded surrogate for one such start, and Spark's own for three.
func appendRepaired(to, text []byte, asJava bool) []byte {
	for len(text) > 0 {
		character, length := utf8.DecodeRune(text)
		if character == utf8.RuneError && length == 1 {
			length = brokenLength(text, asJava)
		}
		to, text = utf8.AppendRune(to, character), text[length:]
	}
	return to
}

func brokenLength(text []byte, asJava bool) int {
	length := 1
	for length < len(text) && !utf8.RuneStart(text[length]) {
		if surrogate := asJava && text[0] == 0xed && length < 3; !surrogate && utf8.FullRune(text[:length+1]) {
			break
		}
		length++
	}
	return length
}
