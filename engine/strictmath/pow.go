package strictmath

import "math"

// Pow returns x^y. It is not sure of exponents past 2^31, and of results on the very edge of a double's range.
func Pow(x, y float64) (power float64, sure bool) {
	magnitude := math.Abs(x)
	switch {
	case y == 0:
		return 1, true
	case math.IsNaN(y) || magnitude == 1 && math.IsInf(y, 0):
		return math.NaN(), true
	case y == 2:
		return x * x, true
	case y == 1:
		return x, true
	case y == -1:
		return 1 / x, true
	case y == 0.5 && x > 0:
		return math.Sqrt(x), true
	case !isPositiveFinite(magnitude) || magnitude == 1 || math.IsInf(y, 0) || x < 0 && y != math.Trunc(y):
		// These results are exact, and Go's rules for them are Java's.
		return math.Pow(x, y), true
	case math.Abs(y) > 0x1p31:
		return 0, false
	}
	logHead, logTail := extendedLog2(magnitude)
	power, sure = extendedExp2(mul(head(y), logHead), mul(y-head(y), logHead)+mul(y, logTail))
	if x < 0 && int64(y)&1 == 1 {
		return -power, sure
	}
	return power, sure
}

// extendedLog2 returns a binary logarithm as a head and the rest.
func extendedLog2(x float64) (logHead, logTail float64) {
	m, k, fraction := split(x)
	// The series is taken around 1 or 1.5, whichever is nearer.
	center, centerHead, centerTail, half := 1.0, 0.0, 0.0, 0
	switch {
	case fraction >= 0xbb67a:
		m, k = mul(m, 0.5), k+1
	case fraction > 0x3988e:
		center, centerHead, centerTail, half = 1.5, 0x1.2b8034p-1, 0x1.cfdeb43cfd006p-27, 1
	}
	// s is (m - center)/(m + center).
	distance, inverse := m-center, 1/(m+center)
	s := mul(distance, inverse)
	sHead, sumHead := head(s), fromTop((top(m)>>1|0x20000000)+0x80000+half<<18)
	sTail := mul(inverse, distance-mul(sHead, sumHead)-mul(sHead, m-(sumHead-center)))

	// The natural logarithm is 2/3 * s * (3 + s^2 + higher).
	square, headSquare := s*s, mul(sHead, sHead)
	higher := mul(square*square, series(square, 0x1.3333333333303p-1, 0x1.b6db6db6fabffp-2, 0x1.55555518f264dp-2,
		0x1.17460a91d4101p-2, 0x1.d864a93c9db65p-3, 0x1.a7e284a454eefp-3)) + mul(sTail, sHead+s)
	factorHead := head(3 + headSquare + higher)
	factorTail := higher - (factorHead - 3 - headSquare)
	large, small := mul(sHead, factorHead), mul(sTail, factorHead)+mul(factorTail, s)
	productHead := head(large + small)
	productTail := small - (productHead - large)

	const toBinary, toBinaryHead, toBinaryTail = 0x1.ec709dc3a03fdp-1, 0x1.ec709ep-1, -0x1.e2fe0145b01f5p-28
	large, small = mul(toBinaryHead, productHead), mul(toBinaryTail, productHead)+mul(productTail, toBinary)+centerTail
	logHead = head(large + small + centerHead + k)
	return logHead, small - (logHead - k - centerHead - large)
}

// extendedExp2 returns 2^(high + low).
func extendedExp2(high, low float64) (power float64, sure bool) {
	sum, whole := high+low, 0.0
	switch {
	case sum >= 1024:
		return math.Inf(1), sum > 1024
	case sum <= -1075:
		return 0, sum < -1075
	case top(sum) > 0x3fe00000:
		whole = math.Round(sum)
	}
	high -= whole
	fraction := head(high + low)
	large, small := mul(fraction, 0x1.62e43p-1), mul(low-(fraction-high), math.Ln2)+mul(fraction, -0x1.05c610ca86c39p-29)
	r := large + small
	lost, c := small-(r-large), expCorrection(r)
	return math.Ldexp(1-(r*c/(c-2)-(lost+mul(r, lost))-r), int(whole)), true
}

// Cbrt returns the cube root.
func Cbrt(x float64) float64 {
	magnitude := math.Abs(x)
	if !isPositiveFinite(magnitude) {
		return x
	}
	// A third of the exponent's bits is a first guess.
	root := fromTop(top(magnitude)/3 + 715094163)
	if magnitude < 0x1p-1022 {
		root = math.Float64frombits(uint64(top(magnitude*0x1p54)/3+696219795)<<32 | math.Float64bits(magnitude*0x1p54)&math.MaxUint32)
	}
	s := 19.0/35 + mul(root*root/magnitude, root)
	root = fromTop(top(root*(5.0/14+45.0/28/(s+99.0/70+-864.0/1225/s))) + 1)
	quotient := magnitude / (root * root)
	return math.Copysign(root+mul(root, (quotient-root)/(root+root+quotient)), x)
}

// Hypot returns the length of a vector. It is not sure of one whose squares would have to be scaled.
func Hypot(x, y float64) (length float64, sure bool) {
	long, short := max(math.Abs(x), math.Abs(y)), min(math.Abs(x), math.Abs(y))
	switch {
	case !isPositiveFinite(math.Abs(x)) || !isPositiveFinite(math.Abs(y)):
		return math.Hypot(x, y), true
	case top(long)-top(short) > 60<<20:
		return long + short, true
	case long > 0x1p500 || short < 0x1p-500:
		return 0, false
	}
	difference := long - short
	if difference > short {
		return math.Sqrt(mul(head(long), head(long)) + (mul(short, short) + mul(long-head(long), long+head(long)))), true
	}
	twice := long + long
	cross := mul(head(twice), short-head(short)) + mul(twice-head(twice), short)
	return math.Sqrt(mul(head(twice), head(short)) + (mul(difference, difference) + cross)), true
}
