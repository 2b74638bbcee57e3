package frame

import (
	"encoding/binary"

	"github.com/pierrec/lz4/v4"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// Decoder reads frames of one schema.
type Decoder struct {
	account *memory.Account
	types   []vector.Type
	columns []*vector.Storage
	raw     memory.Buffer[byte]
	rest    []byte
	corrupt bool
	batch   vector.Batch
}

// NewDecoder returns a decoder that allocates from an account.
func NewDecoder(account *memory.Account, types []vector.Type) *Decoder {
	d := &Decoder{account: account, types: types}
	for range types {
		column := vector.NewStorage(account)
		d.columns, d.batch.Columns = append(d.columns, column), append(d.batch.Columns, column.Vector())
	}
	return d
}

// Decode returns the rows of exactly one frame. They are valid while the frame is, and until the next call.
func (d *Decoder) Decode(frame []byte) (*vector.Batch, error) {
	if len(frame) < HeaderSize || len(frame) != Size(frame) || little.Uint32(frame[12:]) != checksum(frame) {
		return nil, ErrCorrupt
	}
	d.rest, d.corrupt = frame[HeaderSize:], false
	if size := RawSize(frame); size != len(d.rest) {
		raw := d.raw.Resize(d.account, size)
		if written, err := lz4.UncompressBlock(d.rest, raw[:size:size]); err != nil || written != size {
			return nil, ErrCorrupt
		}
		d.rest = raw
	}
	d.batch.Len = Rows(frame)
	for i, column := range d.columns {
		d.column(d.types[i], d.batch.Len, column)
	}
	if len(d.rest) > 0 || d.corrupt || d.batch.Len == 0 {
		return nil, ErrCorrupt
	}
	return &d.batch, nil
}

// Free gives the memory back. The decoder can be used again.
func (d *Decoder) Free() {
	d.raw.Free(d.account)
	for _, column := range d.columns {
		column.Free()
	}
}

// take returns nil once the body has proved too short, and the caller's values are then unspecified.
func (d *Decoder) take(size int) []byte {
	if d.corrupt = d.corrupt || size < 0 || size > len(d.rest); d.corrupt {
		return nil
	}
	taken := d.rest[:size:len(d.rest)]
	d.rest = d.rest[size:]
	return taken
}

func (d *Decoder) byte() byte {
	if taken := d.take(1); !d.corrupt {
		return taken[0]
	}
	return 0
}

func (d *Decoder) column(t vector.Type, n int, out *vector.Storage) {
	if n == 0 || d.corrupt {
		out.ResetEmpty(t)
		return
	}
	flags := d.byte()
	if flags&isWide != 0 && t.Kind == vector.Decimal {
		out.ResetWide(t, n)
	} else {
		out.Reset(t, n)
	}
	if flags&hasNulls != 0 {
		d.bitmap(out.Validity(), n)
	}
	switch v := out.Vector(); {
	case t.Kind == vector.Bool:
		d.bitmap(v.Bits, n)
	case t.IsNested():
		if t.Kind == vector.Array {
			n = d.offsets(v.Offsets)
		}
		for i, member := range t.Members() {
			d.column(member, n, out.Child(i))
		}
	case t.Meaning == vector.Float:
		for row, value := range memory.Cast[float32](d.take(4 * n)) {
			v.Float64[row] = float64(value)
		}
	case t.Kind == vector.Float64:
		copy(memory.Cast[byte](v.Float64), d.take(8*n))
	case t.Kind == vector.String:
		v.Bytes = d.take(d.offsets(v.Offsets))
	case v.Wide != nil:
		copy(memory.Cast[byte](v.Wide), d.take(16*n))
		out.Narrow()
	case v.Int32 != nil:
		takeIntegers(d, v.Int32)
	default:
		takeIntegers(d, v.Int64)
	}
}

// offsets reads lengths, and returns their sum.
func (d *Decoder) offsets(offsets []int32) int {
	takeIntegers(d, offsets[1:])
	var end, signs int32
	for row, length := range offsets {
		end += length
		offsets[row], signs = end, signs|length|end
	}
	d.corrupt = d.corrupt || signs < 0
	return int(end)
}

func (d *Decoder) bitmap(into vector.Bitmap, n int) {
	copy(memory.Cast[byte](into), d.take((n+7)/8))
	into.Truncate(n)
}

func takeIntegers[T int32 | int64](d *Decoder, values []T) {
	width := int(d.byte())
	least, size := binary.Varint(d.rest)
	d.take(size)
	stored := d.take(width * len(values))
	if d.corrupt {
		return
	}
	switch width {
	case 0:
		for row := range values {
			values[row] = T(least)
		}
	case 1:
		kernels.AddBase(stored, T(least), values)
	case 2:
		kernels.AddBase(memory.Cast[uint16](stored), T(least), values)
	case 4:
		kernels.AddBase(memory.Cast[uint32](stored), T(least), values)
	case 8:
		for row, offset := range memory.Cast[int64](stored) {
			values[row] = T(offset + least)
		}
	default:
		d.corrupt = true
	}
}
