package kernels

import (
	"reflect"
	"slices"
	"testing"
)

// Without this, the other tests could pass by comparing each twin with itself.
func TestNEONRuns(t *testing.T) {
	if want := []Level{Portable, NEON}; !slices.Equal(Levels(), want) || CurrentLevel() != NEON {
		t.Fatalf("the levels are %v, and %v is in use", Levels(), CurrentLevel())
	}
	kernels := []any{
		addInt32, subtractInt32, multiplyInt32, addInt64, subtractInt64, multiplyInt64,
		addFloat64, subtractFloat64, multiplyFloat64, divideFloat64, widenInt32,
		magnitudeInt32, magnitudeInt64, maxUnsigned32, sumInt64, sumInt64Masked, boundsInt32, boundsInt64,
		selectIndexes, unpackBits, unpackRuns, snappyElements,
	}
	for r := range relations {
		kernels = append(kernels, compareInt32[r], compareInt32Scalar[r], compareInt64[r], compareInt64Scalar[r],
			compareFloat64[r], compareFloat64Scalar[r])
	}
	for i, kernel := range kernels {
		levels := reflect.ValueOf(kernel)
		if levels.Index(int(NEON)).Pointer() == levels.Index(int(Portable)).Pointer() {
			t.Errorf("kernel %d, a %T, has no NEON code", i, kernel)
		}
	}
}
