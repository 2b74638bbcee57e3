package vector

import (
	"sync/atomic"

	"bellows.dev/bellows/engine/decimal"
)

// Vector is a column of Len values. It owns no memory, and only its producer writes to it. The value
// under a NULL is unspecified but safe to read: offsets never fall, and codes are within the dictionary.
type Vector struct {
	Type Type
	Len  int
	// Valid has a bit set for each row that is not NULL. It is nil when no row is.
	Valid Bitmap
	// Constant says that every row equals the first. The rows are still all there.
	Constant bool

	// Bits holds Bool.
	Bits Bitmap
	// Int32 holds Int8, Int16, Int32 and Date.
	Int32 []int32
	// Int64 holds Int64, and a Decimal of any precision while all its values fit.
	Int64 []int64
	// Wide holds a Decimal when it is not nil.
	Wide    []decimal.Int128
	Float64 []float64

	// A flat String is Bytes[Offsets[row]:Offsets[row+1]].
	Offsets []int32
	Bytes   []byte
	// When Dictionary is not nil, a String is the dictionary's row Codes[row].
	Codes      []int32
	Dictionary *Dictionary

	// A Struct has a child for each field, of its own length. An Array has one, whose rows from Offsets[row] to
	// Offsets[row+1] are a row's elements. Its offsets start at 0, and end at the child's length, which may be 0.
	Children []*Vector
}

// Dictionary is a flat vector of at least one string and no NULL. A string may occur twice.
type Dictionary struct {
	Vector
	// ID differs for each dictionary ever made, so that work on its strings can be kept across batches.
	ID uint64
}

var dictionaries atomic.Uint64

// NewDictionary wraps strings that will not change while the dictionary is in use. It drops their validity,
// which belongs to the vectors of codes.
func NewDictionary(strings *Vector) *Dictionary {
	d := &Dictionary{Vector: *strings, ID: dictionaries.Add(1)}
	d.Valid = nil
	return d
}

// IsValid reports whether a row is not NULL.
func (v *Vector) IsValid(row int) bool { return v.Valid == nil || v.Valid.Has(row) }

// StringAt returns a row of a String vector.
func (v *Vector) StringAt(row int) []byte {
	if v.Dictionary != nil {
		v, row = &v.Dictionary.Vector, int(v.Codes[row])
	}
	return v.Bytes[v.Offsets[row]:v.Offsets[row+1]]
}

// DecimalAt returns a row of a Decimal vector, unscaled.
func (v *Vector) DecimalAt(row int) decimal.Int128 {
	if v.Wide != nil {
		return v.Wide[row]
	}
	return decimal.FromInt64(v.Int64[row])
}

// IntAt returns a row of an integer, Date or Bool vector.
func (v *Vector) IntAt(row int) int64 {
	switch v.Type.Kind {
	case Int64:
		return v.Int64[row]
	case Bool:
		return int64(v.Bits[row>>6] >> (row & 63) & 1)
	default:
		return int64(v.Int32[row])
	}
}

// Batch is a set of rows. It and its vectors are valid until its producer is asked for the next.
type Batch struct {
	// Len is the length of each column, selected or not. It is not zero. There may be no columns.
	Len     int
	Columns []*Vector
	// Selection has a bit set for each row that exists. It is nil when all do.
	Selection Bitmap
}

// Rows returns the number of selected rows.
func (b *Batch) Rows() int {
	if b.Selection == nil {
		return b.Len
	}
	return b.Selection.Count()
}
