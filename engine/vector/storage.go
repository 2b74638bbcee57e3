package vector

import (
	"errors"
	"math"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/memory"
)

// Storage owns the memory of one vector, and reuses it from batch to batch.
type Storage struct {
	account *memory.Account
	vector  Vector
	valid   memory.Buffer[uint64]
	values  memory.Buffer[byte]
	bytes   memory.Buffer[byte]

	children []*Storage
	members  []*Vector
	rows     memory.Buffer[int32]
}

// ErrTooLarge is the panic of a column that outgrows its offsets.
var ErrTooLarge = errors.New("a column of a batch holds more than 2 GiB of strings, or 2^31 elements: lower spark.bellows.batchSize")

// CheckOffset returns an offset as vectors hold it, and panics with ErrTooLarge if it does not fit.
func CheckOffset(offset int) int32 {
	if offset > math.MaxInt32 {
		panic(ErrTooLarge)
	}
	return int32(offset)
}

// NewStorage returns storage that allocates from an account.
func NewStorage(account *memory.Account) *Storage { return &Storage{account: account} }

// Vector returns the current vector.
func (s *Storage) Vector() *Vector { return &s.vector }

// Reset starts a vector of n rows and no NULL. Booleans start false, other values are unspecified,
// and a decimal is 64 bits wide. Strings are then set with SetString.
func (s *Storage) Reset(t Type, n int) *Vector {
	s.vector = Vector{Type: t, Len: n}
	v := &s.vector
	switch t.Kind {
	case Array, Struct:
		return s.resetWithOwnChildren(t, n)
	case Bool:
		v.Bits = resize[uint64](s, 8*Words(n))
		clear(v.Bits)
	case Int64, Decimal:
		v.Int64 = resize[int64](s, 8*n)
	case Float64:
		v.Float64 = resize[float64](s, 8*n)
	case String:
		v.Offsets = resize[int32](s, 4*(n+1))
		v.Offsets[0] = 0
		v.Bytes = s.bytes.Slice()
	default:
		v.Int32 = resize[int32](s, 4*n)
	}
	return v
}

// ResetWide is Reset for a decimal that is 128 bits wide.
func (s *Storage) ResetWide(t Type, n int) *Vector {
	s.vector = Vector{Type: t, Len: n, Wide: resize[decimal.Int128](s, 16*n)}
	return &s.vector
}

// ResetCodes is Reset for strings that are codes into a dictionary.
func (s *Storage) ResetCodes(dictionary *Dictionary, n int) *Vector {
	s.vector = Vector{Type: dictionary.Type, Len: n, Codes: resize[int32](s, 4*n), Dictionary: dictionary}
	return &s.vector
}

func resize[T any](s *Storage, size int) []T {
	return memory.Cast[T](s.values.Resize(s.account, size))
}

// Validity returns the vector's validity bitmap. If it had none, it gets one with every row valid.
func (s *Storage) Validity() Bitmap {
	if s.vector.Valid == nil {
		s.vector.Valid = s.valid.Resize(s.account, Words(s.vector.Len))
		s.vector.Valid.Fill(s.vector.Len)
	}
	return s.vector.Valid
}

// SetString sets a row of a flat string vector. Every row is set in order, a NULL one to nil.
func (s *Storage) SetString(row int, value []byte) {
	v := &s.vector
	start := int(v.Offsets[row])
	end := start + len(value)
	if end > len(v.Bytes) {
		s.ReserveBytes(end)
	}
	copy(v.Bytes[start:], value)
	v.Offsets[row+1] = int32(end)
}

// ReserveBytes makes a flat string vector's Bytes at least size long, and keeps what they hold.
func (s *Storage) ReserveBytes(size int) {
	if size > len(s.vector.Bytes) {
		CheckOffset(size)
		s.vector.Bytes = s.bytes.Grow(s.account, min(size+size/4, math.MaxInt32))
	}
}

// Free gives the memory back before the account closes. The storage can be used again.
func (s *Storage) Free() {
	s.valid.Free(s.account)
	s.values.Free(s.account)
	s.bytes.Free(s.account)
	s.rows.Free(s.account)
	for _, child := range s.children {
		child.Free()
	}
	s.vector = Vector{}
}
