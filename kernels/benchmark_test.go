package kernels

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/klauspost/compress/snappy"
)

// benchmarkRows is the engine's default batch size.
const benchmarkRows = 4096

func benchmark(b *testing.B, kernel func()) { benchmarkOver(b, benchmarkRows, kernel) }

func benchmarkOver(b *testing.B, rows int, kernel func()) {
	defer func(level Level) { current = level }(current)
	for _, current = range Levels() {
		b.Run(current.String(), func(b *testing.B) {
			for b.Loop() {
				kernel()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(rows), "ns/row")
		})
	}
}

var random = rand.New(rand.NewPCG(1, 2))

// column returns values below a limit. Its size makes Go align it to a page, as the engine's buffers are.
func column[T number](limit int) []T {
	values := make([]T, benchmarkRows)
	for i := range values {
		values[i] = T(random.IntN(limit))
	}
	return values
}

var (
	a32, b32, out32 = column[int32](1000), column[int32](1000), column[int32](1)
	a64, b64, out64 = column[int64](1000), column[int64](1000), column[int64](1)
	aF, bF, outF    = column[float64](1000), column[float64](1000), column[float64](1)
	codes50         = column[int32](50)
	bitmap          = make([]uint64, benchmarkRows/64)
	halfMask        = func() []uint64 {
		mask := make([]uint64, benchmarkRows/64)
		CompareInt32(Lt, a32, b32, mask)
		return mask
	}()
	packedBytes = unsafe.Slice((*byte)(unsafe.Pointer(&a64[0])), 8*benchmarkRows)
)

func BenchmarkCompareInt32(b *testing.B) { benchmark(b, func() { CompareInt32(Lt, a32, b32, bitmap) }) }
func BenchmarkCompareInt32Scalar(b *testing.B) {
	benchmark(b, func() { CompareInt32Scalar(Lt, a32, 500, bitmap) })
}
func BenchmarkCompareInt64(b *testing.B) { benchmark(b, func() { CompareInt64(Lt, a64, b64, bitmap) }) }
func BenchmarkCompareInt64Scalar(b *testing.B) {
	benchmark(b, func() { CompareInt64Scalar(Lt, a64, 500, bitmap) })
}
func BenchmarkCompareFloat64(b *testing.B) {
	benchmark(b, func() { CompareFloat64(Lt, aF, bF, bitmap) })
}
func BenchmarkCompareFloat64Scalar(b *testing.B) {
	benchmark(b, func() { CompareFloat64Scalar(Lt, aF, 500, bitmap) })
}
func BenchmarkSelectIndexes(b *testing.B) { benchmark(b, func() { SelectIndexes(halfMask, out32) }) }
func BenchmarkGather32(b *testing.B)      { benchmark(b, func() { Gather32(a32, b32, out32) }) }
func BenchmarkGather64(b *testing.B)      { benchmark(b, func() { Gather64(a64, b32, out64) }) }
func BenchmarkGather64From50Values(b *testing.B) {
	benchmark(b, func() { Gather64(a64[:50], codes50, out64) })
}
func BenchmarkAddInt32(b *testing.B)        { benchmark(b, func() { AddInt32(a32, b32, out32) }) }
func BenchmarkSubtractInt32(b *testing.B)   { benchmark(b, func() { SubtractInt32(a32, b32, out32) }) }
func BenchmarkMultiplyInt32(b *testing.B)   { benchmark(b, func() { MultiplyInt32(a32, b32, out32) }) }
func BenchmarkAddInt64(b *testing.B)        { benchmark(b, func() { AddInt64(a64, b64, out64) }) }
func BenchmarkSubtractInt64(b *testing.B)   { benchmark(b, func() { SubtractInt64(a64, b64, out64) }) }
func BenchmarkMultiplyInt64(b *testing.B)   { benchmark(b, func() { MultiplyInt64(a64, b64, out64) }) }
func BenchmarkAddFloat64(b *testing.B)      { benchmark(b, func() { AddFloat64(aF, bF, outF) }) }
func BenchmarkSubtractFloat64(b *testing.B) { benchmark(b, func() { SubtractFloat64(aF, bF, outF) }) }
func BenchmarkMultiplyFloat64(b *testing.B) { benchmark(b, func() { MultiplyFloat64(aF, bF, outF) }) }
func BenchmarkDivideFloat64(b *testing.B)   { benchmark(b, func() { DivideFloat64(aF, bF, outF) }) }
func BenchmarkWidenInt32(b *testing.B)      { benchmark(b, func() { WidenInt32(a32, out64) }) }
func BenchmarkMagnitudeInt32(b *testing.B)  { benchmark(b, func() { MagnitudeInt32(a32) }) }
func BenchmarkMagnitudeInt64(b *testing.B)  { benchmark(b, func() { MagnitudeInt64(a64) }) }
func BenchmarkMaxUnsigned32(b *testing.B)   { benchmark(b, func() { MaxUnsigned32(a32) }) }
func BenchmarkSumInt64(b *testing.B)        { benchmark(b, func() { SumInt64(a64, nil) }) }
func BenchmarkSumInt64Masked(b *testing.B)  { benchmark(b, func() { SumInt64(a64, halfMask) }) }
func BenchmarkBoundsInt32(b *testing.B)     { benchmark(b, func() { BoundsInt32(a32, halfMask) }) }
func BenchmarkBoundsInt64(b *testing.B)     { benchmark(b, func() { BoundsInt64(a64, halfMask) }) }

// halfCount is the number of rows in halfMask.
var halfCount = SelectIndexes(halfMask, make([]int32, benchmarkRows))

func BenchmarkSpread32(b *testing.B)   { benchmark(b, func() { Spread32(out32, halfMask, halfCount) }) }
func BenchmarkSpread64(b *testing.B)   { benchmark(b, func() { Spread64(out64, halfMask, halfCount) }) }
func BenchmarkUnpackBits(b *testing.B) { benchmark(b, func() { UnpackBits(packedBytes, 12, out32) }) }

func BenchmarkUnpackRuns(b *testing.B) {
	data, values := randomRuns(random, 2, benchmarkRows, 60)
	data, out := append(data, make([]byte, unpackSlack)...), make([]int32, len(values)+runSlack)
	benchmarkOver(b, len(values), func() { UnpackRuns(data, 2, out) })
}

// The page of prices is long, so that the processor cannot learn its branches.
func BenchmarkDecodeSnappy(b *testing.B) {
	const rows = 1 << 17
	var page []byte
	for range rows {
		page = binary.LittleEndian.AppendUint64(page, random.Uint64N(10_000_000))
	}
	block := snappy.Encode(nil, page)
	benchmarkOver(b, rows, func() { DecodeSnappy(block, page) })
}

var offsetsOut = make([]uint32, benchmarkRows)

func BenchmarkMurmurInt64(b *testing.B) { benchmark(b, func() { MurmurInt64(a64, out32) }) }
func BenchmarkGatherBits(b *testing.B)  { benchmark(b, func() { GatherBits(halfMask, a32, bitmap) }) }
func BenchmarkOverwriteInt64(b *testing.B) {
	benchmark(b, func() { OverwriteInt64(a64, halfMask, out64) })
}
func BenchmarkOffsetsInt64(b *testing.B) {
	benchmark(b, func() { OffsetsInt64(a64, 100, 500, offsetsOut) })
}
func BenchmarkAddBase(b *testing.B) {
	benchmark(b, func() { AddBase(packedBytes[:benchmarkRows], 7, out64) })
}
