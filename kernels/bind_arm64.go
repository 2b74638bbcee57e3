package kernels

// Gathers and spreads keep their twins: NEON has no instruction for either.
func init() {
	compareInt32.bindNEON(compareInt32NEON)
	compareInt32Scalar.bindNEON(compareInt32ScalarNEON)
	compareInt64.bindNEON(compareInt64NEON)
	compareInt64Scalar.bindNEON(compareInt64ScalarNEON)
	compareFloat64.bindNEON(compareFloat64NEON)
	compareFloat64Scalar.bindNEON(compareFloat64ScalarNEON)
	addInt32[NEON] = addInt32NEON
	subtractInt32[NEON] = subtractInt32NEON
	multiplyInt32[NEON] = multiplyInt32NEON
	addInt64[NEON] = addInt64NEON
	subtractInt64[NEON] = subtractInt64NEON
	multiplyInt64[NEON] = multiplyInt64NEON
	addFloat64[NEON] = addFloat64NEON
	subtractFloat64[NEON] = subtractFloat64NEON
	multiplyFloat64[NEON] = multiplyFloat64NEON
	divideFloat64[NEON] = divideFloat64NEON
	widenInt32[NEON] = widenInt32NEON
	magnitudeInt32[NEON] = magnitudeInt32NEON
	magnitudeInt64[NEON] = magnitudeInt64NEON
	maxUnsigned32[NEON] = maxUnsigned32NEON
	sumInt64[NEON] = sumInt64NEON
	sumInt64Masked[NEON] = sumInt64MaskedNEON
	boundsInt32[NEON] = boundsInt32NEON
	boundsInt64[NEON] = boundsInt64NEON
	selectIndexes[NEON] = selectIndexesNEON
	unpackBits[NEON] = unpackBitsNEON
	unpackRuns[NEON] = unpackRunsNEON
	snappyElements[NEON] = snappyElementsNEON
}

func (c *comparer[T, B]) bindNEON(kernel func(r relation, a []T, b B, flip uint64, out []uint64)) {
	for r := range relations {
		c[r][NEON] = func(a []T, b B, flip uint64, out []uint64) { kernel(r, a, b, flip, out) }
	}
}
