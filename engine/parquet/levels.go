package parquet

import (
	"errors"
	"math/bits"
	"slices"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

var errLevels = errors.New("its levels are corrupt")

// levels are those of a leaf's entries in one batch.
type levels struct {
	count int
	// repetitions is nil outside any list. Then definitions is nil too, if every entry has a value.
	repetitions, definitions []int32
}

func readLevels(from *hybridDecoder, into []int32, most int32) error {
	if err := from.readIntegers(into); err != nil {
		return err
	}
	if kernels.MaxUnsigned32(into) > uint32(most) {
		return errLevels
	}
	return nil
}

// levelMasks turns levels into a field's validity and offsets, through bitmaps with a bit for each entry.
type levelMasks struct {
	account                *memory.Account
	starts, scratch, valid memory.Buffer[uint64]
	positions              memory.Buffer[int32]
}

// mark returns the entries that start a value of the field at a place.
func (m *levelMasks) mark(l levels, at place, into *memory.Buffer[uint64]) vector.Bitmap {
	starts := vector.Bitmap(into.Resize(m.account, vector.Words(l.count)))
	scratch := m.scratch.Resize(m.account, len(starts))
	kernels.CompareInt32Scalar(kernels.Le, l.repetitions, at.repetition, starts)
	if at.exists > 0 {
		kernels.CompareInt32Scalar(kernels.Ge, l.definitions, at.exists, scratch)
		starts.And(scratch)
	}
	return starts
}

// locate returns the number of a field's values, and their validity, which is nil when none is NULL.
func (m *levelMasks) locate(l levels, at place) (count int, valid vector.Bitmap) {
	if l.definitions == nil {
		return l.count, nil
	}
	if l.repetitions == nil {
		valid = m.valid.Resize(m.account, vector.Words(l.count))
		if kernels.CompareInt32Scalar(kernels.Ge, l.definitions, at.defined, valid); valid.Count() == l.count {
			valid = nil
		}
		return l.count, valid
	}
	starts := m.mark(l, at, &m.starts)
	count = starts.Count()
	defined := vector.Bitmap(m.scratch.Slice())
	kernels.CompareInt32Scalar(kernels.Ge, l.definitions, at.defined, defined)
	if defined.And(starts); slices.Equal(defined, starts) {
		return count, nil
	}
	valid = m.valid.Resize(m.account, vector.Words(count))
	if count == l.count {
		copy(valid, defined)
		return count, valid
	}
	positions := m.positions.Resize(m.account, l.count)
	kernels.GatherBits(defined, positions[:kernels.SelectIndexes(starts, positions)], valid)
	return count, valid
}

// measure follows locate for an array. It sets each offset to the number of elements before that array.
func (m *levelMasks) measure(elements vector.Bitmap, offsets []int32) {
	row, before := 0, 0
	for i, starts := range m.starts.Slice() {
		word := elements[i]
		for ; starts != 0; starts &= starts - 1 {
			offsets[row] = int32(before + bits.OnesCount64(word&(starts-1)&^starts))
			row++
		}
		before += bits.OnesCount64(word)
	}
	offsets[row] = vector.CheckOffset(before)
}

func (m *levelMasks) free() {
	m.starts.Free(m.account)
	m.scratch.Free(m.account)
	m.valid.Free(m.account)
	m.positions.Free(m.account)
}
