package sorting

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

var codeType = vector.Type{Kind: vector.Int32}

// pool keeps the strings of a column that comes as small dictionaries. The sort then moves codes, and the
// operators after it get a dictionary too.
type pool struct {
	strings *vector.Builder
	// The strings of this dictionary are in the pool, from base on.
	dictionary uint64
	base       int32
	// all is the pool's strings, or nil if it has grown since.
	all    *vector.Dictionary
	codes  *vector.Storage
	stored vector.Vector
}

func isWorthPooling(column *vector.Vector) bool {
	const rowsPerString = 4
	return column.Dictionary != nil && rowsPerString*column.Dictionary.Len <= column.Len
}

func newPool(account *memory.Account, t vector.Type) *pool {
	return &pool{strings: vector.NewBuilder(account, []vector.Type{t}), codes: vector.NewStorage(account)}
}

// encode returns a column's places in the pool, which are valid until the next call.
func (p *pool) encode(column *vector.Vector) *vector.Vector {
	out, d := p.codes.Reset(codeType, column.Len), column.Dictionary
	out.Valid = column.Valid
	if d == nil || d.ID != p.dictionary && d.Len > column.Len {
		first := p.add(column)
		for row := range out.Int32 {
			out.Int32[row] = first + int32(row)
		}
		return out
	}
	if d.ID != p.dictionary {
		p.dictionary, p.base = d.ID, p.add(&d.Vector)
	}
	for row, code := range column.Codes {
		out.Int32[row] = p.base + code
	}
	return out
}

func (p *pool) add(strings *vector.Vector) (first int32) {
	first, p.all = int32(p.strings.Len()), nil
	p.strings.Append(&vector.Batch{Len: strings.Len, Columns: []*vector.Vector{strings}})
	return first
}

// decode views stored codes as strings, until more are encoded.
func (p *pool) decode(codes *vector.Vector) *vector.Vector {
	if p.all == nil {
		p.all = vector.NewDictionary(p.strings.Batch().Columns[0])
	}
	p.stored = vector.Vector{Type: p.all.Type, Len: codes.Len, Valid: codes.Valid, Codes: codes.Int32, Dictionary: p.all}
	return &p.stored
}

func (p *pool) free() {
	p.strings.Free()
	p.codes.Free()
}
