package sorting

import (
	"slices"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
)

// buffer sorts rows in memory. It is filled, sorted, read and reset, any number of times.
type buffer struct {
	task  *operator.Task
	types []vector.Type
	// rows has the keys as its last column.
	rows *vector.Builder
	// pools has one for each column that rows holds as codes.
	pools   map[int]*pool
	scratch []*vector.Vector
	order   memory.Buffer[int32]
	// unread is the sorted rows that next has not returned.
	unread  []int32
	columns []*vector.Storage
	batch   vector.Batch
}

func newBuffer(task *operator.Task, types []vector.Type) *buffer {
	b := &buffer{task: task, types: slices.Concat(types, []vector.Type{sortkey.Type})}
	b.rows, b.pools = vector.NewBuilder(task.Memory, b.types), map[int]*pool{}
	for range types {
		column := vector.NewStorage(task.Memory)
		b.columns, b.batch.Columns = append(b.columns, column), append(b.batch.Columns, column.Vector())
	}
	return b
}

func (b *buffer) newRows() *vector.Builder {
	types := slices.Clone(b.types)
	for i := range b.pools {
		types[i] = codeType
	}
	return vector.NewBuilder(b.task.Memory, types)
}

// choosePools judges by the first batch of an empty buffer, and holds until free.
func (b *buffer) choosePools(batch *vector.Batch) {
	for i, column := range batch.Columns {
		if b.pools[i] == nil && isWorthPooling(column) {
			b.pools[i] = newPool(b.task.Memory, b.types[i])
		}
	}
	b.rows.Free()
	b.rows = b.newRows()
}

func (b *buffer) add(batch *vector.Batch, keys *vector.Vector, selection vector.Bitmap) {
	b.scratch = append(append(b.scratch[:0], batch.Columns...), keys)
	for i, p := range b.pools {
		b.scratch[i] = p.encode(b.scratch[i])
	}
	b.rows.Append(&vector.Batch{Len: batch.Len, Columns: b.scratch, Selection: selection})
}

// stored returns the rows without their keys. It is valid until the next call.
func (b *buffer) stored() []*vector.Vector {
	b.scratch = append(b.scratch[:0], b.rows.Batch().Columns[:len(b.columns)]...)
	for i, p := range b.pools {
		b.scratch[i] = p.decode(b.scratch[i])
	}
	return b.scratch
}

func (b *buffer) size() int64 {
	size := b.rows.Size()
	for _, p := range b.pools {
		size += p.strings.Size()
	}
	return size
}

func (b *buffer) keys() *vector.Vector { return b.rows.Batch().Columns[len(b.columns)] }

// sort orders the rows, and leaves the first limit of them to be read.
func (b *buffer) sort(limit int) error {
	order := b.order.Resize(b.task.Memory, b.rows.Len())
	b.unread = order[:min(limit, len(order))]
	return sortRows(b.task.Memory, b.keys(), order, b.task.Check)
}

// dropAllButUnread keeps the unread rows, in their order, as if only they had been added.
func (b *buffer) dropAllButUnread() {
	kept := b.newRows()
	kept.AppendRows(b.rows.Batch().Columns, b.unread)
	b.rows.Free()
	b.rows, b.unread = kept, nil
}

// next returns sorted rows, which take about maxBytes at most, or nil after the last.
func (b *buffer) next(maxBytes int) *vector.Batch {
	if len(b.unread) == 0 {
		return nil
	}
	rows := b.unread[:b.fitting(maxBytes)]
	b.unread, b.batch.Len = b.unread[len(rows):], len(rows)
	for i, column := range b.stored() {
		b.columns[i].Gather(column, rows)
	}
	return &b.batch
}

// fitting measures each row, since sorting brings the long ones together.
func (b *buffer) fitting(maxBytes int) int {
	rows := b.unread[:min(len(b.unread), b.task.BatchRows, max(1, maxBytes/(8*len(b.types))))]
	for {
		size := 0
		for _, column := range b.stored() {
			size += column.VariableBytesAt(rows)
		}
		if size <= maxBytes || len(rows) == 1 {
			return len(rows)
		}
		rows = rows[:max(1, len(rows)*maxBytes/size*7/8)]
	}
}

func (b *buffer) free() {
	b.rows.Free()
	if len(b.pools) > 0 {
		for _, p := range b.pools {
			p.free()
		}
		clear(b.pools)
		b.rows = b.newRows()
	}
	b.order.Free(b.task.Memory)
	b.unread = nil
	for _, column := range b.columns {
		column.Free()
	}
}
