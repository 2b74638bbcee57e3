package strictmath

import "math"

// halfPiTail is what a double misses of pi/2.
const halfPiTail = 0x1.1a62633145c07p-54

// arcsineExcess returns asin(x)/x - 1, given the square of an x of at most a half.
func arcsineExcess(square float64) float64 {
	return square * series(square, 0x1.5555555555555p-3, -0x1.4d61203eb6f7dp-2, 0x1.9c1550e884455p-3,
		-0x1.48228b5688f3bp-5, 0x1.9efe07501b288p-11, 0x1.23de10dfdf709p-15) /
		series(square, 1, -0x1.33a271c8a2d4bp1, 0x1.02ae59c598ac8p1, -0x1.6066c1b8d0159p-1, 0x1.3b8c5b12e9282p-4)
}

// halfAngle returns the sine of half of acos(|x|), what its head misses of the exact sine, and its arcsineExcess.
func halfAngle(x float64) (sine, tail, excess float64) {
	square := mul(1-math.Abs(x), 0.5)
	sine = math.Sqrt(square)
	return sine, (square - mul(head(sine), head(sine))) / (sine + head(sine)), arcsineExcess(square)
}

// Asin returns the arcsine.
func Asin(x float64) float64 {
	switch {
	case math.Abs(x) < 0x1p-27:
		return x
	case math.Abs(x) < 0.5:
		return x + mul(x, arcsineExcess(x*x))
	}
	sine, tail, excess := halfAngle(x)
	if top(x) >= 0x3fef3333 {
		return math.Copysign(math.Pi/2-(mul(2, sine+mul(sine, excess))-halfPiTail), x)
	}
	return math.Copysign(math.Pi/4-(mul(2*sine, excess)-(halfPiTail-mul(2, tail))-(math.Pi/4-mul(2, head(sine)))), x)
}

// Acos returns the arccosine.
func Acos(x float64) float64 {
	switch {
	case x == 1:
		return 0
	case math.Abs(x) < 0.5:
		return math.Pi/2 - (x - (halfPiTail - mul(x, arcsineExcess(x*x))))
	}
	sine, tail, excess := halfAngle(x)
	if x < 0 {
		return math.Pi - mul(2, sine+(mul(excess, sine)-halfPiTail))
	}
	return 2 * (head(sine) + (mul(excess, sine) + tail))
}

// Atan returns the arctangent.
func Atan(x float64) float64 {
	// The result is a known angle, as a double and its tail, plus the arctangent of a small t.
	var known, tail, t float64
	switch m := math.Abs(x); {
	case m < 0x1p-29:
		return x
	case m < 7.0/16:
		t = m
	case m < 11.0/16:
		known, tail, t = 0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56, (mul(2, m)-1)/(2+m)
	case m < 19.0/16:
		known, tail, t = math.Pi/4, halfPiTail/2, (m-1)/(m+1)
	case m < 39.0/16:
		known, tail, t = 0x1.f730bd281f69bp-1, 0x1.007887af0cbbdp-56, (m-1.5)/(1+mul(1.5, m))
	default:
		known, tail, t = math.Pi/2, halfPiTail, -1/m
	}
	square := t * t
	fourth := square * square
	odd := mul(square, series(fourth, 0x1.555555555550dp-2, 0x1.24924920083ffp-3, 0x1.745cdc54c206ep-4,
		0x1.10d66a0d03d51p-4, 0x1.97b4b24760debp-5, 0x1.0ad3ae322da11p-6))
	even := mul(fourth, series(fourth, -0x1.999999998ebc4p-3, -0x1.c71c6fe231671p-4, -0x1.3b0f2af749a6dp-4,
		-0x1.dde2d52defd9ap-5, -0x1.2b4442c6a6c2fp-5))
	return math.Copysign(known-(mul(t, odd+even)-tail-t), x)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if !isPositiveFinite(math.Abs(x)) || !isPositiveFinite(math.Abs(y)) {
		return math.Atan2(y, x)
	}
	angle := Atan(math.Abs(y / x))
	if x < 0 {
		angle = math.Pi - (angle - 2*halfPiTail)
	}
	return math.Copysign(angle, y)
}
