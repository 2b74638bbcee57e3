package strictmath

import "math"

const largestExponent = 0x1.62e42fefa39efp9

// reduce writes x as k*ln 2 + (high - low), where the last is at most about half of ln 2.
func reduce(x float64) (k int, high, low float64) {
	switch {
	case top(x) <= 0x3fd62e42:
		return 0, x, 0
	case top(x) < 0x3ff0a2b2:
		k = int(math.Copysign(1, x))
	default:
		k = int(mul(x, math.Log2E) + math.Copysign(0.5, x))
	}
	return k, x - mul(float64(k), ln2Head), mul(float64(k), ln2Tail)
}

// expCorrection returns the c for which e^r is 1 + 2r/(2-c).
func expCorrection(r float64) float64 {
	square := r * r
	return r - mul(square, series(square,
		0x1.555555555553ep-3, -0x1.6c16c16bebd93p-9, 0x1.1566aaf25de2cp-14, -0x1.bbd41c5d26bf1p-20, 0x1.6376972bea4d0p-25))
}

// Exp returns e^x.
func Exp(x float64) float64 {
	switch {
	case x > largestExponent:
		return math.Inf(1)
	case x < -0x1.74910d52d3051p9:
		return 0
	case math.IsNaN(x) || math.Abs(x) < 0x1p-28:
		return 1 + x
	}
	k, high, low := reduce(x)
	c := expCorrection(high - low)
	return math.Ldexp(1-(low-(high-low)*c/(2-c)-high), k)
}

// Expm1 returns e^x - 1.
func Expm1(x float64) float64 {
	switch {
	case x > largestExponent:
		return math.Inf(1)
	case math.IsNaN(x) || math.Abs(x) < 0x1p-54:
		return x
	case x < 0 && top(x) >= 0x4043687a:
		return -1
	}
	k, high, low := reduce(x)
	r := high - low
	lost, halfSquare := high-r-low, mul(r, 0.5*r)
	ratio := series(halfSquare,
		1, -0x1.11111111110f4p-5, 0x1.a01a019fe5585p-10, -0x1.4ce199eaadbb7p-14, 0x1.0cfca86e65239p-18, -0x1.afdb76e09c32dp-23)
	t := 3 - mul(ratio, 0.5*r)
	e := mul(halfSquare, (ratio-t)/(6-mul(r, t)))
	// e^r - 1 is r - e.
	e = mul(r, e-lost) - lost - halfSquare
	switch {
	case k == 0:
		return r - e
	case k == -1:
		return mul(0.5, r-e) - 0.5
	case k == 1 && r < -0.25:
		return -2 * (e - (r + 0.5))
	case k == 1:
		return 1 + mul(2, r-e)
	case k < 0 || k > 56:
		return math.Ldexp(1-(e-r), k) - 1
	case k < 20:
		return math.Ldexp(1-math.Ldexp(1, -k)-(e-r), k)
	}
	return math.Ldexp(r-(e+math.Ldexp(1, -k))+1, k)
}

// halfExp returns e^x/2 for a large x, even where e^x itself overflows.
func halfExp(x float64) float64 {
	if top(x) < 0x40862e42 {
		return 0.5 * Exp(x)
	}
	root := Exp(0.5 * x)
	return 0.5 * root * root
}

// From here on, e^-x is too small to matter beside e^x.
const hyperbolicLimit = 22

// Sinh returns the hyperbolic sine.
func Sinh(x float64) float64 {
	magnitude := math.Abs(x)
	switch {
	case magnitude < 0x1p-28:
		return x
	case magnitude >= hyperbolicLimit:
		return math.Copysign(halfExp(magnitude), x)
	}
	t := Expm1(magnitude)
	if magnitude < 1 {
		return math.Copysign(0.5*(mul(2, t)-t*t/(t+1)), x)
	}
	return math.Copysign(0.5*(t+t/(t+1)), x)
}

// Cosh returns the hyperbolic cosine.
func Cosh(x float64) float64 {
	switch x = math.Abs(x); {
	case top(x) < 0x3fd62e43:
		t := Expm1(x)
		return 1 + t*t/(2*(1+t))
	case x < hyperbolicLimit:
		t := Exp(x)
		return mul(0.5, t) + 0.5/t
	}
	return halfExp(x)
}

// Tanh returns the hyperbolic tangent.
func Tanh(x float64) float64 {
	switch magnitude := math.Abs(x); {
	case magnitude < 0x1p-55:
		return x
	case magnitude >= hyperbolicLimit:
		return math.Copysign(1, x)
	case magnitude >= 1:
		return math.Copysign(1-2/(Expm1(2*magnitude)+2), x)
	default:
		t := Expm1(-2 * magnitude)
		return math.Copysign(t/(t+2), x)
	}
}
