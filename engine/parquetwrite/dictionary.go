package parquetwrite

import (
	"hash/maphash"
	"math/bits"

	"bellows.dev/bellows/engine/memory"
)

// Both tables probe linearly. When one is half full it becomes four times as large.
const smallestTable = 256

func (n *numbers) encode(codes []int32) {
	words := n.page.Slice()
	for len(words) > 0 {
		count := len(n.entries.Slice())
		if 2*count >= len(n.table.Slice()) {
			n.growTable()
		}
		table := n.table.Slice()
		entries := n.entries.Extend(n.account, len(table)/2)[:count]
		shift, mask, done := bits.LeadingZeros(uint(len(table)-1))&63, uint64(len(table)-1), 0
		for ; done < len(words) && 2*len(entries) < len(table); done++ {
			word := words[done]
			slot := hashWord(word) >> shift
			for table[slot] != 0 && entries[table[slot]-1] != word {
				slot = (slot + 1) & mask
			}
			if table[slot] == 0 {
				entries = append(entries, word)
				table[slot] = int32(len(entries))
			}
			codes[done] = table[slot] - 1
		}
		truncate(n.account, &n.entries, len(entries))
		words, codes = words[done:], codes[done:]
	}
}

func hashWord(word int64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	mixed := uint64(word) * golden
	return (mixed ^ mixed>>32) * golden
}

func (n *numbers) growTable() {
	table := n.table.Resize(n.account, max(smallestTable, 4*len(n.table.Slice())))
	clear(table)
	shift, mask := bits.LeadingZeros(uint(len(table)-1)), uint64(len(table)-1)
	for code, word := range n.entries.Slice() {
		slot := hashWord(word) >> shift
		for table[slot] != 0 {
			slot = (slot + 1) & mask
		}
		table[slot] = int32(code + 1)
	}
}

func (n *numbers) size() (entries, bytes int) {
	return len(n.entries.Slice()), len(n.entries.Slice()) * n.stored.width
}

func (n *numbers) seal(entries int) {
	truncate(n.account, &n.entries, entries)
	n.table.Free(n.account)
}

// stringSlot has a code plus one, or zero when it is free.
type stringSlot struct {
	hash uint32
	code int32
}

// The seed does not show in a file, since codes go by first appearance.
var seed = maphash.MakeSeed()

func (b *byteArrays) encode(codes []int32) {
	page, table := b.page.Slice(), b.table.Slice()
	entries, starts := b.entries.Slice(), b.starts.Slice()
	places, known := b.origins.places.Slice(), b.origins.known.Slice()
	for i := range codes {
		if code := known[places[i]]; code != 0 {
			codes[i], page = code-1, page[lengthBytes+len(plainString(page)):]
			continue
		}
		if 2*len(starts) >= len(table) {
			table = b.growTable()
		}
		value := plainString(page)
		hash, mask := hashString(value), uint32(len(table)-1)
		slot := hash & mask
		for table[slot].code != 0 &&
			(table[slot].hash != hash || string(plainString(entries[starts[table[slot].code-1]:])) != string(value)) {
			slot = (slot + 1) & mask
		}
		if table[slot].code == 0 {
			extend(b.account, &b.starts, 1)[0] = len(entries)
			copy(extend(b.account, &b.entries, lengthBytes+len(value)), page)
			entries, starts = b.entries.Slice(), b.starts.Slice()
			table[slot] = stringSlot{hash, int32(len(starts))}
		}
		codes[i], page = table[slot].code-1, page[lengthBytes+len(value):]
		known[places[i]], known[noPlace] = table[slot].code, 0
	}
}

// hashString takes a value that has the capacity of a word.
func hashString(value []byte) uint32 {
	if len(value) > 8 {
		return uint32(maphash.Bytes(seed, value))
	}
	return uint32(hashWord(int64(leadingWord(value))) >> 32)
}

func (b *byteArrays) growTable() []stringSlot {
	old := b.table
	defer old.Free(b.account)
	b.table = memory.Buffer[stringSlot]{}
	table := b.table.Grow(b.account, max(smallestTable, 4*len(old.Slice())))
	mask := uint32(len(table) - 1)
	for _, entry := range old.Slice() {
		if entry.code != 0 {
			slot := entry.hash & mask
			for table[slot].code != 0 {
				slot = (slot + 1) & mask
			}
			table[slot] = entry
		}
	}
	return table
}

func (b *byteArrays) size() (entries, bytes int) {
	return len(b.starts.Slice()), len(b.entries.Slice())
}

func (b *byteArrays) seal(entries int) {
	b.table.Free(b.account)
	switch starts := b.starts.Slice(); {
	case entries == 0:
		b.entries.Free(b.account)
		b.starts.Free(b.account)
	case entries < len(starts):
		truncate(b.account, &b.entries, starts[entries])
		truncate(b.account, &b.starts, entries)
	}
}
