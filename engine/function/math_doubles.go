package function

import (
	"math"

	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/strictmath"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// Functions of a double, with Java's results bit for bit.
	for name, compute := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": strictmath.Cbrt, "rint": math.RoundToEven, "sign": signOfDouble,
		"exp": strictmath.Exp, "expm1": strictmath.Expm1,
		"asin": strictmath.Asin, "acos": strictmath.Acos, "atan": strictmath.Atan,
		"sinh": strictmath.Sinh, "cosh": strictmath.Cosh, "tanh": strictmath.Tanh,
		"asinh": sparkAsinh, "acosh": sparkAcosh,
		"atanh":   func(x float64) float64 { return 0.5 * (strictmath.Log1p(x) - strictmath.Log1p(-x)) },
		"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
		"radians": func(x float64) float64 { return x * (math.Pi / 180) },
	} {
		definitions[name] = signature(mapDoubles(compute), vector.Float64, vector.Float64)
	}
	// NULL where there is no logarithm.
	definitions["ln"] = logarithm(0, strictmath.Log)
	definitions["log2"] = logarithm(0, func(x float64) float64 { return strictmath.Log(x) / math.Ln2 })
	definitions["log10"] = logarithm(0, strictmath.Log10)
	definitions["log1p"] = logarithm(-1, strictmath.Log1p)
	// Functions of two doubles. The base of log comes first.
	definitions["log"] = ofTwoDoubles(func(base, x float64) (float64, numeral.Verdict) {
		if base <= 0 || x <= 0 {
			return 0, nullVerdict
		}
		return strictmath.Log(x) / strictmath.Log(base), numeral.Valid
	})
	definitions["pow"] = ofTwoDoubles(func(x, y float64) (float64, numeral.Verdict) {
		power, sure := strictmath.Pow(x, y)
		return power, sureIf(sure)
	})
	definitions["hypot"] = ofTwoDoubles(func(x, y float64) (float64, numeral.Verdict) {
		length, sure := strictmath.Hypot(x, y)
		return length, sureIf(sure)
	})
	definitions["atan2"] = ofTwoDoubles(func(y, x float64) (float64, numeral.Verdict) {
		return strictmath.Atan2(normalize(y), normalize(x)), numeral.Valid
	})
}

func logarithm(asymptote float64, compute func(float64) float64) definition {
	return signature(func(c *call) *vector.Vector {
		return c.computeDoubles(func(row int) (float64, numeral.Verdict) {
			if c.args[0].Float64[row] <= asymptote {
				return 0, nullVerdict
			}
			return compute(c.args[0].Float64[row]), numeral.Valid
		})
	}, vector.Float64, vector.Float64)
}

func ofTwoDoubles(compute func(x, y float64) (float64, numeral.Verdict)) definition {
	return signature(func(c *call) *vector.Vector {
		x, y := c.args[0].Float64, c.args[1].Float64
		return c.computeDoubles(func(row int) (float64, numeral.Verdict) { return compute(x[row], y[row]) })
	}, vector.Float64, vector.Float64, vector.Float64)
}

func signOfDouble(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// From here on, a square overflows.
var largestRoot = math.Sqrt(math.MaxFloat64)

// Spark has formulas of its own for these two. The conversions keep the compiler from fusing operations.
func sparkAsinh(x float64) float64 {
	if math.Abs(x) >= largestRoot {
		return math.Copysign(strictmath.Log(math.Abs(x))+math.Ln2, x)
	}
	return strictmath.Log(x + math.Sqrt(float64(x*x)+1))
}

func sparkAcosh(x float64) float64 {
	switch {
	case x >= largestRoot:
		return strictmath.Log(x) + math.Ln2
	case x < 1:
		return numeral.NaN()
	}
	return strictmath.Log(x + math.Sqrt(float64(x*x)-1))
}
