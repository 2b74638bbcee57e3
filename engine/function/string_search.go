package function

import (
	"bytes"

	"bellows.dev/bellows/engine/vector"
)

// longestReplaced bounds a result whose size is the product of two arguments' sizes. Spark computes longer ones.
const longestReplaced = 1 << 24

func init() {
	const text, number = vector.String, vector.Int32
	// A position to start at, a string to find, and one to find it in. It gives 0 for none, and for a NULL start.
	definitions["locate"] = freshKernel(newLocate, number, number, text, text)
	// The same from the start, with the strings the other way round.
	definitions["instr"] = stringMeasureFunction(func(in *operands) int64 {
		return characterPosition(in.validKey(0), in.validKey(1), 1)
	}, number, text, text)
	// The place from 1 of a string in a list with commas, or 0.
	definitions["find_in_set"] = stringMeasureFunction(findInSet, number, text, text)
	// A string with a third in place of each occurrence of a second.
	definitions["replace"] = stringFunction(appendReplaced, text, text, text)
	// What comes before the nth occurrence of a delimiter, or after it if n is negative and so counts from the end.
	definitions["substring_index"] = stringFunction(cutAtDelimiter, text, text, number)
	// The nth piece between delimiters, from the end if n is negative. It is empty if there is none, and 0 is rejected.
	definitions["split_part"] = stringFunction(splitPart, text, text, number)
}

func newLocate() kernel {
	locate := measureStrings(func(in *operands) int64 { return characterPosition(in.validKey(2), in.validKey(1), in.number(0)) })
	return func(c *call) *vector.Vector {
		out, start := locate(c), c.args[0]
		for row := 0; start.Valid != nil && row < c.rows; row++ {
			if !start.Valid.Has(row) {
				out.Valid.Set(row)
			}
		}
		return out
	}
}

func characterPosition(text, wanted []byte, start int64) int64 {
	if start < 1 || len(wanted) == 0 {
		return measureOf(start >= 1)
	}
	text = text[skipCharacters(text, start-1):]
	at := bytes.Index(text, wanted)
	if at < 0 {
		return 0
	}
	return start + countCharacters(text[:at])
}

func findInSet(in *operands) int64 {
	wanted, place := in.key(0), int64(0)
	for item := range bytes.SplitSeq(in.key(1), []byte{','}) {
		if place++; bytes.Equal(item, wanted) {
			return place
		}
	}
	return 0
}

func appendReplaced(to []byte, in *operands) []byte {
	text, key, old := in.text(0), in.key(0), in.key(1)
	for len(old) > 0 {
		at := bytes.Index(key, old)
		if at < 0 {
			break
		}
		if to = append(append(to, text[:at]...), in.text(2)...); len(to) > longestReplaced {
			return in.ask()
		}
		text, key = text[at+len(old):], key[at+len(old):]
	}
	return append(to, text...)
}

// Occurrences may overlap here.
func cutAtDelimiter(_ []byte, in *operands) []byte {
	text, key, delimiter, count := in.text(0), in.key(0), in.key(1), in.number(2)
	switch {
	case len(delimiter) == 0 || count == 0:
		return nil
	case count > 0:
		at := -1
		for range count {
			further := bytes.Index(key[at+1:], delimiter)
			if further < 0 {
				return text
			}
			at += 1 + further
		}
		return text[:at]
	case int64(int32(-count)) != -count:
		return in.ask()
	}
	end := len(key) + 1
	for range -count {
		at := bytes.LastIndex(key[:end-1], delimiter)
		if at < 0 {
			return text
		}
		end = at + len(delimiter)
	}
	return text[end:]
}

func splitPart(_ []byte, in *operands) []byte {
	text, key, delimiter, part := in.text(0), in.validKey(0), in.validKey(1), in.number(2)
	switch {
	case part == 0:
		return in.reject()
	case len(delimiter) == 0 && part*part == 1:
		return text
	case len(delimiter) == 0:
		return nil
	case part < 0:
		part += int64(bytes.Count(key, delimiter)) + 2
	}
	for ; part > 0; part-- {
		at := bytes.Index(key, delimiter)
		switch {
		case part == 1 && at < 0:
			return text
		case part == 1:
			return text[:at]
		case at < 0:
			return nil
		}
		text, key = text[at+len(delimiter):], key[at+len(delimiter):]
	}
	return nil
}
