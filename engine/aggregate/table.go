// Package aggregate numbers the groups of a hash aggregate, and keeps their state in columns.
package aggregate

import (
	"math/bits"

	"bellows.dev/bellows/engine/hash"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	minimumSlots = 1024
	groupBits    = 1<<32 - 1
)

// table gives each distinct key the next group number. It first trusts the hashes, a batch at a
// time, then compares the keys a column at a time, and goes back for the rare row that differs.
type table struct {
	account *memory.Account
	// A used slot has the upper half of a key's hash above the group number plus one. The top bits
	// choose the slot, so that growing moves the slots in order.
	slots memory.Buffer[uint64]
	shift int
	keys  *vector.Builder

	hashes, homes memory.Buffer[uint64]
	lists         memory.Buffer[int32]
	comparer      comparer
}

func (t *table) reserve(groups int) {
	size := max(minimumSlots, len(t.slots.Slice()))
	for size*5 < groups*8 {
		size *= 2
	}
	if size == len(t.slots.Slice()) {
		return
	}
	var larger memory.Buffer[uint64]
	slots, mask := larger.Grow(t.account, size), uint64(size-1)
	t.shift = bits.LeadingZeros64(mask)
	for _, slot := range t.slots.Slice() {
		if slot == 0 {
			continue
		}
		at := slot >> t.shift
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = slot
	}
	t.slots.Free(t.account)
	t.slots = larger
}

// assign sets the group of each of the rows, adding groups as needed.
func (t *table) assign(keys []*vector.Vector, rows, groups []int32) {
	t.reserve(t.keys.Len() + len(rows))
	hashes := t.hashes.Resize(t.account, len(groups))
	hash.Bits(keys, hashes)
	added, found := t.findHashes(hashes, rows, groups)
	t.keys.AppendRows(keys, added)
	for _, row := range t.comparer.different(t.account, keys, t.keys.Batch().Columns, found, groups) {
		groups[row] = t.findKey(keys, row, hashes[row])
	}
}

// findHashes gives each row the first group that has its hash, or a new one.
func (t *table) findHashes(hashes []uint64, rows, groups []int32) (added, found []int32) {
	lists, homes := t.lists.Resize(t.account, 2*len(rows)), t.homes.Resize(t.account, len(rows))
	added, found = lists[:len(rows)], lists[len(rows):]
	slots, shift := t.slots.Slice(), t.shift&63
	for i, row := range rows {
		found[i] = int32(hashes[row] >> shift)
	}
	// Reading every row's first slot at once overlaps the cache misses.
	kernels.Gather64(memory.Cast[int64](slots), found, memory.Cast[int64](homes))
	added, found = added[:0], found[:0]
	mask, next := uint64(len(slots)-1), uint64(t.keys.Len())
	for i, row := range rows {
		tag, slot := hashes[row]&^groupBits, homes[i]
		if slot&^groupBits != tag || slot == 0 {
			at := tag >> shift
			for slots[at] != 0 && slots[at]&^groupBits != tag {
				at = (at + 1) & mask
			}
			if slot = slots[at]; slot == 0 {
				groups[row], added = int32(next), append(added, row)
				next++
				slots[at] = tag | next
				continue
			}
		}
		groups[row], found = int32(slot)-1, append(found, row)
	}
	return added, found
}

// findKey returns the group of a row whose hash is also that of another key.
func (t *table) findKey(keys []*vector.Vector, row int32, hash uint64) int32 {
	slots, tag := t.slots.Slice(), hash&^groupBits
	for at := tag >> t.shift; ; at = (at + 1) & uint64(len(slots)-1) {
		if slots[at] == 0 {
			t.keys.AppendRows(keys, []int32{row})
			slots[at] = tag | uint64(t.keys.Len())
			return int32(t.keys.Len() - 1)
		}
		group, same := int32(slots[at])-1, slots[at]&^groupBits == tag
		for i := 0; i < len(keys) && same; i++ {
			same = sameValue(keys[i], int(row), t.keys.Batch().Columns[i], int(group))
		}
		if same {
			return group
		}
	}
}

func (t *table) size() int64 { return t.slots.Size() + t.keys.Size() }

func (t *table) reset() {
	t.slots.Free(t.account)
	t.keys.Free()
}
