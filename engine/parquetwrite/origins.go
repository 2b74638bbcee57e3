package parquetwrite

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// noPlace is the place of a string that came flat, or in a dictionary too large to pay.
const noPlace = 0

// origins says which of a page's strings came as the same entry of a dictionary, so that only the first is looked up.
type origins struct {
	// places has an index into known for each string.
	places memory.Buffer[int32]
	// known has a code of the file's dictionary plus one, or zero.
	known memory.Buffer[int32]
	// The entries of this dictionary have their places from base on.
	dictionary uint64
	base       int32
}

func (o *origins) append(account *memory.Account, v *vector.Vector, rows []int32) {
	places, d := extend(account, &o.places, len(rows)), v.Dictionary
	size := len(o.known.Grow(account, max(noPlace+1, len(o.known.Slice()))))
	if d == nil || d.ID != o.dictionary && d.Len > len(rows) {
		clear(places)
		return
	}
	if d.ID != o.dictionary {
		o.dictionary, o.base = d.ID, int32(size)
		o.known.Grow(account, size+d.Len)
	}
	for i, row := range rows {
		places[i] = o.base + v.Codes[row]
	}
}

func (o *origins) clear(account *memory.Account) {
	truncate(account, &o.places, 0)
	truncate(account, &o.known, 0)
	o.dictionary = 0
}

func (o *origins) free(account *memory.Account) {
	o.places.Free(account)
	o.known.Free(account)
}
