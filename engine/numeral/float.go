package numeral

import (
	"math"
	"math/bits"
	"strconv"
)

// Shortest returns the fewest digits, times 10^exponent, that read back as the magnitude of a finite
// float (32 bits) or double (64). Java prints these from version 19 on. Sure says that every version does.
func Shortest(x float64, size int) (digits uint64, exponent int, sure bool) {
	if x = math.Abs(x); x == 0 {
		return 0, 0, true
	}
	var space [32]byte
	text := strconv.AppendFloat(space[:0], x, 'e', -1, size)
	at, count := 0, 0
	for ; text[at] != 'e'; at++ {
		if text[at] != '.' {
			digits, count = digits*10+uint64(text[at]-'0'), count+1
		}
	}
	for _, digit := range text[at+2:] {
		exponent = exponent*10 + int(digit-'0')
	}
	if text[at+1] == '-' {
		exponent = -exponent
	}
	exponent -= count - 1
	if size == 32 {
		return digits, exponent, floatFormat.everyJavaPrints(x, digits, exponent)
	}
	return digits, exponent, doubleFormat.everyJavaPrints(x, digits, exponent)
}

type format struct {
	// Up to exactIntegers, every integer has a value of its own.
	exactIntegers, smallestNormal float64
	// From shortPowerOfTwo up, a power of two prints exactly.
	shortPowerOfTwo float64
	// Digits below roundTrips survive any conversion.
	roundTrips uint64
}

var (
	floatFormat  = format{0x1p24, 0x1p-126, 0x1p-9, 1e6}
	doubleFormat = format{0x1p53, 0x1p-1022, 0x1p-21, 1e15}
)

// everyJavaPrints rules out the ways in which Java 17 strays. It prints more digits of a large integer or
// a power of two, avoids digits that lie midway between two values, and may miss the last digit by one below 10^28.
func (f *format) everyJavaPrints(x float64, digits uint64, exponent int) bool {
	isPowerOfTwo := math.Float64bits(x)<<12 == 0
	if x <= f.exactIntegers {
		return x >= f.shortPowerOfTwo || x >= f.smallestNormal && !isPowerOfTwo
	}
	// The odd factor of the printed number says how many bits it takes.
	odd := float64(digits >> bits.TrailingZeros64(digits))
	for i := 0; i < exponent && odd <= 2*f.exactIntegers; i++ {
		odd *= 5
	}
	if odd < f.exactIntegers {
		return true
	}
	return x >= 0x1p63 && !isPowerOfTwo && odd > 2*f.exactIntegers && (digits < f.roundTrips || x >= 1e28)
}

// AppendFloat prints as Java's Float.toString (32 bits) or Double.toString (64) does. Unless it is sure,
// versions of Java disagree on the digits, and only Spark knows.
func AppendFloat(to []byte, x float64, size int) (text []byte, sure bool) {
	if math.IsNaN(x) {
		return append(to, "NaN"...), true
	}
	if magnitude := math.Abs(x); magnitude >= 1e-3 && magnitude < 1e7 || x == 0 {
		if to = strconv.AppendFloat(to, x, 'f', -1, size); x == math.Trunc(x) {
			to = append(to, ".0"...)
		}
		return to, true
	}
	if x < 0 {
		to = append(to, '-')
	}
	if math.IsInf(x, 0) {
		return append(to, "Infinity"...), true
	}
	var space [20]byte
	number, exponent, sure := Shortest(x, size)
	digits := strconv.AppendUint(space[:0], number, 10)
	if to = appendPlain(to, digits, 1); len(digits) == 1 {
		to = append(to, ".0"...)
	}
	return strconv.AppendInt(append(to, 'E'), int64(len(digits)-1+exponent), 10), sure
}
