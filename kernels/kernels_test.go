package kernels

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The expected values are worked out here row by row. Every level must give them, the portable twin included.

func TestCompare(t *testing.T) {
	t.Run("Int32", checkCompare(int32s, cmp.Compare, CompareInt32, CompareInt32Scalar))
	t.Run("Int64", checkCompare(int64s, cmp.Compare, CompareInt64, CompareInt64Scalar))
	t.Run("Float64", checkCompare(float64s, sparkOrder, CompareFloat64, CompareFloat64Scalar))
}

func sparkOrder(x, y float64) int {
	if math.IsNaN(x) || math.IsNaN(y) {
		return int(bit(math.IsNaN(x))) - int(bit(math.IsNaN(y)))
	}
	return cmp.Compare(x, y)
}

func checkCompare[T number](values *rapid.Generator[T], order func(x, y T) int,
	columns func(Comparison, []T, []T, []uint64), scalar func(Comparison, []T, T, []uint64),
) func(*testing.T) {
	expected := func(op Comparison, a, b []T) []uint64 {
		want := make([]uint64, words(len(a)))
		for i := range a {
			o := order(a[i], b[i])
			want[i/64] |= bit([]bool{Eq: o == 0, Ne: o != 0, Lt: o < 0, Le: o <= 0, Gt: o > 0, Ge: o >= 0}[op]) << (i % 64)
		}
		return want
	}
	return func(t *testing.T) {
		atEachLevel(t, func(t *rapid.T) {
			n := drawRows(t)
			a, b, one := drawColumn(t, values, n), drawColumn(t, values, n), values.Draw(t, "scalar")
			for op := Eq; op <= Ge; op++ {
				got := dirty[uint64](t, words(n))
				columns(op, a, b, got)
				expectSame(t, got, expected(op, a, b))
				scalar(op, a, one, got)
				expectSame(t, got, expected(op, a, slices.Repeat([]T{one}, n)))
			}
		})
	}
}

func TestArithmetic(t *testing.T) {
	t.Run("Int32", checkArithmetic(int32s, AddInt32, SubtractInt32, MultiplyInt32))
	t.Run("Int64", checkArithmetic(int64s, AddInt64, SubtractInt64, MultiplyInt64))
	t.Run("Float64", checkArithmetic(float64s, AddFloat64, SubtractFloat64, MultiplyFloat64, DivideFloat64))
}

func checkArithmetic[T number](values *rapid.Generator[T], kernels ...func(a, b, out []T)) func(*testing.T) {
	operators := []func(x, y T) T{
		func(x, y T) T { return x + y }, func(x, y T) T { return x - y }, func(x, y T) T { return x * y }, func(x, y T) T { return x / y },
	}
	return func(t *testing.T) {
		atEachLevel(t, func(t *rapid.T) {
			n := drawRows(t)
			a, b := drawColumn(t, values, n), drawColumn(t, values, n)
			for k, kernel := range kernels {
				want := make([]T, n)
				for i := range want {
					want[i] = operators[k](a[i], b[i])
				}
				apart, overA, overB := dirty[T](t, n), fenced(t, a), fenced(t, b)
				kernel(a, b, apart)
				kernel(overA, b, overA)
				kernel(a, overB, overB)
				for _, got := range [][]T{apart, overA, overB} {
					expectSame(t, got, want)
				}
			}
		})
	}
}

func TestWiden(t *testing.T) {
	atEachLevel(t, func(t *rapid.T) {
		a := drawColumn(t, int32s, drawRows(t))
		got, want := dirty[int64](t, len(a)), []int64{}
		for _, x := range a {
			want = append(want, int64(x))
		}
		WidenInt32(a, got)
		expectSame(t, got, want)
	})
}

