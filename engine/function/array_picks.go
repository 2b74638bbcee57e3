package function

import (
	"slices"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// noElement is the index of an element that is NULL because there is none.
const noElement = -1

// elementPicks lists elements, each by its source and its index there, so that they are copied a column at a time.
type elementPicks struct {
	sources, indexes          []int32
	sourceBuffer, indexBuffer memory.Buffer[int32]
}

// reset makes room for all that will be added.
func (p *elementPicks) reset(c *call, capacity int) {
	vector.CheckOffset(capacity)
	p.sources, p.indexes = p.sourceBuffer.Resize(c.account, capacity)[:0], p.indexBuffer.Resize(c.account, capacity)[:0]
}

func (p *elementPicks) add(source, index int) {
	p.sources, p.indexes = append(p.sources, int32(source)), append(p.indexes, int32(index))
}

func (p *elementPicks) addRange(source, start, end int) {
	for index := start; index < end; index++ {
		p.add(source, index)
	}
}

func (p *elementPicks) addNulls(count int) {
	for range count {
		p.add(0, noElement)
	}
}

// fill completes the arrays that c.out has started, with what pick adds for each row that is not NULL.
func (p *elementPicks) fill(c *call, capacity int, sources []*vector.Vector, pick func(row int)) *vector.Vector {
	p.list(c, capacity, pick)
	p.copyTo(c.out.Child(0), c.Type.Element(), sources...)
	return c.out.Vector()
}

// list is fill without the copy.
func (p *elementPicks) list(c *call, capacity int, pick func(row int)) {
	out := c.out.Vector()
	p.reset(c, capacity)
	for row := range c.rows {
		if out.IsValid(row) {
			pick(row)
		}
		out.Offsets[row+1] = int32(len(p.indexes))
	}
}

// copyTo makes a vector of the picks.
func (p *elementPicks) copyTo(target *vector.Storage, t vector.Type, sources ...*vector.Vector) *vector.Vector {
	source := sources[0]
	isFixedWidth := source.Type.Kind < vector.String || source.Dictionary != nil
	switch {
	case len(sources) > 1:
		target.Interleave(t, sources, p.sources, p.indexes)
	case !isFixedWidth || source.Len == 0 || !slices.Contains(p.indexes, noElement):
		target.Take(source, p.indexes)
	default:
		// Gathering any value under a NULL is faster than a test for each row.
		for i, index := range p.indexes {
			p.sources[i] = max(index, 0)
		}
		target.Gather(source, p.sources)
		valid := target.Validity()
		for i, index := range p.indexes {
			valid[i>>6] &^= uint64(uint32(index)>>31) << (i & 63)
		}
	}
	return target.Narrow()
}

// alternate returns the first row of each column, then the second of each, and so on.
func (p *elementPicks) alternate(c *call, target *vector.Storage, t vector.Type, columns []*vector.Vector) *vector.Vector {
	switch len(columns) {
	case 0:
		return target.ResetEmpty(t)
	case 1:
		return columns[0]
	}
	p.reset(c, c.rows*len(columns))
	for row := range c.rows {
		for source := range columns {
			p.add(source, row)
		}
	}
	return p.copyTo(target, t, columns...)
}

// elementsOf returns the elements of each vector of arrays, and how many there are in all.
func elementsOf(arrays ...*vector.Vector) (elements []*vector.Vector, total int) {
	for _, v := range arrays {
		elements, total = append(elements, v.Elements()), total+v.Elements().Len
	}
	return elements, total
}
