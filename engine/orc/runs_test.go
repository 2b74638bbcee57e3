package orc

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"bellows.dev/bellows/engine/memory"
)

func openStream(t *testing.T, s *stream, data []byte) {
	account := testPool.NewAccount()
	t.Cleanup(account.Close)
	s.open(&source{account: account, file: bytes.NewReader(data), size: int64(len(data))}, extent{0, int64(len(data))}, 0)
}

// The runs are the examples in ORC's specification.
func TestIntegerRuns(t *testing.T) {
	for name, c := range map[string]struct {
		version2 bool
		encoded  []byte
		want     []int64
	}{
		"repeat":       {false, []byte{0x61, 0x00, 0x07}, slices.Repeat([]int64{7}, 100)},
		"literals":     {false, []byte{0xfb, 0x02, 0x03, 0x06, 0x07, 0x0b}, []int64{2, 3, 6, 7, 11}},
		"short repeat": {true, []byte{0x0a, 0x27, 0x10}, slices.Repeat([]int64{10000}, 5)},
		"direct":       {true, []byte{0x5e, 0x03, 0x5c, 0xa1, 0xab, 0x1e, 0xde, 0xad, 0xbe, 0xef}, []int64{23713, 43806, 57005, 48879}},
		"delta":        {true, []byte{0xc6, 0x09, 0x02, 0x02, 0x22, 0x42, 0x42, 0x46}, []int64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29}},
		"patched": {
			true,
			[]byte{
				0x8e, 0x13, 0x2b, 0x21, 0x07, 0xd0, 0x1e, 0x00, 0x14, 0x70, 0x28, 0x32, 0x3c, 0x46, 0x50, 0x5a, 0x64, 0x6e, 0x78, 0x82,
				0x8c, 0x96, 0xa0, 0xaa, 0xb4, 0xbe, 0xfc, 0xe8,
			},
			[]int64{2030, 2000, 2020, 1000000, 2040, 2050, 2060, 2070, 2080, 2090, 2100, 2110, 2120, 2130, 2140, 2150, 2160, 2170, 2180, 2190},
		},
	} {
		for size := range len(c.encoded) + 1 {
			runs := integerRuns{version2: c.version2}
			openStream(t, &runs.stream, c.encoded[:size])
			got, err := func() (got []int64, err error) {
				defer recoverInto(&err, fileName)
				return runs.take(len(c.want)), nil
			}()
			if whole := size == len(c.encoded); whole != (err == nil) || whole && !slices.Equal(got, c.want) {
				t.Errorf("%d bytes of %s gave %v, %v", size, name, got, err)
			}
		}
	}
}

func TestUnpackingEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, width := range widths {
		for _, count := range []int{0, 1, 7, 9, longestRun} {
			packed := make([]byte, (count*width+7)/8, (count*width+7)/8+memory.Padding)
			want, got := make([]int64, count), make([]int64, count, count+runSlack)
			for bit := range count * width {
				one := random.IntN(2)
				packed[bit/8] |= byte(one << (7 - bit%8))
				want[bit/width] = want[bit/width]<<1 | int64(one)
			}
			if rest := unpack(packed, width, got); len(rest) > 0 || !slices.Equal(got, want) {
				t.Errorf("%d values of %d bits: got %v, want %v", count, width, got, want)
			}
		}
	}
}

// Java's writer never uses the instructions below 16 for a match, and other writers do.
func TestShortMatchesOfLZO(t *testing.T) {
	long := bytes.Repeat([]byte("0123456789"), 206)
	stored := slices.Concat([]byte{17 + 2, 'a', 'b', 1 << 2, 0}, make([]byte, 9), []byte{2}, long, []byte{1, 0, '!', 0x11, 0, 0})
	want := slices.Concat([]byte("abab"), long, []byte("123!"))
	out := make([]byte, len(want))
	if size, err := decodeLZO(stored, out); err != nil || !bytes.Equal(out[:size], want) {
		t.Errorf("got %q, %v", out[:size], err)
	}
	if _, err := decodeLZO(stored, out[1:]); err == nil {
		t.Error("it wrote beyond its block")
	}
}
