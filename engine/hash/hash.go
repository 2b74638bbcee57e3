// Package hash computes Spark's hashes of rows, bit for bit, since rows that Spark partitioned must meet ours.
package hash

import (
	"encoding/binary"
	"math"
	"math/bits"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/vector"
)

// Seed is where Spark starts each row's hash, for partitioning and in the hash and xxhash64 functions.
const Seed = 42

// algorithm hashes one value into a row's hash so far.
type algorithm[H int32 | int64] struct {
	int32s func(values []int32, hashes []H)
	int64s func(values []int64, hashes []H)
	bytes  func(value []byte, seed H) H
}

// Murmur3 sets each row's hash to that of its columns.
func Murmur3(columns []*vector.Vector, seed int32, hashes []int32) {
	murmur3.rows(columns, seed, hashes)
}

// XXHash64 sets each row's hash to that of its columns.
func XXHash64(columns []*vector.Vector, seed int64, hashes []int64) {
	xxHash64.rows(columns, seed, hashes)
}

// hasher has room for the values that are converted before they are hashed.
type hasher[H int32 | int64] struct {
	algorithm[H]
	int32   [1]int32
	int64   [1]int64
	decimal [16]byte
	before  [64]H
}

func (of algorithm[H]) rows(columns []*vector.Vector, seed H, hashes []H) {
	a := &hasher[H]{algorithm: of}
	for row := range hashes {
		hashes[row] = seed
	}
	for _, v := range columns {
		if v.Valid == nil {
			a.run(v, 0, hashes)
			continue
		}
		// A NULL leaves the hash as it was.
		for word, valid := range v.Valid {
			part := hashes[word*64 : min(len(hashes), word*64+64)]
			copy(a.before[:], part)
			a.run(v, word*64, part)
			for nulls := ^valid & (1<<len(part) - 1); nulls != 0; nulls &= nulls - 1 {
				i := bits.TrailingZeros64(nulls)
				part[i] = a.before[i]
			}
		}
	}
}

// run hashes len(hashes) rows from first on.
func (a *hasher[H]) run(v *vector.Vector, first int, hashes []H) {
	end := first + len(hashes)
	switch {
	case v.Type.Kind == vector.String:
		for i := range hashes {
			hashes[i] = a.bytes(v.StringAt(first+i), hashes[i])
		}
	case v.Type.Precision > decimal.MaxNarrowPrecision:
		for i := range hashes {
			hashes[i] = a.bytes(javaBytes(v.DecimalAt(first+i), a.decimal[:]), hashes[i])
		}
	case v.Int32 != nil:
		a.int32s(v.Int32[first:end], hashes)
	case v.Int64 != nil:
		a.int64s(v.Int64[first:end], hashes)
	case v.Type.IsNested():
		for i := range hashes {
			a.members(v, first+i, hashes[i:i+1])
		}
	case v.Type.Kind == vector.Bool || v.Type.Meaning == vector.Float:
		for i := range hashes {
			a.int32[0] = intBits(v, first+i)
			a.int32s(a.int32[:], hashes[i:i+1])
		}
	default:
		for i := range hashes {
			a.int64[0] = longBits(v, first+i)
			a.int64s(a.int64[:], hashes[i:i+1])
		}
	}
}

// members hashes a row's elements or fields one after another into its one hash.
func (a *hasher[H]) members(v *vector.Vector, row int, hash []H) {
	start, end := row, row+1
	if v.Type.Kind == vector.Array {
		start, end = v.Span(row)
	}
	for at := start; at < end; at++ {
		for _, member := range v.Children {
			if member.IsValid(at) {
				a.run(member, at, hash)
			}
		}
	}
}

func intBits(v *vector.Vector, row int) int32 {
	const javaNaN = 0x7fc00000
	switch {
	case v.Float64 == nil:
		return int32(v.IntAt(row))
	case v.Float64[row] == 0:
		return 0
	case math.IsNaN(v.Float64[row]):
		return javaNaN
	}
	return int32(math.Float32bits(float32(v.Float64[row])))
}

func longBits(v *vector.Vector, row int) int64 {
	const javaNaN = 0x7ff8000000000000
	if v.Wide != nil {
		return int64(v.Wide[row].Lo)
	}
	switch x := v.Float64[row]; {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return javaNaN
	default:
		return int64(math.Float64bits(x))
	}
}

// javaBytes is BigInteger.toByteArray: the shortest two's complement, most significant byte first.
func javaBytes(x decimal.Int128, space []byte) []byte {
	binary.BigEndian.PutUint64(space, uint64(x.Hi))
	binary.BigEndian.PutUint64(space[8:], x.Lo)
	for len(space) > 1 && int8(space[0]) == int8(space[1])>>7 {
		space = space[1:]
	}
	return space
}
