package vector

import (
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/memory"
)

// Appender builds a column of any type a value at a time, when the number of values is not known ahead.
// An array's elements, or each of a struct's fields, are appended to Child, and End then adds the row.
type Appender struct {
	account *memory.Account
	t       Type
	// room has the slices at their full capacity.
	room, vector     Vector
	length, capacity int
	hasNulls         bool
	values, bytes    memory.Buffer[byte]
	valid            memory.Buffer[uint64]
	children         []*Appender
	members          []*Vector
}

// NewAppender returns an empty appender that allocates from an account.
func NewAppender(account *memory.Account, t Type) *Appender {
	a := &Appender{account: account, t: t}
	for _, member := range t.Members() {
		child := NewAppender(account, member)
		a.children, a.members = append(a.children, child), append(a.members, &child.vector)
	}
	return a
}

// Type returns the column's type.
func (a *Appender) Type() Type { return a.t }

// Len returns the number of rows.
func (a *Appender) Len() int { return a.length }

// Child returns the appender of a member.
func (a *Appender) Child(i int) *Appender { return a.children[i] }

// Truncate keeps the first n rows, and drops what was appended to the children since.
func (a *Appender) Truncate(n int) {
	if a.length = n; n == 0 {
		a.hasNulls = false
	} else if a.t.Kind == Array {
		n = int(a.room.Offsets[n])
	}
	for _, child := range a.children {
		child.Truncate(n)
	}
}

// Vector returns the rows so far. It is valid until the appender next changes.
func (a *Appender) Vector() *Vector {
	if a.capacity == 0 {
		a.grow()
	}
	n, v := a.length, &a.vector
	*v = Vector{Type: a.t, Len: n, Bytes: a.room.Bytes, Children: a.members}
	v.Int32, v.Int64, v.Float64, v.Wide = prefix(a.room.Int32, n), prefix(a.room.Int64, n), prefix(a.room.Float64, n), prefix(a.room.Wide, n)
	v.Offsets = prefix(a.room.Offsets, n+1)
	if v.Bits = prefix(a.room.Bits, Words(n)); v.Bits != nil {
		v.Bits.Truncate(n)
	}
	if a.hasNulls {
		v.Valid = a.room.Valid[:Words(n)]
		v.Valid.Truncate(n)
	}
	for _, child := range a.children {
		child.Vector()
	}
	return v
}

func prefix[S ~[]T, T any](all S, n int) S {
	if all == nil {
		return nil
	}
	return all[:n]
}

// Free drops the rows and gives the memory back. The appender can be used again.
func (a *Appender) Free() {
	a.values.Free(a.account)
	a.bytes.Free(a.account)
	a.valid.Free(a.account)
	a.room, a.length, a.capacity, a.hasNulls = Vector{}, 0, 0, false
	for _, child := range a.children {
		child.Free()
	}
}

// next adds a valid row, and returns it.
func (a *Appender) next() int {
	if a.length == a.capacity {
		a.grow()
	}
	a.room.Valid.Set(a.length)
	a.length++
	return a.length - 1
}

func (a *Appender) grow() {
	n, room := max(64, 2*a.capacity), &a.room
	room.Valid = a.valid.Extend(a.account, Words(n))
	switch kind := a.t.Kind; {
	case kind == Bool:
		room.Bits = memory.Cast[uint64](a.values.Extend(a.account, 8*Words(n)))
	case a.t.Precision > decimal.MaxNarrowPrecision:
		room.Wide = memory.Cast[decimal.Int128](a.values.Extend(a.account, 16*n))
	case kind == Int64 || kind == Decimal:
		room.Int64 = memory.Cast[int64](a.values.Extend(a.account, 8*n))
	case kind == Float64:
		room.Float64 = memory.Cast[float64](a.values.Extend(a.account, 8*n))
	case kind == String || kind == Array:
		room.Offsets = memory.Cast[int32](a.values.Extend(a.account, 4*(n+1)))
		room.Offsets[0] = 0
	case kind != Struct:
		room.Int32 = memory.Cast[int32](a.values.Extend(a.account, 4*n))
	}
	a.capacity = n
}
