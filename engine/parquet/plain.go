package parquet

import (
	"encoding/binary"

	format "github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// plainDecoder reads the plain encoding of every type but booleans.
type plainDecoder struct {
	field *field
	data  []byte
}

// read makes a vector of so many rows, and decodes count values into the first of them. If
// mayBorrow, a vector without NULLs may point into the page.
func (d *plainDecoder) read(storage *vector.Storage, rows, count int, mayBorrow bool) (*vector.Vector, error) {
	f := d.field
	if f.addedPlaces > 0 {
		stored, err := d.readStored(storage.Child(0), rows, count, mayBorrow)
		if err != nil {
			return nil, err
		}
		return addPlaces(storage, stored, count, f.addedPlaces)
	}
	v, err := d.readStored(storage, rows, count, mayBorrow && f.calendar == Corrected && f.factor == 0)
	if err == nil {
		err = f.adjustTimes(v, count)
	}
	return v, err
}

func (d *plainDecoder) readStored(storage *vector.Storage, rows, count int, mayBorrow bool) (*vector.Vector, error) {
	size := count * d.field.width()
	if size > len(d.data) {
		return nil, errShortPage
	}
	t, physical := d.field.Type, d.field.stored.PhysicalType()
	if physical == format.Types.ByteArray {
		if t.Kind == vector.String {
			return d.readStrings(storage, rows, count)
		}
		return d.readVariableDecimals(storage, rows, count)
	}
	data := d.data[:size]
	d.data = d.data[size:]
	switch {
	case physical == format.Types.FixedLenByteArray && t.Kind == vector.String:
		return d.readFixedStrings(storage, rows, data), nil
	case physical == format.Types.FixedLenByteArray:
		return d.readFixedDecimals(storage, rows, data)
	case t.Kind == vector.Decimal && d.field.isUnsigned(64):
		return d.readUnsignedLongs(storage, rows, data)
	}
	v := storage.Reset(t, rows)
	d.readNumbers(v, data, mayBorrow && count == rows)
	return v, nil
}

func (d *plainDecoder) readNumbers(v *vector.Vector, data []byte, mayBorrow bool) {
	switch physical, kind := d.field.stored.PhysicalType(), v.Type.Kind; {
	case physical == format.Types.Double:
		adopt(&v.Float64, data, mayBorrow)
	case physical == format.Types.Int64:
		adopt(&v.Int64, data, mayBorrow)
	case physical == format.Types.Int96:
		readInt96(data, v.Int64)
	case physical == format.Types.Float:
		for i, x := range memory.Cast[float32](data) {
			v.Float64[i] = float64(x)
		}
	case kind == vector.Float64:
		convert[int32](data, v.Float64)
	case kind == vector.Int8:
		convert[int8](data, v.Int32)
	case kind == vector.Int16:
		convert[int16](data, v.Int32)
	case kind == vector.Int32 || kind == vector.Date:
		adopt(&v.Int32, data, mayBorrow)
	case d.field.isUnsigned(32):
		convert[uint32](data, v.Int64)
	default:
		kernels.WidenInt32(memory.Cast[int32](data), v.Int64)
	}
}

func adopt[T any](values *[]T, data []byte, borrow bool) {
	if borrow {
		*values = memory.Cast[T](data)
	} else {
		copy(*values, memory.Cast[T](data))
	}
}

// convert passes 32-bit integers through another type.
func convert[Through int8 | int16 | int32 | uint32, Out int32 | int64 | float64](data []byte, out []Out) {
	for i, x := range memory.Cast[int32](data) {
		out[i] = Out(Through(x))
	}
}

// nextBytes returns one value of variable length.
func (d *plainDecoder) nextBytes() (value []byte, ok bool) {
	if len(d.data) < 4 {
		return nil, false
	}
	end := 4 + int(binary.LittleEndian.Uint32(d.data))
	if end > len(d.data) {
		return nil, false
	}
	value, d.data = d.data[4:end], d.data[end:]
	return value, true
}

func (d *plainDecoder) readStrings(storage *vector.Storage, rows, count int) (*vector.Vector, error) {
	v := storage.Reset(d.field.Type, rows)
	for row := range count {
		value, ok := d.nextBytes()
		if !ok {
			return nil, errShortPage
		}
		storage.SetString(row, value)
	}
	return v, nil
}

func (d *plainDecoder) readFixedStrings(storage *vector.Storage, rows int, data []byte) *vector.Vector {
	v, width := storage.Reset(d.field.Type, rows), d.field.width()
	storage.ReserveBytes(len(data))
	copy(v.Bytes, data)
	for row := range len(data)/width + 1 {
		v.Offsets[row] = int32(row * width)
	}
	return v
}
