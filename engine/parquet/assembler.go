package parquet

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// assembler makes a field's vector of what the leaves under it have read.
type assembler struct {
	field *field
	// leaf is the field's own, or one under it whose levels serve. It is nil for a field that the file lacks.
	leaf     *columnReader
	members  []*assembler
	children []*vector.Vector
	storage  *vector.Storage
	masks    levelMasks
	elements memory.Buffer[uint64]
}

func newAssembler(account *memory.Account, f *field, readers map[*field]*columnReader) *assembler {
	a := &assembler{field: f, leaf: readers[f], storage: vector.NewStorage(account), masks: levelMasks{account: account}}
	if f.witness != nil {
		a.leaf = readers[f.witness]
		a.leaf.isMember = true
	}
	for i := range f.members {
		member := newAssembler(account, &f.members[i], readers)
		if a.members = append(a.members, member); member.leaf == nil {
			continue
		}
		// The fewer lists a leaf is in, the fewer levels it has.
		if member.leaf.isMember = true; a.leaf == nil || member.leaf.field.repetition < a.leaf.field.repetition {
			a.leaf = member.leaf
		}
	}
	a.children = make([]*vector.Vector, len(a.members))
	return a
}

// assemble returns the field's values, which its parent takes to be so many. In a damaged file, leaves may disagree.
func (a *assembler) assemble(rows int) (_ *vector.Vector, err error) {
	f := a.field
	switch {
	case f.stored != nil && a.leaf.vector.Len != rows:
		return nil, errLevels
	case f.stored != nil:
		return a.leaf.vector, nil
	case f.isMissing() && rows == 0:
		return a.storage.ResetEmpty(f.Type), nil
	case f.isMissing():
		return a.storage.Repeat(f.fill, rows), nil
	}
	count, valid := a.masks.locate(a.leaf.levels, f.place)
	if count != rows {
		return nil, errLevels
	}
	var elements vector.Bitmap
	if f.Type.Kind == vector.Array {
		elements = a.masks.mark(a.leaf.levels, f.members[0].place, &a.elements)
		count = elements.Count()
	}
	for i, member := range a.members {
		if a.children[i], err = member.assemble(count); err != nil {
			return nil, err
		}
	}
	v := a.storage.ResetNested(f.Type, rows, a.children...)
	if v.Valid = valid; f.Type.Kind == vector.Array {
		if a.masks.measure(elements, v.Offsets); v.Offsets[0] != 0 {
			return nil, errLevels
		}
	}
	return v, nil
}

func (a *assembler) free() {
	a.storage.Free()
	a.masks.free()
	a.elements.Free(a.masks.account)
	for _, member := range a.members {
		member.free()
	}
}