func TestSum(t *testing.T) {
	atEachLevel(t, func(t *rapid.T) {
		a := drawColumn(t, int64s, drawRows(t))
		mask := drawMask(t, len(a))
		var all, selected int64
		for i, x := range a {
			all += x
			selected += x * int64(mask[i/64]>>(i%64)&1)
		}
		expectSame(t, []int64{SumInt64(a, nil), SumInt64(a, mask)}, []int64{all, selected})
	})
}

// Random rows would set every bit at once, so one row stands out among small ones.
func TestMagnitudeAndMax(t *testing.T) {
	atEachLevel(t, func(t *rapid.T) {
		n := drawRows(t)
		narrow, wide := fenced(t, make([]int32, n)), fenced(t, slices.Repeat([]int64{-1}, n))
		x, y := int32s.Draw(t, "x"), int64s.Draw(t, "y")
		want := []uint64{uint64(max(x, ^x)), uint64(max(y, ^y)), uint64(uint32(x))}
		for row := range n {
			narrow[row], wide[row] = x, y
			expectSame(t, []uint64{uint64(MagnitudeInt32(narrow)), MagnitudeInt64(wide), uint64(MaxUnsigned32(narrow))}, want)
			narrow[row], wide[row] = 0, -1
		}
		narrow, wide = drawColumn(t, rapid.Int32Range(-1000, 1000), n), drawColumn(t, rapid.Int64Range(-1000, 1000), n)
		all := func() []uint64 {
			return []uint64{uint64(MagnitudeInt32(narrow)), MagnitudeInt64(wide), uint64(MaxUnsigned32(narrow))}
		}
		expectSame(t, all(), portably(all))
	})
}

func TestSelectIndexes(t *testing.T) {
	atEachLevel(t, func(t *rapid.T) {
		n := drawRows(t)
		mask, got, want := drawMask(t, n), dirty[int32](t, n), []int32{}
		for row := range n {
			if mask[row/64]>>(row%64)&1 != 0 {
				want = append(want, int32(row))
			}
		}
		expectSame(t, got[:SelectIndexes(mask, got)], want)
	})
}

func TestGather(t *testing.T) {
	t.Run("32", checkGather(Gather32))
	t.Run("64", checkGather(Gather64))
}

func checkGather[T int32 | int64](kernel func([]T, []int32, []T)) func(*testing.T) {
	return func(t *testing.T) {
		atEachLevel(t, func(t *rapid.T) {
			// The assembly changes its method at powers of two.
			size := 1<<rapid.IntRange(1, 8).Draw(t, "power") + rapid.IntRange(-1, 1).Draw(t, "excess")
			values, indexes := dirty[T](t, size), dirty[int32](t, drawRows(t))
			for i := range values {
				values[i] = T(int64(i+1) * -0x123456789abcd)
			}
			stride, got, want := rapid.IntRange(1, 7).Draw(t, "stride"), dirty[T](t, len(indexes)), []T{}
			for i := range indexes {
				indexes[i] = int32(size - 1 - i*stride%size)
				want = append(want, values[indexes[i]])
			}
			kernel(values, indexes, got)
			expectSame(t, got, want)
		})
	}
}

func TestGatherBits(t *testing.T) {
	atEachLevel(t, func(t *rapid.T) {
		values, indexes := drawMask(t, 200), drawColumn(t, rapid.Int32Range(0, 199), drawRows(t))
		got, want := dirty[uint64](t, words(len(indexes))), make([]uint64, words(len(indexes)))
		for i, index := range indexes {
			want[i/64] |= values[index/64] >> (index % 64) & 1 << (i % 64)
		}
		GatherBits(values, indexes, got)
		expectSame(t, got, want)
	})
}

func TestSpread(t *testing.T) {
	t.Run("32", checkSpread(Spread32, int32s))
	t.Run("64", checkSpread(Spread64, int64s))
}

