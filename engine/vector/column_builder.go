package vector

import (
	"math"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/kernels"
)

type columnBuilder struct {
	vector        Vector
	values, bytes memory.Buffer[byte]
	valid, bits   memory.Buffer[uint64]
	codes         memory.Buffer[int32]
	children      []columnBuilder
}

// reset drops the rows, and makes the builders of the members.
func (c *columnBuilder) reset(t Type) {
	c.vector = Vector{Type: t}
	members := t.Members()
	if c.children == nil {
		c.children = make([]columnBuilder, len(members))
	}
	for i, member := range members {
		c.children[i].reset(member)
		c.vector.Children = append(c.vector.Children, &c.children[i].vector)
	}
}

func (c *columnBuilder) size() int64 {
	size := c.values.Size() + c.bytes.Size() + c.valid.Size() + c.bits.Size()
	for i := range c.children {
		size += c.children[i].size()
	}
	return size
}

func (c *columnBuilder) free(account *memory.Account) {
	c.values.Free(account)
	c.bytes.Free(account)
	c.valid.Free(account)
	c.bits.Free(account)
	c.codes.Free(account)
	for i := range c.children {
		c.children[i].free(account)
	}
}

// append adds n rows of source: the given ones, or the first n when rows is nil.
func (c *columnBuilder) append(account *memory.Account, source *Vector, rows []int32, n int) {
	v := &c.vector
	start, end := v.Len, v.Len+n
	switch {
	case v.Type.IsNested():
		c.appendNested(account, source, rows, n)
	case v.Type.Kind == Bool:
		v.Bits = appendBits(account, &c.bits, start, source.Bits, rows, n)
	case v.Type.Kind == String:
		c.appendStrings(account, source, rows, n)
	case v.Wide != nil || source.Wide != nil:
		c.widen(account, end)
		for i := range n {
			v.Wide[start+i] = source.DecimalAt(rowAt(rows, i))
		}
	case source.Int32 != nil:
		v.Int32 = memory.Cast[int32](c.values.Extend(account, 4*end))
		appendFlat(v.Int32[start:], source.Int32, rows, kernels.Gather32)
	case source.Float64 != nil:
		v.Float64 = memory.Cast[float64](c.values.Extend(account, 8*end))
		appendFlat(memory.Cast[int64](v.Float64[start:]), memory.Cast[int64](source.Float64), rows, kernels.Gather64)
	default:
		v.Int64 = memory.Cast[int64](c.values.Extend(account, 8*end))
		appendFlat(v.Int64[start:], source.Int64, rows, kernels.Gather64)
	}
	if v.Valid == nil && source.Valid != nil {
		v.Valid = appendBits(account, &c.valid, 0, nil, nil, start)
	}
	if v.Valid != nil {
		v.Valid = appendBits(account, &c.valid, start, source.Valid, rows, n)
	}
	v.Len = end
}

func (c *columnBuilder) appendNested(account *memory.Account, source *Vector, rows []int32, n int) {
	if v := &c.vector; v.Type.Kind == Array {
		v.Offsets = memory.Cast[int32](c.values.Extend(account, 4*(v.Len+n+1)))
		v.Offsets[0] = 0
		offsets := v.Offsets[v.Len:]
		rows = listElements(c.codes.Resize(account, measureArrays(source, rows, offsets)), source, rows, offsets)
		n = len(rows)
	}
	for i := range c.children {
		c.children[i].append(account, source.Children[i], rows, n)
	}
}

func rowAt(rows []int32, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

func appendFlat[T any](target, source []T, rows []int32, gather func([]T, []int32, []T)) {
	if rows == nil {
		copy(target, source)
	} else if len(rows) > 0 {
		gather(source, rows, target)
	}
}

// widen makes the column a 128-bit one with room for end rows.
func (c *columnBuilder) widen(account *memory.Account, end int) {
	v := &c.vector
	v.Wide = memory.Cast[decimal.Int128](c.values.Extend(account, 16*end))
	if v.Int64 != nil {
		narrow := memory.Cast[int64](v.Wide)
		for row := v.Len - 1; row >= 0; row-- {
			v.Wide[row] = decimal.FromInt64(narrow[row])
		}
		v.Int64 = nil
	}
}

func (c *columnBuilder) appendStrings(account *memory.Account, source *Vector, rows []int32, n int) {
	v := &c.vector
	v.Offsets = memory.Cast[int32](c.values.Extend(account, 4*(v.Len+n+1)))
	v.Offsets[0] = 0
	offsets := v.Offsets[v.Len:]
	start := int(offsets[0])
	switch {
	case source.Dictionary == nil && rows == nil:
		text := source.Bytes[source.Offsets[0]:source.Offsets[n]]
		c.extendBytes(account, start+len(text))
		copy(v.Bytes[start:], text)
		for i, offset := range source.Offsets[:n+1] {
			offsets[i] = int32(start) + offset - source.Offsets[0]
		}
	case source.Dictionary == nil:
		c.extendBytes(account, MeasureStrings(source, rows, nil, offsets))
		CopyStrings(source, rows, offsets, v.Bytes)
	default:
		c.appendCodes(account, source, rows, offsets)
	}
}

func (c *columnBuilder) appendCodes(account *memory.Account, source *Vector, rows, offsets []int32) {
	codes, valid, strings := source.Codes, source.Valid, &source.Dictionary.Vector
	if rows != nil {
		codes = c.codes.Resize(account, len(rows))
		if kernels.Gather32(source.Codes, rows, codes); valid != nil {
			valid = c.bits.Resize(account, Words(len(rows)))
			kernels.GatherBits(source.Valid, rows, valid)
		}
	}
	codes = codes[:len(offsets)-1]
	// The code under a NULL may be that of a long string.
	c.extendBytes(account, MeasureStrings(strings, codes, valid, offsets))
	CopyStrings(strings, codes, offsets, c.vector.Bytes)
}

func (c *columnBuilder) extendBytes(account *memory.Account, size int) {
	CheckOffset(size)
	c.vector.Bytes = c.bytes.Extend(account, size)
}

// appendBits adds n bits after the first start of a buffer. A nil source stands for ones.
func appendBits(account *memory.Account, buffer *memory.Buffer[uint64], start int, source Bitmap, rows []int32, n int) Bitmap {
	bits := Bitmap(buffer.Extend(account, Words(start+n)))
	bits.Truncate(start)
	for i := range Words(n) {
		word, at := [1]uint64{math.MaxUint64}, start>>6+i
		if source != nil && rows != nil {
			kernels.GatherBits(source, rows[64*i:min(64*i+64, n)], word[:])
		} else if source != nil {
			word[0] = source[i]
		}
		if bits[at] |= word[0] << (start & 63); at+1 < len(bits) {
			bits[at+1] |= word[0] >> (64 - start&63)
		}
	}
	bits.Truncate(start + n)
	return bits
}
