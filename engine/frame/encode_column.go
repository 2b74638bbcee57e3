package frame

import (
	"encoding/binary"
	"math"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

func (e *Encoder) header(v *vector.Vector) {
	flags := e.take(1)
	if flags[0] = 0; v.Wide != nil {
		flags[0] = isWide
	}
	if v.Valid != nil && v.Valid.Count() < v.Len {
		flags[0] |= hasNulls
		e.bitmap(v.Valid, v.Len)
	}
}

func (e *Encoder) bitmap(bits vector.Bitmap, n int) { e.put(memory.Cast[byte](bits)[:(n+7)/8]) }

func (e *Encoder) column(v *vector.Vector) {
	if v.Len == 0 {
		return
	}
	e.header(v)
	switch {
	case v.Type.Kind == vector.Bool:
		e.bitmap(v.Bits, v.Len)
	case v.Type.IsNested():
		if v.Type.Kind == vector.Array {
			e.lengthsOf(v)
		}
		for _, child := range v.Children {
			e.column(child)
		}
	case v.Type.Meaning == vector.Float:
		floats := memory.Cast[float32](e.take(4 * v.Len))
		for row, value := range v.Float64 {
			floats[row] = float32(value)
		}
	case v.Type.Kind == vector.Float64:
		e.put(memory.Cast[byte](v.Float64))
	case v.Type.Kind == vector.String:
		e.strings(v)
	case v.Wide != nil:
		e.put(memory.Cast[byte](v.Wide))
	case v.Int32 != nil:
		e.int32s(v.Int32, v.Valid)
	default:
		least, most := kernels.BoundsInt64(v.Int64, v.Valid)
		putIntegers(e, v.Int64, least, most, kernels.OffsetsInt64)
	}
}

func (e *Encoder) lengthsOf(v *vector.Vector) {
	lengths := e.lengths.Resize(e.account, v.Len)
	kernels.SubtractInt32(v.Offsets[1:v.Len+1], v.Offsets[:v.Len], lengths)
	e.int32s(lengths, nil)
}

func (e *Encoder) strings(v *vector.Vector) {
	if v.Dictionary != nil {
		e.stringRows(&v.Dictionary.Vector, v.Codes, v.Valid)
		return
	}
	e.lengthsOf(v)
	e.put(v.Bytes[v.Offsets[0]:v.Offsets[v.Len]])
}

// stringRows copies rows of a flat vector straight into the body. Those that valid lacks are left empty.
func (e *Encoder) stringRows(v *vector.Vector, rows []int32, valid vector.Bitmap) {
	ends := e.ends.Resize(e.account, len(rows)+1)
	ends[0] = 0
	size := vector.MeasureStrings(v, rows, valid, ends)
	vector.CheckOffset(size)
	e.lengthsOf(&vector.Vector{Len: len(rows), Offsets: ends})
	vector.CopyStrings(v, rows, ends, e.take(size))
}

func (e *Encoder) int32s(values []int32, valid vector.Bitmap) {
	least, most := kernels.BoundsInt32(values, valid)
	putIntegers(e, values, int64(least), int64(most), kernels.OffsetsInt32)
}

// putIntegers writes the least value, and each one's distance from it in as few bytes as the largest needs.
func putIntegers[T int32 | int64](e *Encoder, values []T, least, most int64, subtract func([]T, T, uint32, []uint32)) {
	if least > most {
		least, most = 0, 0
	}
	width := 8
	switch span := uint64(most - least); {
	case span == 0:
		width = 0
	case span <= math.MaxUint8:
		width = 1
	case span <= math.MaxUint16:
		width = 2
	case span <= math.MaxUint32:
		width = 4
	}
	var prefix [1 + binary.MaxVarintLen64]byte
	e.put(binary.AppendVarint(append(prefix[:0], byte(width)), least))
	out, offsets := e.take(width*len(values)), e.offsets.Resize(e.account, len(values))
	switch width {
	case 1:
		subtract(values, T(least), math.MaxUint8, offsets)
		kernels.NarrowTo8(offsets, out)
	case 2:
		subtract(values, T(least), math.MaxUint16, offsets)
		kernels.NarrowTo16(offsets, memory.Cast[uint16](out))
	case 4:
		subtract(values, T(least), math.MaxUint32, memory.Cast[uint32](out))
	case 8:
		wide := memory.Cast[T](out)
		for row, value := range values {
			wide[row] = value - T(least)
		}
	}
}
