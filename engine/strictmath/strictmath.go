// Package strictmath gives the results of Java's StrictMath, bit for bit. Java defines those by the algorithms of
// Sun's fdlibm, so the coefficients, the thresholds and the order of roundings here are fixed, even where
// another choice would be more accurate.
//
// Go may fuse a product into the sum that takes it, which skips a rounding. Every such product goes through mul.
package strictmath

import "math"

func mul(x, y float64) float64 { return float64(x * y) }

// series returns c[0] + x*(c[1] + x*(...)).
func series(x float64, c ...float64) float64 {
	sum := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		sum = c[i] + mul(x, sum)
	}
	return sum
}

// top returns the upper 32 bits of a magnitude. The algorithms choose their cases by those alone.
func top(x float64) int { return int(math.Float64bits(x) << 1 >> 33) }

func fromTop(word int) float64 { return math.Float64frombits(uint64(word) << 32) }

// head keeps the first 21 bits of x, so that the product of two heads is exact.
func head(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ math.MaxUint32) }

const (
	fractionMask = 1<<20 - 1

	// ln 2, in a part whose multiples are exact and the rest.
	ln2Head, ln2Tail = 0x1.62e42feep-1, 0x1.a39ef35793c76p-33
)
