package function

import (
	"bytes"
	"math"
	"unicode/utf8"

	"bellows.dev/bellows/engine/vector"
)

func init() {
	const text, number = vector.String, vector.Int32
	// A number of characters, or of bytes, from a position that counts from 1, or from the end if it is negative.
	definitions["substring"] = stringFunction(func(_ []byte, in *operands) []byte {
		return sliceCharacters(in.text(0), in.number(1), in.number(2))
	}, text, number, number)
	definitions["byte_substring"] = stringFunction(func(_ []byte, in *operands) []byte {
		return sliceBytes(in, int32(in.number(1)), int32(in.number(2)))
	}, text, number, number)
	// A string or a binary with another in place of such a part. A negative length is that of the other.
	definitions["overlay"] = stringFunction(appendOverlay, text, text, number, number)

	// Lengths in characters, bytes and bits.
	definitions["length"] = signature(lengthInCharacters, number, text)
	definitions["octet_length"] = signature(lengthInUnits(1), number, text)
	definitions["bit_length"] = signature(lengthInUnits(8), number, text)

	// A string without spaces at its ends. The _characters ones take those of a second string instead.
	for name, ends := range map[string]struct{ left, right bool }{"trim": {true, true}, "ltrim": {left: true}, "rtrim": {right: true}} {
		definitions[name] = stringFunction(func(_ []byte, in *operands) []byte {
			return trimSpaces(in.text(0), ends.left, ends.right)
		}, text)
		definitions[name+"_characters"] = stringFunction(func(_ []byte, in *operands) []byte {
			return trimCharacters(in, ends.left, ends.right)
		}, text, text)
	}

	// NULL for the empty string, as a partition's value.
	definitions["empty_to_null"] = stringFunction(func(_ []byte, in *operands) []byte {
		if len(in.text(0)) == 0 {
			return in.null()
		}
		return in.text(0)
	}, text)
}

func lengthInCharacters(c *call) *vector.Vector {
	out := c.result()
	for row := range c.rows {
		out.Int32[row] = int32(countCharacters(c.args[0].StringAt(row)))
	}
	return out
}

func lengthInUnits(perByte int) kernel {
	return func(c *call) *vector.Vector {
		out := c.result()
		for row := range c.rows {
			out.Int32[row] = int32(perByte * len(c.args[0].StringAt(row)))
		}
		return out
	}
}

func sliceCharacters(text []byte, start, length int64) []byte {
	switch {
	case start > 0:
		start--
	case start < 0:
		start += countCharacters(text)
	}
	end := start + length
	text = text[skipCharacters(text, start):]
	return text[:skipCharacters(text, end-max(start, 0))]
}

// sliceBytes cuts the first argument. Spark's sums wrap here, with odd results.
func sliceBytes(in *operands, position, length int32) []byte {
	text, start := in.text(0), max(int64(position)-1, 0)
	if position < 0 {
		start = int64(len(text)) + int64(position)
	}
	end := start + int64(length)
	if position == math.MinInt32 || end < math.MinInt32 {
		return in.ask()
	}
	start, end = max(start, 0), min(end, int64(len(text)))
	if start >= end {
		return nil
	}
	return text[start:end]
}

func appendOverlay(to []byte, in *operands) []byte {
	text, inserted, position, length := in.text(0), in.text(1), int32(in.number(2)), int32(in.number(3))
	if in.meaning == vector.Binary {
		if length < 0 {
			length = int32(len(inserted))
		}
		to = append(append(to, sliceBytes(in, 1, position-1)...), inserted...)
		return append(to, sliceBytes(in, position+length, math.MaxInt32)...)
	}
	if length < 0 {
		length = int32(countCharacters(inserted))
	}
	to = append(append(to, sliceCharacters(text, 1, int64(position-1))...), inserted...)
	return append(to, sliceCharacters(text, int64(position+length), math.MaxInt32)...)
}

func trimSpaces(text []byte, left, right bool) []byte {
	for left && len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	for right && len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	return text
}

func trimCharacters(in *operands, left, right bool) []byte {
	key, unwanted := in.validKey(0), in.key(1)
	start, end := 0, len(key)
	for left && start < end {
		_, length := utf8.DecodeRune(key[start:])
		if !bytes.Contains(unwanted, key[start:start+length]) {
			break
		}
		start += length
	}
	for right && start < end {
		_, length := utf8.DecodeLastRune(key[start:end])
		if !bytes.Contains(unwanted, key[end-length:end]) {
			break
		}
		end -= length
	}
	return in.text(0)[start:end]
}
