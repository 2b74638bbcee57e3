package window

import (
	"fmt"
	"math/bits"

	"bellows.dev/bellows/engine/frame"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/spill"
	"bellows.dev/bellows/engine/vector"
)

// A tape keeps minResidentPages in memory whatever the pressure, so that small partitions never spill.
const minResidentPages = 3

// abort is the panic that carries a failed read or a cancellation out of the loops over rows.
type abort struct{ err error }

func check(err error) {
	if err != nil {
		panic(abort{err})
	}
}

// store is what the tapes of one window share. They number rows from the start of the input.
type store struct {
	task    *operator.Task
	metrics operator.Metrics
	// A page has 1<<shift rows.
	shift uint
	tapes []*tape
	// resident is the bytes of the full pages in memory, and spilled the number of the others.
	resident int64
	spilled  int
	file     *spill.File
	encoder  *frame.Encoder
}

func newStore(task *operator.Task, metrics operator.Metrics) *store {
	s := &store{
		task: task, metrics: metrics, shift: uint(bits.Len(uint(task.BatchRows)) - 1),
		file: spill.Create(task.Memory, task.SpillDirectories, nil), encoder: frame.NewEncoder(task.Memory),
	}
	task.OnClose(s.file.Close)
	return s
}

// release drops the pages that lie wholly before a row.
func (s *store) release(row int) {
	for _, t := range s.tapes {
		for ; t.first < row>>s.shift && len(t.pages) > 0; t.first, t.pages = t.first+1, t.pages[1:] {
			s.drop(t.pages[0])
		}
	}
}

func (s *store) drop(p page) {
	if p.rows != nil {
		s.resident -= p.size
		p.rows.Free()
	} else if s.spilled--; s.spilled == 0 {
		s.file.Close()
	}
}

// free drops everything.
func (s *store) free() {
	s.release(1 << 62)
	s.encoder.Free()
	for _, t := range s.tapes {
		t.open.Free()
		for _, c := range t.cursors {
			c.free()
		}
	}
}

// tape is a column that grows at its end and is released from its start.
type tape struct {
	*store
	types []vector.Type
	// pages are full, and the first of them is page number first.
	pages   []page
	first   int
	open    *vector.Builder
	cursors []*cursor
	// repeats says that one value may fill a page of the output, and then longest is the largest so far.
	repeats bool
	longest int
}

// page is rows in memory or, when that is nil, a part of the store's file.
type page struct {
	rows         *vector.Builder
	offset, size int64
}

func (s *store) newTape(t vector.Type) *tape {
	made := &tape{store: s, types: []vector.Type{t}}
	made.open = vector.NewBuilder(s.task.Memory, made.types)
	s.tapes = append(s.tapes, made)
	return made
}

func (t *tape) append(values *vector.Vector, rows []int32) {
	if t.repeats {
		for _, row := range rows {
			t.longest = max(t.longest, values.VariableBytes(int(row), int(row)+1))
		}
	}
	for len(rows) > 0 {
		count := min(len(rows), 1<<t.shift-t.open.Len())
		t.open.AppendRows([]*vector.Vector{values}, rows[:count])
		if rows = rows[count:]; t.open.Len() == 1<<t.shift {
			t.seal()
		}
	}
}

func (t *tape) seal() {
	// Asking for as much again leaves half of the task's share to the other operators.
	if size := t.open.Size(); len(t.pages) < minResidentPages || t.task.Memory.Allows(t.resident+size) {
		t.pages, t.resident = append(t.pages, page{rows: t.open, size: size}), t.resident+size
		t.open = vector.NewBuilder(t.task.Memory, t.types)
		return
	}
	offset := t.file.Size()
	size, err := t.file.WriteFrame(t.encoder.Encode(t.open.Batch()))
	check(err)
	for _, c := range t.cursors {
		if c.page == t.first+len(t.pages) {
			c.page = -1
		}
	}
	t.pages = append(t.pages, page{offset: offset, size: size})
	t.spilled++
	t.metrics[operator.SpillBytes] += size
	t.open.Reset()
}

// cursor reads a tape, and holds one page of it.
type cursor struct {
	*vector.Vector
	page    int
	shift   uint
	tape    *tape
	encoded memory.Buffer[byte]
	decoder *frame.Decoder
}

func (t *tape) newCursor() *cursor {
	c := &cursor{page: -1, shift: t.shift, tape: t, decoder: frame.NewDecoder(t.task.Memory, t.types)}
	t.cursors = append(t.cursors, c)
	return c
}

// seek makes the cursor's vector hold a row, and returns the row's index in it.
func (c *cursor) seek(row int) int {
	if row>>c.shift != c.page {
		c.load(row)
	}
	return row - c.page<<c.shift
}

func (c *cursor) valid(row int) bool {
	index := c.seek(row)
	return c.IsValid(index)
}

func (c *cursor) key(row int) []byte {
	index := c.seek(row)
	return c.StringAt(index)
}

func (c *cursor) load(row int) {
	t := c.tape
	c.page = row >> c.shift
	held := page{rows: t.open}
	if index := c.page - t.first; index < len(t.pages) {
		held = t.pages[index]
	}
	c.hold(held)
}

func (c *cursor) hold(held page) {
	t := c.tape
	check(t.task.Check())
	if held.rows != nil {
		c.Vector = held.rows.Batch().Columns[0]
		return
	}
	encoded := c.encoded.Resize(t.task.Memory, int(held.size))
	if _, err := t.file.ReadAt(encoded, held.offset); err != nil {
		check(fmt.Errorf("reading spilled data: %w", err))
	}
	batch, err := c.decoder.Decode(encoded)
	check(err)
	c.Vector = batch.Columns[0]
}

func (c *cursor) free() {
	c.encoded.Free(c.tape.task.Memory)
	c.decoder.Free()
}
