package hash

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

const nullWord = 0x6a09e667f3bcc909

func fold(x uint64) uint64 {
	high, low := bits.Mul64(x^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return high ^ low
}

// Keys hashes the first len(out) rows for the engine's own tables, which should use the upper bits.
// It is not one of Spark's hashes. Equal values hash alike in every layout, as do 0.0 and -0.0.
func Keys(columns []*vector.Vector, out []uint64) { foldColumns(columns, true, out) }

// Bits is Keys for tables that tell doubles apart by their bits.
func Bits(columns []*vector.Vector, out []uint64) { foldColumns(columns, false, out) }

func foldColumns(columns []*vector.Vector, normalize bool, out []uint64) {
	clear(out)
	for _, v := range columns {
		switch {
		case v.Int32 != nil:
			foldIntegers(v.Int32, v.Valid, out)
		case v.Int64 != nil:
			foldIntegers(v.Int64, v.Valid, out)
		case v.Float64 != nil && !normalize:
			foldIntegers(memory.Cast[int64](v.Float64), v.Valid, out)
		case v.Type.Kind == vector.String:
			foldStrings(v, out)
		default:
			for row := range out {
				word := uint64(nullWord)
				if v.IsValid(row) {
					word = wordAt(v, row)
				}
				out[row] = fold(out[row] ^ word)
			}
		}
	}
}

// Partitions is Keys for spilling: each seed's hashes are unrelated to another's, and to those of Keys.
func Partitions(columns []*vector.Vector, seed uint64, out []uint64) {
	Keys(columns, out)
	for row, hash := range out {
		out[row] = fold(fold(hash) + seed)
	}
}

func foldIntegers[T int32 | int64](values []T, valid vector.Bitmap, out []uint64) {
	if valid == nil {
		for row, value := range values[:len(out)] {
			out[row] = fold(out[row] ^ uint64(value))
		}
		return
	}
	for row, value := range values[:len(out)] {
		present := -(valid[row>>6] >> (row & 63) & 1)
		out[row] = fold(out[row] ^ nullWord ^ (uint64(value)^nullWord)&present)
	}
}

// foldStrings hashes a run of equal codes once.
func foldStrings(v *vector.Vector, out []uint64) {
	var hashed uint64
	code := int32(-1)
	for row := range out {
		word := uint64(nullWord)
		if v.IsValid(row) {
			if v.Dictionary == nil {
				hashed = xxh3.Hash(v.Bytes[v.Offsets[row]:v.Offsets[row+1]])
			} else if v.Codes[row] != code {
				hashed, code = xxh3.Hash(v.StringAt(row)), v.Codes[row]
			}
			word = hashed
		}
		out[row] = fold(out[row] ^ word)
	}
}

func wordAt(v *vector.Vector, row int) uint64 {
	switch {
	case v.Type.IsNested():
		return membersWord(v, row)
	case v.Type.Kind == vector.String:
		return xxh3.Hash(v.StringAt(row))
	case v.Wide != nil:
		value := v.Wide[row]
		return value.Lo ^ uint64(value.Hi-int64(value.Lo)>>63)*0xff51afd7ed558ccd
	case v.Type.Kind == vector.Decimal:
		return uint64(v.Int64[row])
	case v.Float64 == nil:
		return uint64(v.IntAt(row))
	case v.Float64[row] == 0 || math.IsNaN(v.Float64[row]):
		return 0
	}
	return math.Float64bits(v.Float64[row])
}

func membersWord(v *vector.Vector, row int) (word uint64) {
	start, end := row, row+1
	if v.Type.Kind == vector.Array {
		start, end = v.Span(row)
	}
	for at := start; at < end; at++ {
		for _, member := range v.Children {
			if member.IsValid(at) {
				word ^= wordAt(member, at)
			}
			word = fold(word)
		}
	}
	return word
}
