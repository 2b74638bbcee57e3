package vector

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/kernels"
)

// Builder copies rows of many batches into one, for operators that keep their input. Strings are
// flattened, and one column holds at most 2 GiB of them.
type Builder struct {
	account *memory.Account
	columns []columnBuilder
	indexes memory.Buffer[int32]
	batch   Batch
}

// NewBuilder returns an empty builder that allocates from an account.
func NewBuilder(account *memory.Account, types []Type) *Builder {
	b := &Builder{account: account, columns: make([]columnBuilder, len(types))}
	for i, t := range types {
		b.columns[i].reset(t)
		b.batch.Columns = append(b.batch.Columns, &b.columns[i].vector)
	}
	return b
}

// Len returns the number of rows.
func (b *Builder) Len() int { return b.batch.Len }

// Batch returns the rows so far. It is valid until the builder next changes.
func (b *Builder) Batch() *Batch { return &b.batch }

// Append adds a batch's selected rows.
func (b *Builder) Append(batch *Batch) {
	if batch.Selection != nil {
		rows := b.indexes.Resize(b.account, batch.Len)
		b.AppendRows(batch.Columns, rows[:kernels.SelectIndexes(batch.Selection, rows)])
		return
	}
	for i, column := range batch.Columns {
		b.columns[i].append(b.account, column, nil, batch.Len)
	}
	b.batch.Len += batch.Len
}

// AppendRows adds the given rows of some columns.
func (b *Builder) AppendRows(columns []*Vector, rows []int32) {
	for i := 0; i < len(columns) && len(rows) > 0; i++ {
		b.columns[i].append(b.account, columns[i], rows, len(rows))
	}
	b.batch.Len += len(rows)
}

// Size returns the bytes that the builder holds. An append may need half as much again, and briefly
// a copy of the largest column besides.
func (b *Builder) Size() (size int64) {
	for i := range b.columns {
		size += b.columns[i].size()
	}
	return size
}

// Reset drops the rows and keeps the memory.
func (b *Builder) Reset() {
	for i := range b.columns {
		b.columns[i].reset(b.columns[i].vector.Type)
	}
	b.batch.Len = 0
}

// Free drops the rows and gives the memory back. The builder can be used again.
func (b *Builder) Free() {
	b.Reset()
	b.indexes.Free(b.account)
	for i := range b.columns {
		b.columns[i].free(b.account)
	}
}
