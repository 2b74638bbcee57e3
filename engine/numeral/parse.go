// Package numeral reads and prints numbers as Spark and the JVM do.
package numeral

import (
	"math"
	"strconv"
	"strings"
	"unsafe"
)

// Verdict is what a parser makes of a text.
type Verdict uint8

// Unsure is for rare syntax, which only Spark can judge.
const (
	Valid Verdict = iota
	Invalid
	Unsure
)

// ValidIf returns Valid or Invalid.
func ValidIf(ok bool) Verdict {
	if ok {
		return Valid
	}
	return Invalid
}

// TrimControls drops ASCII spaces and control characters from both ends, as most of Spark's casts do.
func TrimControls(text []byte) []byte {
	for len(text) > 0 && (text[0] <= ' ' || text[0] == 0x7f) {
		text = text[1:]
	}
	for last := len(text) - 1; last >= 0 && (text[last] <= ' ' || text[last] == 0x7f); last-- {
		text = text[:last]
	}
	return text
}

// trimAsJava keeps DEL, unlike TrimControls.
func trimAsJava(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// CutSign removes a leading + or -.
func CutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// CutDigits splits a text after its leading ASCII digits.
func CutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// ParseInteger reads a bigint as a cast does. Without ANSI, a cast drops a fraction.
func ParseInteger(text []byte, dropFraction bool) (value int64, ok bool) {
	text, negative := CutSign(TrimControls(text))
	var magnitude uint64
	for i, character := range text {
		if character == '.' && dropFraction {
			if _, rest := CutDigits(text[i+1:]); len(rest) > 0 {
				return 0, false
			}
			break
		}
		if character-'0' > 9 || magnitude > math.MaxInt64/10 {
			return 0, false
		}
		magnitude = magnitude*10 + uint64(character-'0')
	}
	if negative {
		return -int64(magnitude), len(text) > 0 && magnitude <= 1<<63
	}
	return int64(magnitude), len(text) > 0 && magnitude < 1<<63
}

// NaN is Java's. Go's has other bits.
func NaN() float64 { return math.Float64frombits(0x7ff8000000000000) }

// strconv caps an exponent's value, which shows only after thousands of digits.
const longestFloat = 700

// A double holds any integer of this many digits, so dividing it by a power of ten rounds only once.
const exactDigits = 15

// ParseFloat reads a float (32 bits) or a double (64) as a cast does. Hexadecimal is Unsure.
func ParseFloat(text []byte, bits int) (float64, Verdict) {
	text = trimAsJava(text)
	unsigned, negative := CutSign(text)
	number, rest := cutScientific(unsigned)
	switch {
	case len(number.whole)+len(number.fraction) == 0:
		return parseFloatName(view(unsigned), negative, len(text) > len(unsigned))
	case len(text) > longestFloat || len(unsigned) > 1 && unsigned[0] == '0' && unsigned[1]|0x20 == 'x':
		return 0, Unsure
	case len(rest) > 1 || len(rest) == 1 && rest[0]|0x20 != 'd' && rest[0]|0x20 != 'f':
		return 0, Invalid
	}
	if count := len(number.whole) + len(number.fraction); bits == 64 && count <= exactDigits && number.exponent == 0 {
		var digits int64
		for i := range count {
			digits = digits*10 + number.digit(i)
		}
		value := float64(digits) / math.Pow10(len(number.fraction))
		if negative {
			value = -value
		}
		return value, Valid
	}
	// The syntax is right, so an error comes with the infinity that Java gives too.
	value, _ := strconv.ParseFloat(view(text[:len(text)-len(rest)]), bits)
	return value, Valid
}

func parseFloatName(name string, negative, signed bool) (float64, Verdict) {
	switch {
	case name == "NaN" || !signed && strings.EqualFold(name, "nan"):
		return NaN(), Valid
	case !strings.EqualFold(name, "inf") && !strings.EqualFold(name, "infinity"):
		return 0, Invalid
	case negative:
		return math.Inf(-1), Valid
	}
	return math.Inf(1), Valid
}

func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// scientific is an unsigned number such as 12.5e-3.
type scientific struct {
	whole, fraction []byte
	// exponent stops growing past hugeExponent.
	exponent int
}

const hugeExponent = 9999

func cutScientific(text []byte) (number scientific, rest []byte) {
	if number.whole, rest = CutDigits(text); len(rest) > 0 && rest[0] == '.' {
		number.fraction, rest = CutDigits(rest[1:])
	}
	if len(rest) == 0 || rest[0]|0x20 != 'e' {
		return number, rest
	}
	unsigned, negative := CutSign(rest[1:])
	digits, after := CutDigits(unsigned)
	if len(digits) == 0 {
		return number, rest
	}
	for _, digit := range digits {
		number.exponent = min(number.exponent*10+int(digit-'0'), hugeExponent)
	}
	if negative {
		number.exponent = -number.exponent
	}
	return number, after
}
