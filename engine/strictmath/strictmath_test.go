package strictmath_test

import (
	"math"
	"testing"

	"bellows.dev/bellows/engine/strictmath"
)

// The SQL tests compare every bit with the JVM's. This finds a wrong branch without one.
func TestResultsAreCloseToGos(t *testing.T) {
	power := func(x float64) float64 { result, _ := strictmath.Pow(x, -3); return result }
	for name, pair := range map[string][2]func(float64) float64{
		"exp": {strictmath.Exp, math.Exp}, "expm1": {strictmath.Expm1, math.Expm1}, "log": {strictmath.Log, math.Log},
		"log10": {strictmath.Log10, func(x float64) float64 { return math.Log(x) / math.Ln10 }}, "log1p": {strictmath.Log1p, math.Log1p},
		"sinh": {strictmath.Sinh, math.Sinh}, "cosh": {strictmath.Cosh, math.Cosh}, "tanh": {strictmath.Tanh, math.Tanh},
		"asin": {strictmath.Asin, math.Asin}, "acos": {strictmath.Acos, math.Acos}, "atan": {strictmath.Atan, math.Atan},
		"cbrt": {strictmath.Cbrt, math.Cbrt}, "pow": {power, func(x float64) float64 { return 1 / (x * x * x) }},
	} {
		for x := 1e-20; math.Abs(x) < 700; x *= -1.01 {
			if got, want := pair[0](x), pair[1](x); math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-13*math.Abs(want) {
				t.Fatalf("%s(%v) = %v, want about %v", name, x, got, want)
			}
		}
	}
}
