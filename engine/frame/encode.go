package frame

import (
	"encoding/binary"
	"math"

	"github.com/pierrec/lz4/v4"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	// Compression gains nothing on a body this small.
	minimumCompressed = 128
	// After a body that LZ4 shrinks by less than an eighth, this many times its size goes by uncompressed.
	restingFactor = 7
)

// Encoder makes frames. One that it returns is valid until its next call.
type Encoder struct {
	account         *memory.Account
	gathered        *vector.Storage
	rows, lengths   memory.Buffer[int32]
	raw, compressed memory.Buffer[byte]
	used, resting   int
}

// NewEncoder returns an encoder that allocates from an account.
func NewEncoder(account *memory.Account) *Encoder {
	return &Encoder{account: account, gathered: vector.NewStorage(account)}
}

// Encode returns a frame of a batch's selected rows, of which there is at least one.
func (e *Encoder) Encode(batch *vector.Batch) []byte {
	if batch.Selection != nil {
		rows := e.rows.Resize(e.account, batch.Len)
		return e.EncodeRows(batch.Columns, rows[:kernels.SelectIndexes(batch.Selection, rows)])
	}
	e.start()
	for _, column := range batch.Columns {
		e.column(column)
	}
	return e.finish(batch.Len)
}

// EncodeRows returns a frame of the given rows, of which there is at least one.
func (e *Encoder) EncodeRows(columns []*vector.Vector, rows []int32) []byte {
	e.start()
	for _, column := range columns {
		e.column(e.gathered.Gather(column, rows))
	}
	return e.finish(len(rows))
}

// Free gives the memory back. The encoder can be used again.
func (e *Encoder) Free() {
	e.gathered.Free()
	e.rows.Free(e.account)
	e.lengths.Free(e.account)
	e.raw.Free(e.account)
	e.compressed.Free(e.account)
}

func (e *Encoder) start() {
	e.used = 0
	e.take(HeaderSize)
}

func (e *Encoder) take(size int) []byte {
	e.used += size
	return e.raw.Extend(e.account, e.used)[e.used-size:]
}

func (e *Encoder) put(bytes []byte) { copy(e.take(len(bytes)), bytes) }

func (e *Encoder) finish(rows int) []byte {
	frame := e.raw.Slice()
	body := frame[HeaderSize:]
	if e.resting >= len(body) {
		e.resting -= len(body)
	} else if len(body) >= minimumCompressed {
		// With less room than the body has, LZ4 gives up on what it cannot shrink.
		out := e.compressed.Resize(e.account, len(frame)-1)
		if size, err := lz4.CompressBlock(body, out[HeaderSize:len(out):len(out)], nil); err == nil && size > 0 {
			frame = out[:HeaderSize+size]
		}
		if len(frame)-HeaderSize > len(body)-len(body)/8 {
			e.resting = restingFactor * len(body)
		}
	}
	little.PutUint32(frame, uint32(len(frame)-HeaderSize))
	little.PutUint32(frame[4:], uint32(len(body)))
	little.PutUint32(frame[8:], uint32(rows))
	little.PutUint32(frame[12:], checksum(frame))
	return frame
}

func (e *Encoder) column(v *vector.Vector) {
	if v.Len == 0 {
		return
	}
	flags, bitmapBytes := e.take(1), (v.Len+7)/8
	if flags[0] = 0; v.Wide != nil {
		flags[0] = isWide
	}
	if v.Valid != nil && v.Valid.Count() < v.Len {
		flags[0] |= hasNulls
		e.put(memory.Cast[byte](v.Valid)[:bitmapBytes])
	}
	switch {
	case v.Type.Kind == vector.Bool:
		e.put(memory.Cast[byte](v.Bits)[:bitmapBytes])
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
		putIntegers(e, v.Int64, least, most)
	}
}

func (e *Encoder) lengthsOf(v *vector.Vector) {
	lengths := e.lengths.Resize(e.account, v.Len)
	kernels.SubtractInt32(v.Offsets[1:v.Len+1], v.Offsets[:v.Len], lengths)
	e.int32s(lengths, nil)
}

func (e *Encoder) strings(v *vector.Vector) {
	if v.Dictionary == nil {
		e.lengthsOf(v)
		e.put(v.Bytes[v.Offsets[0]:v.Offsets[v.Len]])
		return
	}
	lengths, offsets, total := e.lengths.Resize(e.account, v.Len), v.Dictionary.Offsets, 0
	for row, code := range v.Codes {
		if lengths[row] = 0; v.IsValid(row) {
			lengths[row] = offsets[code+1] - offsets[code]
			total += int(lengths[row])
		}
	}
	e.int32s(lengths, nil)
	out := e.take(total)
	for row, code := range v.Codes {
		out = out[copy(out[:lengths[row]], v.Dictionary.Bytes[offsets[code]:]):]
	}
}

func (e *Encoder) int32s(values []int32, valid vector.Bitmap) {
	least, most := kernels.BoundsInt32(values, valid)
	putIntegers(e, values, int64(least), int64(most))
}

// putIntegers writes the least value, and each one's distance from it in as few bytes as the largest needs.
func putIntegers[T int32 | int64](e *Encoder, values []T, least, most int64) {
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
	switch out := e.take(width * len(values)); width {
	case 1:
		subtract(out, values, T(least))
	case 2:
		subtract(memory.Cast[uint16](out), values, T(least))
	case 4:
		subtract(memory.Cast[uint32](out), values, T(least))
	case 8:
		subtract(memory.Cast[uint64](out), values, T(least))
	}
}

func subtract[To uint8 | uint16 | uint32 | uint64, From int32 | int64](to []To, from []From, least From) {
	to = to[:len(from)]
	for row, value := range from {
		to[row] = To(value - least)
	}
}
