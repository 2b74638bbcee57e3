package function

import (
	"math"
	"math/bits"

	"bellows.dev/bellows/engine/hash"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// elementSet is a hash table of the elements, or keys, of one row of one or two vectors of arrays.
type elementSet struct {
	zerosDiffer      bool
	account          *memory.Account
	arrays, elements []*vector.Vector
	hashes           [2][]uint64
	hashBuffers      [2]memory.Buffer[uint64]
	slots            []elementSetSlot
	slotBuffer       memory.Buffer[elementSetSlot]
	shift            int
}

type elementSetSlot struct {
	at int32
	// note is the caller's, and starts at 0.
	note int32
	side uint8
	used bool
}

// load starts a batch.
func (s *elementSet) load(c *call, arrays, elements []*vector.Vector) {
	s.account, s.arrays, s.elements = c.account, arrays, elements
	for side, v := range elements {
		s.hashes[side] = s.hashBuffers[side].Resize(c.account, v.Len)
		hash.Keys(elements[side:side+1], s.hashes[side])
	}
}

// startRow empties the set, and makes room for all of a row's elements.
func (s *elementSet) startRow(row int) {
	count := 0
	for _, arrays := range s.arrays {
		count += int(arrays.Offsets[row+1] - arrays.Offsets[row])
	}
	width := bits.Len(uint(count)) + 1
	if s.shift = 64 - width; 1<<width > cap(s.slots) {
		s.slots = s.slotBuffer.Resize(s.account, 1<<width)
	}
	s.slots = s.slots[:1<<width]
	clear(s.slots)
}

// find returns the slot that has an element's value, or the unused one where it belongs.
func (s *elementSet) find(side, at int) *elementSetSlot {
	code, x := s.hashes[side][at], s.elements[side]
	for i := int(code >> s.shift); ; i = (i + 1) & (len(s.slots) - 1) {
		slot := &s.slots[i]
		if !slot.used || s.hashes[slot.side][slot.at] == code && s.equal(x, at, s.elements[slot.side], int(slot.at)) {
			return slot
		}
	}
}

func (s *elementSet) equal(x *vector.Vector, i int, y *vector.Vector, j int) bool {
	if s.zerosDiffer && x.Type.Kind == vector.Float64 && isNegativeZeroAt(x, i) != isNegativeZeroAt(y, j) {
		return false
	}
	return vector.Compare(x, i, y, j) == 0
}

func isNegativeZeroAt(doubles *vector.Vector, row int) bool {
	return math.Float64bits(doubles.Float64[row]) == 1<<63 && doubles.IsValid(row)
}

func (s *elementSet) add(side, at int) (slot *elementSetSlot, isNew bool) {
	if slot = s.find(side, at); slot.used {
		return slot, false
	}
	*slot = elementSetSlot{at: int32(at), side: uint8(side), used: true}
	return slot, true
}

func (s *elementSet) addAll(side, row int) {
	for at, end := s.arrays[side].Span(row); at < end; at++ {
		s.add(side, at)
	}
}
