package orc

import (
	"encoding/binary"
	"math"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

type booleanValues struct {
	*target
	data bitRuns
}

func (b *booleanValues) open(s *stripeStreams, id int) { s.openBits(&b.data, id, dataStream) }

func (b *booleanValues) seek(to *positions) { b.data.seek(to) }

func (b *booleanValues) free() { b.data.bytes.free() }

func (b *booleanValues) read(rows presence) *vector.Vector {
	b.data.bytes.peek(rows.count / 8)
	v := b.storage.Reset(b.Type, rows.n)
	b.data.peek(rows.count, v.Bits)
	b.data.skip(rows.count)
	spreadBits(v.Bits, rows, v.Bits)
	return v
}

type byteValues struct {
	*target
	data byteRuns
}

func (b *byteValues) open(s *stripeStreams, id int) { s.openBytes(&b.data, id, dataStream) }

func (b *byteValues) seek(to *positions) { b.data.seek(to) }

func (b *byteValues) free() { b.data.free() }

func (b *byteValues) read(rows presence) *vector.Vector {
	return integerVector(b.target, memory.Cast[int8](b.data.take(rows.count)), rows)
}

// integerValues are also the decimals of a file that has short ones.
type integerValues struct {
	*target
	data integerRuns
}

func (n *integerValues) open(s *stripeStreams, id int) {
	s.openIntegers(&n.data, id, dataStream, true)
	n.data.version2 = n.data.version2 || n.stored.kind == decimalKind
}

func (n *integerValues) seek(to *positions) { n.data.seek(to) }

func (n *integerValues) free() { n.data.free() }

func (n *integerValues) read(rows presence) *vector.Vector {
	stored := n.data.take(rows.count)
	switch n.Type.Kind {
	case vector.Int16:
		for i, value := range stored {
			stored[i] = int64(int16(value))
		}
	case vector.Decimal:
		checkDigits(stored, n.Type.Precision)
		fallthrough
	case vector.Int64:
		v := n.storage.Reset(n.Type, rows.n)
		copy(v.Int64, stored)
		rows.spread64(v.Int64)
		return v
	}
	return integerVector(n.target, stored, rows)
}

func integerVector[T int8 | int64](c *target, stored []T, rows presence) *vector.Vector {
	v := c.storage.Reset(c.Type, rows.n)
	if c.Type.Kind == vector.Int64 {
		convert(stored, v.Int64)
		rows.spread64(v.Int64)
	} else {
		convert(stored, v.Int32)
		rows.spread32(v.Int32)
	}
	return v
}

func convert[From, To int8 | int32 | int64](from []From, to []To) {
	to = to[:len(from)]
	for i, value := range from {
		to[i] = To(value)
	}
}

type floatValues struct {
	*target
	data stream
}

func (f *floatValues) open(s *stripeStreams, id int) { s.open(&f.data, id, dataStream) }

func (f *floatValues) seek(to *positions) { f.data.seek(to) }

func (f *floatValues) free() { f.data.free() }

func (f *floatValues) read(rows presence) (v *vector.Vector) {
	if f.stored.kind == doubleKind {
		stored := f.data.take(8 * rows.count)
		v = f.storage.Reset(f.Type, rows.n)
		copy(memory.Cast[byte](v.Float64), stored)
	} else {
		stored := f.data.take(4 * rows.count)
		v = f.storage.Reset(f.Type, rows.n)
		for i := range rows.count {
			v.Float64[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(stored[4*i:])))
		}
	}
	rows.spread64(memory.Cast[int64](v.Float64))
	return v
}
