package join

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// noRow is the build row of a probe row that an outer join emits alone.
const noRow = -1

// output makes a join's batches.
type output struct {
	account       *memory.Account
	spec          *Spec
	copies, nulls []*vector.Storage
	exists        vector.Vector
	batch         vector.Batch

	rows               memory.Buffer[int32]
	selection, present memory.Buffer[uint64]
}

func newOutput(account *memory.Account, spec *Spec) *output {
	o := &output{account: account, spec: spec, batch: vector.Batch{Columns: make([]*vector.Vector, len(spec.Output))}}
	for range spec.Output {
		o.copies, o.nulls = append(o.copies, vector.NewStorage(account)), append(o.nulls, vector.NewStorage(account))
	}
	return o
}

// pairs emits pairs in the probe's order, and may overwrite them. When most probe rows occur once
// and none twice, the probe's columns are not copied.
func (o *output) pairs(p pairs, probe *vector.Batch, table *buildTable, padded bool) *vector.Batch {
	o.batch.Len, o.batch.Selection = p.len(), nil
	probeRows, buildRows := p.probe, p.build
	if 2*p.len() > probe.Len && (table.index.unique || increasing(probeRows)) {
		if probeRows = nil; p.len() < probe.Len {
			buildRows = o.spread(p, probe.Len)
		}
	}
	o.copySide(Probe, probe.Columns, probeRows)
	switch {
	case table.Len() == 0:
		o.nullSide(Build)
	case padded:
		o.copyPadded(table, buildRows)
	default:
		o.copyBuild(table, buildRows)
	}
	return &o.batch
}

func increasing(rows []int32) bool {
	for i := 1; i < len(rows); i++ {
		if rows[i] == rows[i-1] {
			return false
		}
	}
	return true
}

// spread selects the pairs' probe rows, and returns a build row for each of the batch's n rows.
func (o *output) spread(p pairs, n int) []int32 {
	rows := o.rows.Resize(o.account, n)
	o.batch.Len, o.batch.Selection = n, o.selection.Resize(o.account, vector.Words(n))
	clear(o.batch.Selection)
	setAscending(o.batch.Selection, p.probe)
	copy(rows, p.build)
	kernels.Spread32(rows, o.batch.Selection, p.len())
	return rows
}

// setAscending keeps each word in a register while it grows, so that no store is waited for.
func setAscending(bits vector.Bitmap, rows []int32) {
	var word uint64
	at := int32(-1)
	for _, row := range rows {
		word = word&-uint64(oneIf(row>>6 == at)) | 1<<(row&63)
		at = row >> 6
		bits[at] = word
	}
}

func setAll(bits vector.Bitmap, rows []int32) {
	for _, row := range rows {
		bits.Set(int(row))
	}
}

// copyPadded emits the build's columns, with NULLs for noRow.
func (o *output) copyPadded(table *buildTable, rows []int32) {
	present := vector.Bitmap(o.present.Resize(o.account, vector.Words(len(rows))))
	kernels.CompareInt32Scalar(kernels.Ne, rows, noRow, present)
	for i, row := range rows {
		rows[i] = max(row, 0)
	}
	o.copyBuild(table, rows)
	for i, column := range o.spec.Output {
		if column.Side == Build {
			o.copies[i].Validity().And(present)
		}
	}
}

// probeRows emits the selected rows of a probe batch, or nil when there are none.
func (o *output) probeRows(probe *vector.Batch, selection, matched vector.Bitmap) *vector.Batch {
	count := selection.Count()
	if count == 0 {
		return nil
	}
	o.batch.Len, o.batch.Selection = probe.Len, nil
	var rows []int32
	if 2*count <= probe.Len {
		rows = o.rows.Resize(o.account, probe.Len)
		rows, o.batch.Len = rows[:kernels.SelectIndexes(selection, rows)], count
	} else if count < probe.Len {
		o.batch.Selection = selection
	}
	o.copySide(Probe, probe.Columns, rows)
	o.copyExists(matched, probe.Len, rows)
	return &o.batch
}

// buildRows emits rows of the table alone.
func (o *output) buildRows(table *buildTable, rows []int32, matched vector.Bitmap) *vector.Batch {
	o.batch.Len, o.batch.Selection = len(rows), nil
	o.copyBuild(table, rows)
	o.nullSide(Probe)
	o.copyExists(matched, table.Len(), rows)
	return &o.batch
}

// copySide emits the given rows of one side's columns, or the columns themselves when rows is nil.
func (o *output) copySide(side Side, columns []*vector.Vector, rows []int32) {
	for i, column := range o.spec.Output {
		switch {
		case column.Side != side:
		case rows == nil:
			o.batch.Columns[i] = columns[column.Index]
		default:
			o.batch.Columns[i] = o.copies[i].Gather(columns[column.Index], rows)
		}
	}
}

func (o *output) copyBuild(table *buildTable, rows []int32) {
	for i, column := range o.spec.Output {
		switch {
		case column.Side != Build:
		case table.referred[column.Index] != nil:
			o.batch.Columns[i] = o.copies[i].Refer(table.columns[column.Index], table.referred[column.Index], rows)
		default:
			o.batch.Columns[i] = o.copies[i].Gather(table.columns[column.Index], rows)
		}
	}
}

func (o *output) copyExists(matched vector.Bitmap, n int, rows []int32) {
	o.exists = vector.Vector{Type: vector.Type{Kind: vector.Bool}, Len: n, Bits: matched}
	o.copySide(Exists, []*vector.Vector{&o.exists}, rows)
}

func (o *output) nullSide(side Side) {
	for i, column := range o.spec.Output {
		if column.Side == side {
			o.batch.Columns[i] = o.nulls[i].Repeat(vector.Value{Type: o.spec.TypeOf(column), Null: true}, o.batch.Len)
		}
	}
}

func (o *output) free() {
	for i := range o.copies {
		o.copies[i].Free()
		o.nulls[i].Free()
	}
}
