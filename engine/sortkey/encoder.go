// Package sortkey turns rows into keys whose order as bytes is Spark's order of the rows.
//
// Two keys are equal exactly when Spark's ordering ties the rows, and no key is a proper prefix of
// another. A key depends on values and types only, so keys of different batches can be compared.
package sortkey

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// Order is how one column sorts. The zero value is Spark's default: ascending, with NULLs first.
type Order struct {
	Descending, NullsLast bool
}

// A column's part of a key starts with one of these.
const (
	nullFirst = iota
	notNull
	nullLast
)

func (o Order) nullMarker() byte {
	if o.NullsLast {
		return nullLast
	}
	return nullFirst
}

// flip is what to XOR a value's bits with.
func (o Order) flip() uint64 {
	if o.Descending {
		return ^uint64(0)
	}
	return 0
}

// Type is the type of a vector of keys.
var Type = vector.Type{Kind: vector.String}

// Encoder makes the keys of one batch at a time.
type Encoder struct {
	account *memory.Account
	orders  []Order
	keys    *vector.Storage
	ends    memory.Buffer[int32]
	words   memory.Buffer[uint64]
	nested  flattener
}

// NewEncoder returns an encoder for columns that sort in the given ways, the first column first.
func NewEncoder(account *memory.Account, orders []Order) *Encoder {
	return &Encoder{account: account, orders: orders, keys: vector.NewStorage(account), nested: flattener{strings: vector.NewStorage(account)}}
}

// Encode returns the keys of all n rows of the columns, selected or not, as a flat vector of strings
// with no NULL. It is valid until the next call.
func (e *Encoder) Encode(columns []*vector.Vector, n int) *vector.Vector {
	columns = e.nested.flatten(columns, n)
	keys := e.keys.Reset(Type, n)
	ends := e.ends.Resize(e.account, n)
	clear(ends)
	fixed := len(columns)
	for _, column := range columns {
		if fixed += width(column.Type); column.Type.Kind == vector.String {
			addStringLengths(column, ends)
		}
	}
	total := 0
	for row, length := range ends {
		ends[row] = int32(total)
		total += fixed + int(length)
		keys.Offsets[row+1] = int32(total)
	}
	e.keys.ReserveBytes(total)
	for i, column := range columns {
		if column.Type.Kind == vector.String {
			putStrings(column, e.orders[i], keys.Bytes, ends)
		} else {
			e.putFixed(column, e.orders[i], keys.Bytes, ends)
		}
	}
	return keys
}

// Free gives the memory back. The encoder can be used again.
func (e *Encoder) Free() {
	e.keys.Free()
	e.nested.strings.Free()
	e.ends.Free(e.account)
	e.words.Free(e.account)
}
