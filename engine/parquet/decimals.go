package parquet

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

var errDecimalSize = errors.New("a decimal is empty, or too large for its type")

// parseDecimal reads big-endian two's complement, which may have needless sign bytes.
func parseDecimal(encoded []byte) (decimal.Int128, bool) {
	for len(encoded) > 16 && int8(encoded[0]) == int8(encoded[1])>>7 {
		encoded = encoded[1:]
	}
	return decimal.FromBigEndian(encoded), len(encoded) > 0 && len(encoded) <= 16
}

func (d *plainDecoder) readVariableDecimals(storage *vector.Storage, rows, count int) (*vector.Vector, error) {
	v := storage.ResetWide(d.field.Type, rows)
	for row := range count {
		encoded, ok := d.nextBytes()
		if !ok {
			return nil, errShortPage
		}
		if v.Wide[row], ok = parseDecimal(encoded); !ok {
			return nil, errDecimalSize
		}
	}
	return v, narrow(v, count)
}

func (d *plainDecoder) readFixedDecimals(storage *vector.Storage, rows int, data []byte) (*vector.Vector, error) {
	width := d.field.width()
	count := len(data) / width
	if width <= 8 {
		v := storage.Reset(d.field.Type, rows)
		for row := range count {
			v.Int64[row] = loadBigEndian(data[row*width:], width)
		}
		return v, nil
	}
	v := storage.ResetWide(d.field.Type, rows)
	for row := range count {
		value := data[row*width:][:width]
		v.Wide[row] = decimal.Int128{Lo: binary.BigEndian.Uint64(value[width-8:]), Hi: loadBigEndian(value, width-8)}
	}
	return v, narrow(v, count)
}

// loadBigEndian reads a signed integer of 1 to 8 bytes.
func loadBigEndian(data []byte, width int) int64 {
	if len(data) < 8 {
		var word [8]byte
		copy(word[:], data)
		data = word[:]
	}
	return int64(binary.BigEndian.Uint64(data)) >> ((64 - 8*width) & 63)
}

// narrow turns a wide vector into a narrow one in the same memory, if its first count values fit.
func narrow(v *vector.Vector, count int) error {
	for _, value := range v.Wide[:count] {
		if value.IsInt64() {
			continue
		}
		if v.Type.Precision <= decimal.MaxNarrowPrecision {
			return errDecimalSize
		}
		return nil
	}
	v.Int64 = memory.Cast[int64](v.Wide)[:v.Len]
	for row, value := range v.Wide[:count] {
		v.Int64[row] = int64(value.Lo)
	}
	v.Wide = nil
	return nil
}

// readUnsignedLongs reads what Spark takes for decimal(20,0).
func (d *plainDecoder) readUnsignedLongs(storage *vector.Storage, rows int, data []byte) (*vector.Vector, error) {
	v, stored := storage.ResetWide(d.field.Type, rows), memory.Cast[uint64](data)
	for row, x := range stored {
		v.Wide[row] = decimal.Int128{Lo: x}
	}
	return v, narrow(v, len(stored))
}

// addPlaces copies the first count decimals with more places. The requested precision has room for them.
func addPlaces(storage *vector.Storage, stored *vector.Vector, count, places int) (*vector.Vector, error) {
	v, factor := storage.ResetWide(stored.Type, stored.Len), decimal.PowerOfTen(places)
	for row := range count {
		x := stored.DecimalAt(row)
		carry, low := bits.Mul64(x.Lo, factor.Lo)
		v.Wide[row] = decimal.Int128{Lo: low, Hi: int64(carry) + x.Hi*int64(factor.Lo) + int64(x.Lo)*factor.Hi}
	}
	return v, narrow(v, count)
}
