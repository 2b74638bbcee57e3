package join

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

// emittedBytes keeps batches small when a long string could be repeated in every row.
const emittedBytes = 4 << 20

// prober joins probe batches with a table: Use, then Start and Next for each batch, then NextBuildRows.
type prober struct {
	account   *memory.Account
	spec      *Spec
	batchRows int
	check     func() error
	condition *condition
	output    *output

	table        *buildTable
	buildMatched memory.Buffer[uint64]
	jumps        memory.Buffer[int32]
	// nextBuildRow is where NextBuildRows goes on.
	nextBuildRow int

	batch *vector.Batch
	keys  []*vector.Vector
	// undecided has the batch's rows that may yet be emitted alone.
	undecided, matched vector.Bitmap
	candidates         candidates
	// pending has the pairs that are ready to emit, at most limit at a time. padded says that some have noRow.
	pending pairs
	limit   int
	padded  bool
	failure error

	bitmaps, wideSlots memory.Buffer[uint64]
	slots              memory.Buffer[uint32]
	pairs, lone        memory.Buffer[int32]
}

func newProber(task *operator.Task, spec *Spec) (p *prober, err error) {
	p = &prober{account: task.Memory, spec: spec, batchRows: task.BatchRows, check: task.Check, output: newOutput(task.Memory, spec)}
	if spec.Condition != nil {
		p.condition, err = newCondition(task.Memory, task.Spark, spec)
	}
	return p, err
}

// Use makes a finished table the one to probe.
func (p *prober) Use(table *buildTable) {
	p.table, p.nextBuildRow = table, 0
	if p.spec.Type.EmitsBuildRows() {
		clear(p.buildMatched.Resize(p.account, vector.Words(table.Len())))
	}
	if p.spec.startsMatched {
		copy(p.buildMatched.Slice(), table.columns[len(table.columns)-1].Bits)
	}
	if p.spec.Type.TestsBuild() && !table.index.unique {
		clear(p.jumps.Resize(p.account, table.Len()))
	}
}

// Start begins on a batch. When the build side is split over several tables, matched carries the
// batch's matches from one to the next, and last is set for the final one. Otherwise matched is nil.
func (p *prober) Start(batch *vector.Batch, matched vector.Bitmap, last bool) {
	words := vector.Words(batch.Len)
	bitmaps := vector.Bitmap(p.bitmaps.Resize(p.account, 3*words))
	clear(bitmaps)
	hits := bitmaps[:words]
	if matched == nil {
		matched = bitmaps[words : 2*words]
	}
	p.batch, p.matched, p.undecided = batch, matched, bitmaps[2*words:]
	if last {
		p.undecided.Fill(batch.Len)
		p.undecided.And(batch.Selection)
	}
	p.candidates.rows = nil
	if p.table.Len() > 0 {
		p.findCandidates(hits)
	}
	p.limit = p.rowLimit()
}

func (p *prober) findCandidates(hits vector.Bitmap) {
	p.keys = p.spec.Probe.KeysOf(p.keys[:0], p.batch)
	slots := p.slots.Resize(p.account, p.batch.Len)
	p.table.index.test(p.keys, &p.wideSlots, p.account, slots, hits)
	hits.And(p.batch.Selection)
	for _, key := range p.keys {
		hits.And(key.Valid)
	}
	if p.spec.Type.TestsProbe() {
		if hits.AndNot(p.matched); p.table.index.exact && p.condition == nil {
			p.matched.Or(hits)
			return
		}
	}
	p.candidates.list(p.account, &p.table.index, slots, hits)
}

func (p *prober) rowLimit() int {
	rowBytes := 1 + p.table.rowBytes
	if p.candidates.remain() && !p.table.index.unique {
		for _, column := range p.batch.Columns {
			rowBytes += longestString(column)
		}
	}
	return max(1, min(p.batchRows, emittedBytes/rowBytes))
}

// Next returns the batch's next output, or nil when there is no more.
func (p *prober) Next() (*vector.Batch, error) {
	if p.batch == nil {
		return nil, p.failure
	}
	var batch *vector.Batch
	switch {
	case p.spec.Type.TestsProbe():
		batch = p.testProbe()
	case p.spec.Type.TestsBuild():
		p.testBuild()
	default:
		if batch = p.nextPairs(); batch != nil {
			return batch, nil
		}
	}
	if p.batch = nil; batch != nil {
		return batch, nil
	}
	return nil, p.failure
}

func (p *prober) room(n int) pairs {
	all := p.pairs.Resize(p.account, 2*n)
	return pairs{all[:n], all[n:]}
}

// keepMatches drops, in place, the pairs that do not match.
func (p *prober) keepMatches(found pairs) pairs {
	for i := 0; i < len(p.keys) && !p.table.index.exact; i++ {
		found = found.keepEqual(p.keys[i], p.table.keys[i])
	}
	if p.condition == nil || found.len() == 0 {
		return found
	}
	found, failedRow, err := p.condition.keep(found, p.batch.Columns, p.table.columns)
	if err != nil {
		p.fail(failedRow, err)
	}
	return found
}

// fail gives up on the probe rows from one on.
func (p *prober) fail(row int, err error) {
	p.failure = err
	p.undecided.Truncate(row)
	p.candidates.dropFrom(row)
}

// more reports whether there are candidates to take, and the task still wants them.
func (p *prober) more(rounds int) bool {
	if rounds%16 == 15 {
		if err := p.check(); err != nil {
			p.fail(0, err)
		}
	}
	return p.candidates.remain()
}

// Free gives back the memory that grows with the table or the output. The prober can be used again.
func (p *prober) Free() {
	p.buildMatched.Free(p.account)
	p.jumps.Free(p.account)
	p.output.free()
}
