package kernels

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestOffsets(t *testing.T) {
	t.Run("Int32", checkOffsets(int32s, OffsetsInt32, math.MaxUint32))
	t.Run("Int64", checkOffsets(int64s, OffsetsInt64, math.MaxUint64))
}

func checkOffsets[T int32 | int64](values *rapid.Generator[T], kernel func([]T, T, uint32, []uint32), width uint64) func(*testing.T) {
	return func(t *testing.T) {
		atEachLevel(t, func(t *rapid.T) {
			least, limit := values.Draw(t, "least"), uint32(int32s.Draw(t, "limit"))
			a := drawColumn(t, rapid.Map(values, func(x T) T { return least + x }), drawRows(t))
			got := fenced(t, slices.Repeat([]uint32{7}, len(a)))
			kernel(a, least, limit, got)
			for row, x := range a {
				if want := min(uint64(x-least)&width, uint64(limit)); uint64(got[row]) != want {
					t.Fatalf("row %d: got %d, want %d", row, got[row], want)
				}
			}
		})
	}
}

func TestNarrowAndAddBase(t *testing.T) {
	t.Run("8", checkNarrow(NarrowTo8))
	t.Run("16", checkNarrow(NarrowTo16))
	t.Run("32", checkNarrow(func(values, out []uint32) { copy(out, values) }))
}

func checkNarrow[T uint8 | uint16 | uint32](kernel func([]uint32, []T)) func(*testing.T) {
	return func(t *testing.T) {
		atEachLevel(t, func(t *rapid.T) {
			a := drawColumn(t, rapid.Map(int32s, func(x int32) uint32 { return uint32(T(x)) }), drawRows(t))
			narrowed, got32, got64 := fenced(t, make([]T, len(a))), dirty[int32](t, len(a)), dirty[int64](t, len(a))
			least32, least64 := int32s.Draw(t, "least"), int64s.Draw(t, "least")
			kernel(a, narrowed)
			AddBase(narrowed, least32, got32)
			AddBase(narrowed, least64, got64)
			for row, x := range a {
				if uint32(narrowed[row]) != x || got32[row] != least32+int32(x) || got64[row] != least64+int64(x) {
					t.Fatalf("row %d of %d: got %d, %d and %d", row, x, narrowed[row], got32[row], got64[row])
				}
			}
		})
	}
}

func TestOverwrite(t *testing.T) {
	t.Run("Int32", checkOverwrite(int32s, OverwriteInt32))
	t.Run("Int64", checkOverwrite(int64s, OverwriteInt64))
}

func checkOverwrite[T int32 | int64](values *rapid.Generator[T], kernel func([]T, []uint64, []T)) func(*testing.T) {
	return func(t *testing.T) {
		atEachLevel(t, func(t *rapid.T) {
			n := drawRows(t)
			a, mask, got := drawColumn(t, values, n), drawMask(t, n), drawColumn(t, values, n)
			want := slices.Clone(got)
			for row := range n {
				if mask[row/64]>>(row%64)&1 != 0 {
					want[row] = a[row]
				}
			}
			kernel(a, mask, got)
			expectSame(t, got, want)
		})
	}
}

func TestGatherLowBits(t *testing.T) {
	atEachLevel(t, func(t *rapid.T) {
		values := drawMask(t, 64*5)
		indexes := drawColumn(t, rapid.Int32Range(0, 32*5-1), drawRows(t))
		got, want := dirty[uint64](t, words(len(indexes))), make([]uint64, words(len(indexes)))
		for row, index := range indexes {
			want[row/64] |= values[index/32] >> (index % 32) & 1 << (row % 64)
		}
		GatherLowBits(values, indexes, got)
		expectSame(t, got, want)
	})
}

func TestMurmur(t *testing.T) {
	atEachLevel(t, func(t *rapid.T) {
		n := drawRows(t)
		narrow, wide, seeds := drawColumn(t, int32s, n), drawColumn(t, int64s, n), drawColumn(t, int32s, n)
		both := func() []int32 {
			hashes := fenced(t, seeds)
			MurmurInt32(narrow, hashes)
			MurmurInt64(wide, hashes)
			return hashes
		}
		expectSame(t, both(), portably(both))
		// These are Spark's hash(1) and hash(1L).
		ints, longs := slices.Repeat([]int32{42}, n), slices.Repeat([]int32{42}, n)
		MurmurInt32(slices.Repeat([]int32{1}, n), ints)
		MurmurInt64(slices.Repeat([]int64{1}, n), longs)
		expectSame(t, ints, slices.Repeat([]int32{-559580957}, n))
		expectSame(t, longs, slices.Repeat([]int32{-1712319331}, n))
	})
}
