package join

import (
	"slices"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	// Below this size a table grows whatever the pressure, so that the join makes progress.
	minimumTableBytes = 1 << 20
	// These keep row numbers and strings' offsets within 32 bits.
	maximumTableBytes = 3 << 29
	maximumTableRows  = 1 << 30
	// indexBytesPerRow covers the index and what building it takes.
	indexBytesPerRow = 24
	// sharedDenseSlots is worth clearing for a table that many tasks probe, however few rows it has.
	sharedDenseSlots = 1 << 23
)

// buildTable holds build rows. It is filled by Append, then Finish, after which any goroutine may probe it.
type buildTable struct {
	account *memory.Account
	input   Input
	rows    *vector.Builder
	index   index

	columns, keys []*vector.Vector
	dictionaries  []*dictionary
	// referred has each flat column of strings as a dictionary of its rows, so that emitting them copies no text.
	referred []*vector.Dictionary
	// rowBytes bounds the size of the strings of any row. Coded ones count, since a sort or a shuffle copies them out.
	rowBytes int
}

// tuning says how a table will be used.
type tuning struct {
	// Shared says that many tasks will probe the table, which pays for more work on it.
	Shared bool
	// NewestFirst lists the rows of a key in reverse, as Spark's hash tables do.
	NewestFirst bool
	// OnlyPresence says that the probe only asks whether the table has a key.
	OnlyPresence bool
}

// newTable returns an empty table that allocates from an account.
func newTable(account *memory.Account, input Input) *buildTable {
	return &buildTable{account: account, input: input, rows: vector.NewBuilder(account, input.Types)}
}

// Len returns the number of rows.
func (t *buildTable) Len() int { return t.rows.Len() }

// Size returns the bytes that the table holds.
func (t *buildTable) Size() int64 { return t.rows.Size() + t.index.size() }

// Rows returns the rows as one batch.
func (t *buildTable) Rows() *vector.Batch { return t.rows.Batch() }

// Append adds a batch's selected rows, and reports whether there is room for more.
func (t *buildTable) Append(batch *vector.Batch) bool {
	t.rows.Append(batch)
	// Growing takes half as much again, and briefly a copy of a column.
	size, index := t.rows.Size(), indexBytesPerRow*int64(t.Len())
	if size > maximumTableBytes || t.Len() > maximumTableRows {
		return false
	}
	return size+index < minimumTableBytes || t.account.Allows(max(size, size/2+index))
}

// Finish indexes the rows.
func (t *buildTable) Finish(tuning tuning) {
	t.columns = slices.Clone(t.Rows().Columns)
	t.keys, t.referred = t.input.KeysOf(nil, t.Rows()), make([]*vector.Dictionary, len(t.columns))
	if t.Len() == 0 {
		return
	}
	var buffer memory.Buffer[int32]
	defer buffer.Free(t.account)
	rows := t.keyedRows(&buffer)
	if tuning.NewestFirst {
		slices.Reverse(rows)
	}
	denseLimit := min(max(minimumSlots, denseSlotsPerRow*uint64(len(rows))), maximumSlots)
	if tuning.Shared {
		denseLimit = max(denseLimit, sharedDenseSlots)
	}
	if !t.account.Allows(int64(denseLimit/4) + indexBytesPerRow*int64(len(rows))) {
		denseLimit = min(denseLimit, max(minimumSlots, hashedSlotsPerRow*uint64(len(rows))))
	}
	t.index.slotting = chooseSlotting(spansOf(t.keys, rows), len(rows), denseLimit)
	t.index.build(t.account, t.keys, t.Len(), rows, tuning.OnlyPresence && t.index.exact)

	for i, column := range t.columns {
		if column.Type.Kind == vector.String {
			t.encode(i, tuning.Shared && !tuning.OnlyPresence)
		}
		t.rowBytes += longestString(column)
	}
}

func (t *buildTable) encode(column int, distinct bool) {
	if distinct {
		if d := newDictionary(t.account, t.columns[column]); d != nil {
			t.columns[column], t.dictionaries = &d.encoded, append(t.dictionaries, d)
			return
		}
	}
	t.referred[column] = vector.NewDictionary(t.columns[column])
}

// keyedRows returns the rows that have no NULL key.
func (t *buildTable) keyedRows(buffer *memory.Buffer[int32]) []int32 {
	var bits memory.Buffer[uint64]
	defer bits.Free(t.account)
	keyed := vector.Bitmap(bits.Resize(t.account, vector.Words(t.Len())))
	keyed.Fill(t.Len())
	for _, key := range t.keys {
		keyed.And(key.Valid)
	}
	rows := buffer.Resize(t.account, t.Len())
	return rows[:kernels.SelectIndexes(keyed, rows)]
}

// longestString bounds the length of a vector's strings or nested values, and is zero for other types.
func longestString(v *vector.Vector) (longest int) {
	if v.Type.Kind != vector.String && !v.Type.IsNested() {
		return 0
	}
	if v.Dictionary != nil && v.Dictionary.Len <= v.Len {
		v = &v.Dictionary.Vector
	}
	for row := range v.Len {
		longest = max(longest, v.VariableBytes(row, row+1))
	}
	return longest
}

// Free empties the table, which can be filled again.
func (t *buildTable) Free() {
	t.rows.Free()
	t.index.free(t.account)
	for _, d := range t.dictionaries {
		d.free(t.account)
	}
	t.columns, t.keys, t.dictionaries, t.referred, t.rowBytes = nil, nil, nil, nil, 0
}
