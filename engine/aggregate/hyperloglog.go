package aggregate

import (
	"math/bits"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/hash"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

const (
	registerBits     = 6
	registerMask     = 1<<registerBits - 1
	registersPerWord = 64 / registerBits
)

func init() {
	accumulators["hyperloglog"] = func(state *columns, function *expr.Aggregate) accumulator {
		width := len(function.State)
		indexBits := bits.Len(uint(width*registersPerWord)) - 1
		if 1<<indexBits/registersPerWord+1 != width || !allOfKind(function.State, vector.Int64) || !function.Merge && len(function.Args) != 1 {
			return nil
		}
		return &hyperLogLog{account: state.account, indexBits: indexBits, words: newWideColumn[uint64](state, width)}
	}
}

// hyperLogLog has 1<<indexBits registers for each group. The top bits of a hash choose one, which keeps
// the most leading zeros that the other bits have had, plus one.
type hyperLogLog struct {
	account   *memory.Account
	indexBits int
	words     *column[uint64]
	hashes    memory.Buffer[int64]
}

func (h *hyperLogLog) update(r *rows, args []*vector.Vector) error {
	words, hashes := h.words.Slice(), h.hashes.Resize(h.account, len(r.groups))
	hash.XXHash64(args, hash.Seed, hashes)
	for row := range r.active.Rows() {
		hashed := uint64(hashes[row])
		index, rank := hashed>>(64-h.indexBits), uint64(bits.LeadingZeros64(hashed<<h.indexBits|1<<(h.indexBits-1))+1)
		word, shift := &words[int(r.groups[row])*h.words.width+int(index/registersPerWord)], index%registersPerWord*registerBits
		if old := *word >> shift & registerMask; rank > old {
			*word += (rank - old) << shift
		}
	}
	return nil
}

func (h *hyperLogLog) merge(r *rows, states []*vector.Vector) error {
	words := h.words.Slice()
	for row := range r.active.Rows() {
		group := words[int(r.groups[row])*len(states):]
		for i, state := range states {
			group[i] = largerRegisters(group[i], uint64(state.Int64[row]))
		}
	}
	return nil
}

func largerRegisters(x, y uint64) (larger uint64) {
	if x == 0 || y == 0 {
		return x | y
	}
	for shift := 0; shift < registersPerWord*registerBits; shift += registerBits {
		larger |= max(x&(registerMask<<shift), y&(registerMask<<shift))
	}
	return larger
}

func (h *hyperLogLog) emit(first, n int, out []*vector.Storage) {
	width := h.words.width
	words := h.words.Slice()[first*width:]
	for i, storage := range out[:width] {
		values := storage.Reset(vector.Type{Kind: vector.Int64}, n).Int64
		for row := range values {
			values[row] = int64(words[row*width+i])
		}
	}
}
