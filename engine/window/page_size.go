package window

import (
	"math/bits"

	"bellows.dev/bellows/engine/frame"
	"bellows.dev/bellows/engine/vector"
)

const (
	// pageBytes is what the strings and elements of a page should take, since each tape and cursor holds a few pages.
	pageBytes = 1 << 20
	// minShift keeps one huge string from slowing all the rows after it.
	minShift = 4
)

// fitPages makes pages shorter, for good, once the strings of an open one, or of the output, grow too large.
func (s *store) fitPages() {
	before, after := s.shift, s.shift
	for _, t := range s.tapes {
		if size := t.open.Batch().Columns[0].VariableBytes(0, t.open.Len()); size > 2*pageBytes {
			after = min(after, shiftFor(size/t.open.Len()))
		}
		if t.longest<<before > 2*pageBytes {
			after = min(after, shiftFor(t.longest))
		}
	}
	if after == before {
		return
	}
	s.shift = after
	rows := make([]int32, 1<<before)
	for i := range rows {
		rows[i] = int32(i)
	}
	for _, t := range s.tapes {
		t.first <<= before - after
		t.rewrite(rows)
	}
}

func shiftFor(rowBytes int) uint { return uint(max(minShift, bits.Len(uint(pageBytes/rowBytes))-1)) }

// rewrite appends the tape's rows anew. rows counts those of an old page.
func (t *tape) rewrite(rows []int32) {
	for _, c := range t.cursors {
		c.page, c.shift = -1, t.shift
		c.free()
	}
	reader := &cursor{tape: t, decoder: frame.NewDecoder(t.task.Memory, t.types)}
	pages := append(t.pages, page{rows: t.open})
	t.pages, t.open = nil, vector.NewBuilder(t.task.Memory, t.types)
	for _, old := range pages {
		reader.hold(old)
		t.append(reader.Vector, rows[:reader.Len])
		t.drop(old)
	}
	reader.free()
}
