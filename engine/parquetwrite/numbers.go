package parquetwrite

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// numbers are the values that fit a word: integers and booleans widened, the bits of floats and doubles, and the
// microseconds of an INT96.
type numbers struct {
	*encoder
	stored  storage
	page    memory.Buffer[int64]
	entries memory.Buffer[int64]
	// table holds codes plus one, and zero where it is free.
	table memory.Buffer[int32]
}

func (n *numbers) append(v *vector.Vector, rows []int32) error {
	words := extend(n.account, &n.page, len(rows))
	first := int(rows[0])
	dense := int(rows[len(rows)-1])-first == len(rows)-1
	longs := v.Int64
	if v.Type.Kind == vector.Float64 {
		longs = memory.Cast[int64](v.Float64)
	}
	switch kind := v.Type.Kind; {
	case kind == vector.Bool:
		for i, row := range rows {
			words[i] = int64(v.Bits[row>>6] >> (row & 63) & 1)
		}
	case v.Wide != nil:
		for i, row := range rows {
			words[i] = int64(v.Wide[row].Lo)
		}
	case v.Type.Meaning == vector.Float:
		for i, row := range rows {
			words[i] = int64(math.Float32bits(float32(v.Float64[row])))
		}
	case kind == vector.Int64 || kind == vector.Float64 || kind == vector.Decimal:
		if dense {
			copy(words, longs[first:])
		} else {
			kernels.Gather64(longs, rows, words)
		}
	case dense:
		kernels.WidenInt32(v.Int32[first:][:len(rows)], words)
	default:
		for i, row := range rows {
			words[i] = int64(v.Int32[row])
		}
	}
	return n.convertTimes(v.Type, words)
}

func (n *numbers) plainSize() int {
	if n.stored.physical == parquet.Types.Boolean {
		return (len(n.page.Slice()) + 7) / 8
	}
	return len(n.page.Slice()) * n.stored.width
}

func (n *numbers) appendPlain(out []byte) []byte   { return n.appendWords(out, n.page.Slice()) }
func (n *numbers) appendEntries(out []byte) []byte { return n.appendWords(out, n.entries.Slice()) }

func (n *numbers) appendWords(out []byte, words []int64) []byte {
	switch n.stored.width {
	case 0:
		return appendPacked(out, words, 1)
	case 4:
		for _, word := range words {
			out = binary.LittleEndian.AppendUint32(out, uint32(word))
		}
	case 8:
		return append(out, memory.Cast[byte](words)...)
	default:
		for _, micros := range words {
			out = appendInt96(out, micros)
		}
	}
	return out
}

func (n *numbers) bounds([]int32) bounds {
	words := n.page.Slice()
	least, most := kernels.BoundsInt64(words, nil)
	switch n.stored.physical {
	case parquet.Types.Int96:
		return bounds{}
	case parquet.Types.Boolean:
		return bounds{[]byte{byte(least)}, []byte{byte(most)}, true}
	case parquet.Types.Float, parquet.Types.Double:
		var ordered bool
		if least, most, ordered = floatBounds(words, n.stored.width); !ordered {
			return bounds{}
		}
	}
	return bounds{n.appendWords(nil, []int64{least}), n.appendWords(nil, []int64{most}), true}
}

// floatBounds returns the bits of bounds that take in both zeros if either occurs. A NaN leaves no bounds: the format
// would have it ignored, and Spark, for which it is the greatest value, would then skip rows that it should read.
func floatBounds(words []int64, width int) (least, most int64, ordered bool) {
	shift, infinity := 0, int64(math.Float64bits(math.Inf(1)))
	if width == 4 {
		shift, infinity = 32, int64(math.Float32bits(float32(math.Inf(1))))<<32
	}
	// Flipping the magnitude of negative values orders them as integers, with -0.0 at -1.
	flip := func(bits int64) int64 { return bits ^ bits>>63&math.MaxInt64 }
	least, most = math.MaxInt64, math.MinInt64
	for _, word := range words {
		key := flip(word << (shift & 63))
		least, most = min(least, key), max(most, key)
	}
	ordered = most <= infinity && least >= ^infinity
	if least == 0 {
		least = -1
	}
	if most == -1 {
		most = 0
	}
	return flip(least) >> shift, flip(most) >> shift, ordered
}

func (n *numbers) clearPage() { truncate(n.account, &n.page, 0) }

func (n *numbers) free() {
	n.page.Free(n.account)
	n.entries.Free(n.account)
	n.table.Free(n.account)
}
