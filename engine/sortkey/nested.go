package sortkey

import (
	"encoding/binary"
	"slices"

	"bellows.dev/bellows/engine/vector"
)

// Within a nested value a shorter array is the least, then a NULL member.
const (
	endOfArray = 2 + iota
	nullMember
	validMember
)

// flattener replaces arrays and structs by strings that sort as they do.
type flattener struct {
	strings *vector.Storage
	columns []*vector.Vector
	scratch []byte
}

func (f *flattener) flatten(columns []*vector.Vector, n int) []*vector.Vector {
	f.columns = append(f.columns[:0], columns...)
	for i, column := range columns {
		if !column.Type.IsNested() {
			continue
		}
		out := f.strings.Child(i)
		f.columns[i] = out.Reset(Type, n)
		f.columns[i].Valid = column.Valid
		for row := range n {
			f.scratch = appendMember(f.scratch[:0], column, row)
			out.SetString(row, f.scratch)
		}
	}
	return f.columns
}

func appendMember(key []byte, v *vector.Vector, row int) []byte {
	if !v.IsValid(row) {
		return append(key, nullMember)
	}
	key = append(key, validMember)
	switch v.Type.Kind {
	case vector.Array:
		for at, end := v.Span(row); at < end; at++ {
			key = appendMember(key, v.Elements(), at)
		}
		return append(key, endOfArray)
	case vector.Struct:
		for _, field := range v.Children {
			key = appendMember(key, field, row)
		}
		return key
	case vector.String:
		text := v.StringAt(row)
		key = slices.Grow(key, 2*len(text))
		return append(key[:len(key)+putEscaped(key[len(key):cap(key)], text)], 0)
	case vector.Float64:
		return binary.BigEndian.AppendUint64(key, orderedFloat(v.Float64[row]))
	case vector.Decimal:
		value := v.DecimalAt(row)
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(key, uint64(value.Hi)^signBit), value.Lo)
	}
	return binary.BigEndian.AppendUint64(key, uint64(v.IntAt(row))^signBit)
}
