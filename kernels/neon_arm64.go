package kernels

//go:noescape
func compareInt32NEON(r relation, a, b []int32, flip uint64, out []uint64)

//go:noescape
func compareInt32ScalarNEON(r relation, a []int32, b int32, flip uint64, out []uint64)

//go:noescape
func compareInt64NEON(r relation, a, b []int64, flip uint64, out []uint64)

//go:noescape
func compareInt64ScalarNEON(r relation, a []int64, b int64, flip uint64, out []uint64)

//go:noescape
func compareFloat64NEON(r relation, a, b []float64, flip uint64, out []uint64)

//go:noescape
func compareFloat64ScalarNEON(r relation, a []float64, b float64, flip uint64, out []uint64)

//go:noescape
func addInt32NEON(a, b, out []int32)

//go:noescape
func subtractInt32NEON(a, b, out []int32)

//go:noescape
func multiplyInt32NEON(a, b, out []int32)

//go:noescape
func addInt64NEON(a, b, out []int64)

//go:noescape
func subtractInt64NEON(a, b, out []int64)

//go:noescape
func multiplyInt64NEON(a, b, out []int64)

//go:noescape
func addFloat64NEON(a, b, out []float64)

//go:noescape
func subtractFloat64NEON(a, b, out []float64)

//go:noescape
func multiplyFloat64NEON(a, b, out []float64)

//go:noescape
func divideFloat64NEON(a, b, out []float64)

//go:noescape
func widenInt32NEON(a []int32, out []int64)

//go:noescape
func magnitudeInt32NEON(a []int32) int32

//go:noescape
func magnitudeInt64NEON(a []int64) int64

//go:noescape
func maxUnsigned32NEON(a []int32) int32

//go:noescape
func sumInt64NEON(a []int64) int64

//go:noescape
func sumInt64MaskedNEON(a []int64, mask []uint64) int64

//go:noescape
func boundsInt32NEON(a []int32, mask []uint64, least, most int32) (low, high int32)

//go:noescape
func boundsInt64NEON(a []int64, mask []uint64, least, most int64) (low, high int64)

//go:noescape
func selectIndexesNEON(mask []uint64, out []int32) int

//go:noescape
func unpackBitsNEON(packed []byte, width int, out []int32)

//go:noescape
func unpackRunsNEON(data []byte, width int, out []int32) (read, written int)

//go:noescape
func snappyElementsNEON(block, out []byte, written, read int) (newWritten, newRead int)
