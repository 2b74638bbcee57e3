package join

import (
	"math/bits"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// index finds the build rows of a slot. It is a bitmap of the slots in use, small enough to stay in
// the cache and to reject most absent keys by itself. A slot's rank among those in use leads to its
// rows. No step loops or branches on the data, so the processor overlaps a batch's cache misses.
type index struct {
	slotting
	// words has one slot more than count, which is never in use.
	words memory.Buffer[word]
	// The rows of rank r are order[starts[r]:starts[r+1]], or just order[r] when unique.
	starts, order memory.Buffer[int32]
	unique        bool
	// ascending says that order[r] is r.
	ascending bool
}

// word has the bits of 32 slots, and the number of slots in use before them.
type word struct{ used, before uint32 }

func rankOf(words []word, slot uint64) int32 {
	w := words[slot>>5]
	return int32(w.before) + int32(bits.OnesCount32(w.used&(1<<(slot&31)-1)))
}

// build indexes some of a table's n rows. A slot lists its rows in the order given, unless only its use matters.
func (x *index) build(account *memory.Account, keys []*vector.Vector, n int, rows []int32, onlyUse bool) {
	var scratch memory.Buffer[uint64]
	defer scratch.Free(account)
	slots := scratch.Resize(account, n)
	x.assign(keys, slots)
	words := x.words.Grow(account, int(x.count>>5)+1)
	for _, row := range rows {
		words[slots[row]>>5].used |= 1 << (slots[row] & 31)
	}
	if onlyUse {
		return
	}
	used := 0
	for i := range words {
		words[i].before = uint32(used)
		used += bits.OnesCount32(words[i].used)
	}
	order := x.order.Resize(account, len(rows))
	if x.unique = used == len(rows); x.unique {
		var moved int32
		for _, row := range rows {
			rank := rankOf(words, slots[row])
			order[rank] = row
			moved |= rank ^ row
		}
		x.ascending = moved == 0
		return
	}
	// A counting sort. starts[r+1] goes from the start of rank r to its end.
	starts := x.starts.Grow(account, used+2)
	for _, row := range rows {
		slots[row] = uint64(rankOf(words, slots[row]))
	}
	for _, row := range rows {
		starts[slots[row]+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for _, row := range rows {
		next := &starts[slots[row]+1]
		order[*next] = row
		*next++
	}
}

// test sets each row's slot, and its bit in hits if the slot is in use. It ignores NULLs.
func (x *index) test(keys []*vector.Vector, scratch *memory.Buffer[uint64], account *memory.Account, slots []uint32, hits vector.Bitmap) {
	single, n := x.exact && len(keys) == 1, len(slots)
	switch {
	case single && keys[0].Int32 != nil:
		kernels.OffsetsInt32(keys[0].Int32[:n], int32(x.spans[0].least), uint32(x.count), slots)
	case single && keys[0].Int64 != nil:
		kernels.OffsetsInt64(keys[0].Int64[:n], x.spans[0].least, uint32(x.count), slots)
	default:
		wide := scratch.Resize(account, n)
		x.assign(keys, wide)
		kernels.OffsetsInt64(memory.Cast[int64](wide), 0, uint32(x.count), slots)
	}
	kernels.GatherLowBits(memory.Cast[uint64](x.words.Slice()), memory.Cast[int32](slots), hits)
}

func (x *index) size() int64 { return x.words.Size() + x.starts.Size() + x.order.Size() }

func (x *index) free(account *memory.Account) {
	x.words.Free(account)
	x.starts.Free(account)
	x.order.Free(account)
	*x = index{}
}
