package numeral

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
	"unicode"
	"unicode/utf8"

	"bellows.dev/bellows/engine/decimal"
)

// ParseDecimal reads a number as java.math.BigDecimal does, and rounds it half up to a scale.
// One that then has more digits than the precision is Invalid.
func ParseDecimal(text []byte, precision, scale int) (value decimal.Int128, verdict Verdict) {
	text, negative := CutSign(trimAsJava(text))
	number, rest := cutScientific(text)
	count := len(number.whole) + len(number.fraction)
	switch {
	case bytes.ContainsFunc(rest, isForeignDigit):
		return value, Unsure
	case count == 0 || len(rest) > 0:
		return value, Invalid
	case max(number.exponent, -number.exponent) == hugeExponent:
		return value, Unsure
	}
	kept := len(number.whole) + number.exponent + scale
	for i := range kept {
		if value.Hi != 0 && !value.Fits(decimal.MaxPrecision-1) {
			return decimal.Int128{}, Invalid
		}
		carry, low := bits.Mul64(value.Lo, 10)
		value = decimal.Int128{Lo: low, Hi: value.Hi*10 + int64(carry)}.Add(decimal.FromInt64(number.digit(i)))
	}
	if number.exponent-len(number.fraction) >= decimal.MaxPrecision && value == (decimal.Int128{}) {
		// Whether such a zero is too large depends on a setting.
		return value, Unsure
	}
	if kept >= 0 && number.digit(kept) >= 5 {
		value = value.Add(decimal.FromInt64(1))
	}
	if negative {
		value = value.Negate()
	}
	return value, ValidIf(value.Fits(precision))
}

// Java reads the digits of every script.
func isForeignDigit(character rune) bool {
	return character >= utf8.RuneSelf && unicode.IsDigit(character)
}

func (s *scientific) digit(i int) int64 {
	if i < len(s.whole) {
		return int64(s.whole[i] - '0')
	}
	if i -= len(s.whole); i < len(s.fraction) {
		return int64(s.fraction[i] - '0')
	}
	return 0
}

// AppendPlainDecimal prints an unscaled value with no exponent, as a cast does under ANSI.
func AppendPlainDecimal(to []byte, x decimal.Int128, scale int) []byte {
	var space [40]byte
	if x.Hi < 0 {
		to = append(to, '-')
	}
	digits := appendMagnitude(space[:0], x)
	return appendPlain(to, digits, len(digits)-scale)
}

// AppendDecimal prints as BigDecimal.toString does, with an exponent where six zeros would follow the point.
func AppendDecimal(to []byte, x decimal.Int128, scale int) []byte {
	if scale <= 6 || !x.Fits(scale-6) {
		return AppendPlainDecimal(to, x, scale)
	}
	var space [40]byte
	if x.Hi < 0 {
		to = append(to, '-')
	}
	digits := appendMagnitude(space[:0], x)
	return strconv.AppendInt(append(appendPlain(to, digits, 1), 'E'), int64(len(digits)-1-scale), 10)
}

func appendMagnitude(to []byte, x decimal.Int128) []byte {
	if x = x.Abs(); x.Hi == 0 {
		return strconv.AppendUint(to, x.Lo, 10)
	}
	high, low := bits.Div64(uint64(x.Hi), x.Lo, 1e19)
	return AppendPadded(strconv.AppendUint(to, high, 10), low, 19)
}

// AppendPadded prints a number with zeros in front, up to a width.
func AppendPadded(to []byte, x uint64, width int) []byte {
	if width == 2 && x < 100 {
		return append(to, '0'+byte(x/10), '0'+byte(x%10))
	}
	var space [20]byte
	digits := strconv.AppendUint(space[:0], x, 10)
	return append(appendZeros(to, width-len(digits)), digits...)
}

// appendPlain puts a point after some of the digits, unless that is all of them.
func appendPlain(to, digits []byte, whole int) []byte {
	switch {
	case whole >= len(digits):
		return appendZeros(append(to, digits...), whole-len(digits))
	case whole <= 0:
		return append(appendZeros(append(to, "0."...), -whole), digits...)
	}
	return append(append(append(to, digits[:whole]...), '.'), digits[whole:]...)
}

func appendZeros(to []byte, count int) []byte {
	for range count {
		to = append(to, '0')
	}
	return to
}

// DecimalToFloat returns the float (32 bits) or double (64) nearest to x times 10^-scale.
func DecimalToFloat(x decimal.Int128, scale, size int) float64 {
	// Where both operands are exact, the division rounds once.
	if magnitude := x.Abs(); magnitude.Hi == 0 && scale >= 0 {
		switch {
		case size == 64 && magnitude.Lo <= 1<<53 && scale <= 22:
			return float64(int64(x.Lo)) / math.Pow10(scale)
		case size == 32 && magnitude.Lo <= 1<<24 && scale <= 10:
			return float64(float32(int64(x.Lo)) / float32(math.Pow10(scale)))
		}
	}
	var space [64]byte
	text := strconv.AppendInt(append(AppendPlainDecimal(space[:0], x, 0), 'e'), int64(-scale), 10)
	nearest, _ := strconv.ParseFloat(view(text), size)
	return nearest
}
