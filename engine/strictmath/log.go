package strictmath

import "math"

// The coefficients of (ln((1+s)/(1-s)) - 2s)/s, in powers of s squared.
const (
	log1, log2, log3, log4 = 0x1.5555555555593p-1, 0x1.999999997fa04p-2, 0x1.2492494229359p-2, 0x1.c71c51d8e78afp-3
	log5, log6, log7       = 0x1.7466496cb03dep-3, 0x1.39a09d078c69fp-3, 0x1.2f112df3e5244p-3
)

// split writes a positive, finite x as m * 2^k with m from 1 up to 2, and returns the top bits of m's fraction too.
func split(x float64) (m, k float64, fraction int) {
	half, exponent := math.Frexp(x)
	return mul(2, half), float64(exponent - 1), top(half) & fractionMask
}

func isPositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// Log returns the natural logarithm.
func Log(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	m, k, fraction := split(x)
	if fraction >= 0x6a09c {
		m, k = mul(m, 0.5), k+1
	}
	f, whole, tail := m-1, mul(k, ln2Head), mul(k, ln2Tail)
	if (fraction+2)&fractionMask < 3 {
		return whole - (mul(f*f, 0.5-mul(1.0/3, f)) - tail - f)
	}
	s := f / (2 + f)
	square := s * s
	fourth := square * square
	rest := mul(square, series(fourth, log1, log3, log5, log7)) + mul(fourth, series(fourth, log2, log4, log6))
	if fraction < 0x6147a || fraction > 0x6b851 {
		return whole - (mul(s, f-rest) - tail - f)
	}
	halfSquare := mul(0.5*f, f)
	return whole - (halfSquare - (mul(s, halfSquare+rest) + tail) - f)
}

// Log10 returns the decimal logarithm.
func Log10(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	m, k, _ := split(x)
	if k < 0 {
		m, k = m/2, k+1
	}
	return mul(k, 0x1.9fef311f12b36p-42) + mul(math.Log10E, Log(m)) + mul(k, 0x1.34413509f6p-2)
}

// Log1p returns the natural logarithm of 1 + x.
func Log1p(x float64) float64 {
	switch {
	case !isPositiveFinite(1 + x):
		return math.Log(1 + x)
	case math.Abs(x) < 0x1p-29:
		return x - mul(x*x, 0.5)
	}
	// 1 + x is (1 + f) * 2^k, and lost is the relative error of adding them.
	f, k, lost, tiny := x, 0.0, 0.0, false
	if x > 0 && top(x) >= 0x3fda827a || x < 0 && top(x) > 0x3fd2bec3 {
		sum := 1 + x
		switch {
		case x >= 0x1p53:
			sum = x
		case sum >= 2:
			lost = (1 - (sum - x)) / sum
		default:
			lost = (x - (sum - 1)) / sum
		}
		m, exponent, fraction := split(sum)
		if f, k, tiny = m-1, exponent, fraction == 0 || fraction > fractionMask-3; fraction >= 0x6a09e {
			f, k = mul(m, 0.5)-1, k+1
		}
	}
	whole, tail, halfSquare := mul(k, ln2Head), mul(k, ln2Tail)+lost, mul(0.5*f, f)
	if k == 0 {
		tail = 0
	}
	if tiny {
		return whole - (mul(halfSquare, 1-mul(2.0/3, f)) - tail - f)
	}
	s := f / (2 + f)
	rest := mul(s*s, series(s*s, log1, log2, log3, log4, log5, log6, log7))
	return whole - (halfSquare - (mul(s, halfSquare+rest) + tail) - f)
}