func checkSpread[T int32 | int64](kernel func([]T, []uint64, int), numbers *rapid.Generator[T]) func(*testing.T) {
	return func(t *testing.T) {
		atEachLevel(t, func(t *rapid.T) {
			values := drawColumn(t, numbers, drawRows(t))
			mask, want, count := drawMask(t, len(values)), make([]T, len(values)), 0
			for row := range want {
				if mask[row/64]>>(row%64)&1 != 0 {
					want[row] = values[count]
					count++
				}
			}
			kernel(values, mask, count)
			expectSame(t, values, want)
		})
	}
}

func TestBounds(t *testing.T) {
	t.Run("32", checkBounds(BoundsInt32, math.MaxInt32))
	t.Run("64", checkBounds(BoundsInt64, math.MaxInt64))
}

// Each row in turn stands out from the others, so that none can be missed or taken by mistake.
func checkBounds[T int32 | int64](kernel func([]T, []uint64) (T, T), largest T) func(*testing.T) {
	return func(t *testing.T) {
		atEachLevel(t, func(t *rapid.T) {
			a := dirty[T](t, drawRows(t))
			odd := rapid.SampledFrom([]T{^largest, -1, largest}).Draw(t, "odd")
			for _, mask := range [][]uint64{drawMask(t, len(a)), nil} {
				for row := range a {
					usual := a[row]
					a[row] = odd
					least, most := kernel(a, mask)
					wantLeast, wantMost := largest, ^largest
					for i, x := range a {
						if mask == nil || mask[i/64]>>(i%64)&1 != 0 {
							wantLeast, wantMost = min(wantLeast, x), max(wantMost, x)
						}
					}
					expectSame(t, []T{least, most}, []T{wantLeast, wantMost})
					a[row] = usual
				}
			}
		})
		long := make([]T, 10000)
		long[5000], long[9999] = -3, 4
		if least, most := kernel(long, nil); least != -3 || most != 4 {
			t.Errorf("a long column spans %d to %d", least, most)
		}
	}
}

func TestShortSlicesPanic(t *testing.T) {
	a, short, codes, word := make([]int64, 128), make([]int64, 127, 128), make([]int32, 128), make([]uint64, 1, 2)
	for name, call := range map[string]func(){
		"operand": func() { AddInt64(a, short, a) },
		"output":  func() { AddInt64(a, a, short) },
		"compare": func() { CompareInt64(Eq, a, short, make([]uint64, 2)) },
		"bitmap":  func() { CompareInt64Scalar(Eq, a, 0, word) },
		"mask":    func() { SumInt64(a, word) },
		"widen":   func() { WidenInt32(codes, short) },
		"gather":  func() { Gather64(a, codes, short) },
		"select":  func() { SelectIndexes([]uint64{math.MaxUint64, math.MaxUint64}, codes[:127]) },
		"unpack":  func() { UnpackBits(make([]byte, 127, 256), 8, codes) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestSetLevel(t *testing.T) {
	defer func(level Level) { current = level }(current)
	for _, level := range Levels() {
		if err := SetLevel(level.String()); err != nil || CurrentLevel() != level {
			t.Errorf("SetLevel(%s) gave %s, %v", level, CurrentLevel(), err)
		}
	}
	current = Portable
	if err := SetLevel("sse2"); err == nil || !strings.Contains(err.Error(), "avx2") || CurrentLevel() != Portable {
		t.Errorf("an unknown name gave %s, %v", CurrentLevel(), err)
	}
	for level, name := range levelNames {
		if slices.Contains(Levels(), Level(level)) {
			continue
		}
		if err := SetLevel(name); err == nil || !strings.HasSuffix(err.Error(), best().String()) || CurrentLevel() != Portable {
			t.Errorf("%s, which this processor lacks, gave %s, %v", name, CurrentLevel(), err)
		}
	}
	if err := SetLevel("auto"); err != nil || CurrentLevel() != Levels()[len(Levels())-1] {
		t.Errorf("auto gave %s, %v", CurrentLevel(), err)
	}
}
