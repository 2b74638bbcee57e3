package sortkey

import (
	"bytes"
	"encoding/binary"

	"bellows.dev/bellows/engine/vector"
)

// A string ends with a zero. To keep zero out of it, 0 is written as 1 1, and 1 as 1 2.
const escape = 1

// mayNeedEscapes looks at all of a vector's bytes at once, unless a large dictionary makes that the slower way.
func mayNeedEscapes(v *vector.Vector) bool {
	if v.Dictionary != nil {
		if v.Dictionary.Len > 8*v.Len {
			return anyRowNeedsEscapes(v)
		}
		v = &v.Dictionary.Vector
	}
	return needsEscapes(v.Bytes[v.Offsets[0]:v.Offsets[v.Len]])
}

func anyRowNeedsEscapes(v *vector.Vector) bool {
	for row := range v.Len {
		if needsEscapes(v.StringAt(row)) {
			return true
		}
	}
	return false
}

func needsEscapes(text []byte) bool {
	return bytes.IndexByte(text, 0) >= 0 || bytes.IndexByte(text, escape) >= 0
}

func addStringLengths(v *vector.Vector, lengths []int32) {
	escapes := mayNeedEscapes(v)
	for row := range lengths {
		if !v.IsValid(row) {
			continue
		}
		text := v.StringAt(row)
		lengths[row] += int32(len(text) + 1)
		for i := 0; escapes && i < len(text); i++ {
			if text[i] <= escape {
				lengths[row]++
			}
		}
	}
}

// putStrings writes each row at its end, and moves the end on. A NULL is its marker alone.
func putStrings(v *vector.Vector, order Order, out []byte, ends []int32) {
	escapes := mayNeedEscapes(v)
	for row, start := range ends {
		if !v.IsValid(row) {
			out[start] = order.nullMarker()
			ends[row]++
			continue
		}
		out[start] = notNull
		key, length := out[start+1:], 0
		if escapes {
			length = putEscaped(key, v.StringAt(row))
		} else {
			length = copy(key, v.StringAt(row))
		}
		if key[length] = 0; order.Descending {
			invert(key[:length+1])
		}
		ends[row] += int32(length + 2)
	}
}

func putEscaped(key, text []byte) (length int) {
	for _, b := range text {
		if b <= escape {
			key[length] = escape
			length++
			b++
		}
		key[length] = b
		length++
	}
	return length
}

func invert(key []byte) {
	for ; len(key) >= 8; key = key[8:] {
		binary.LittleEndian.PutUint64(key, ^binary.LittleEndian.Uint64(key))
	}
	for i := range key {
		key[i] ^= 0xff
	}
}
