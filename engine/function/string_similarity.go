package function

import (
	"slices"
	"unicode/utf8"

	"bellows.dev/bellows/engine/vector"
)

// mostEditCells bounds the work on a row that a filter may have dropped. Spark computes larger ones.
const mostEditCells = 1 << 20

func init() {
	const text = vector.String
	// The edit distance in characters, or -1 if it is above a third argument.
	definitions["levenshtein"] = freshKernel(func() kernel { return measureStrings(new(editDistance).measure) }, vector.Int32, text, text, vector.Int32)
	// A letter and three digits for the sound of a word. A string that starts with no ASCII letter stays as it is.
	definitions["soundex"] = stringFunction(appendSoundex, text)
	// Whether a string is digits with a right Luhn checksum.
	definitions["luhn_check"] = stringMeasureFunction(passesLuhn, vector.Bool, text)
}

type editDistance struct {
	characters []rune
	costs      []int32
}

func (d *editDistance) measure(in *operands) int64 {
	short, long := in.text(0), in.text(1)
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(short)*len(long) > mostEditCells || !utf8.Valid(short) || !utf8.Valid(long) {
		in.ask()
		return 0
	}
	d.characters, d.costs = d.characters[:0], d.costs[:0]
	for _, character := range string(short) {
		d.characters = append(d.characters, character)
		d.costs = append(d.costs, int32(len(d.characters)))
	}
	var distance, done int32 = int32(len(d.costs)), 0
	for _, other := range string(long) {
		diagonal := done
		done++
		distance = done
		for i, above := range d.costs {
			if d.characters[i] != other {
				diagonal++
			}
			distance = min(diagonal, above+1, distance+1)
			diagonal, d.costs[i] = above, distance
		}
	}
	if int64(distance) > in.number(2) {
		return -1
	}
	return int64(distance)
}

// soundexDigits has one for each letter. A vowel, 0, parts equal digits, and H and W, which have a dot, do not.
const soundexDigits = "0123012.02245501262301.202"

func appendSoundex(to []byte, in *operands) []byte {
	text := in.text(0)
	if len(text) == 0 || text[0]&^0x20-'A' >= 26 {
		return text
	}
	to = append(to, text[0]&^0x20)
	last := soundexDigits[to[0]-'A']
	for _, b := range text[1:] {
		digit := byte('0')
		if letter := b&^0x20 - 'A'; letter < 26 {
			digit = soundexDigits[letter]
		}
		if digit == '.' {
			continue
		}
		if digit != '0' && digit != last {
			if to = append(to, digit); len(to) == 4 {
				break
			}
		}
		last = digit
	}
	return append(to, "000"[len(to)-1:]...)
}

func passesLuhn(in *operands) int64 {
	text, sum := in.text(0), 0
	for at, b := range slices.Backward(text) {
		if b >= utf8.RuneSelf {
			// Java knows the digits of other scripts.
			in.ask()
		}
		digit := int(b - '0')
		if digit > 9 {
			return 0
		}
		digit <<= (len(text) - 1 - at) & 1
		sum += digit/10 + digit%10
	}
	return measureOf(len(text) > 0 && sum%10 == 0)
}
