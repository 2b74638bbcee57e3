// Package sorting is the stable sort, in memory or beyond it, of all rows or of only the first few.
package sorting

import (
	"bytes"
	"math"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
)

// NoLimit is the limit of a sort that emits every row.
const NoLimit = math.MaxInt

const (
	// A run may take minRunBytes even when other operators have used up the task's share.
	minRunBytes = 512 << 10
	// maxRunBytes keeps a column's strings well within their 32-bit offsets.
	maxRunBytes      = 1 << 30
	outputBatchBytes = 1 << 20
)

// Spec says how to sort: by some of the columns, each in its own order.
type Spec struct {
	Types  []vector.Type
	Keys   []int
	Orders []sortkey.Order
	// Limit is how many of the first rows to emit.
	Limit int
	// Groups may be nil.
	Groups *GroupLimit
}

type sorter struct {
	Spec
	task    *operator.Task
	input   operator.Operator
	metrics operator.Metrics
	encoder *sortkey.Encoder
	buffer  *buffer
	// Once Limit rows are known, a row counts only if its key is below threshold.
	threshold memory.Buffer[byte]
	below     memory.Buffer[uint64]
	// thinAt is the number of rows at which to apply Groups.
	thinAt int

	runs []*run
	// compacted counts the leading runs that are themselves merged from many.
	compacted int
	merge     *merge
	consumed  bool
}

// New returns a sort. Rows with equal keys stay in the order of the input.
func New(task *operator.Task, input operator.Operator, spec Spec, metrics operator.Metrics) operator.Operator {
	return &sorter{
		Spec: spec, task: task, input: input, metrics: metrics, consumed: spec.Limit == 0, thinAt: firstThinning,
		encoder: sortkey.NewEncoder(task.Memory, spec.Orders), buffer: newBuffer(task, spec.Types),
	}
}

func (s *sorter) Next() (batch *vector.Batch, err error) {
	if !s.consumed {
		s.consumed = true
		err = s.consume()
		s.metrics[operator.PeakMemory] = s.task.Memory.Peak()
	}
	if err == nil {
		err = s.task.Check()
	}
	if err == nil && s.merge != nil {
		batch, err = s.merge.next(outputBatchBytes)
	} else if err == nil {
		batch = s.buffer.next(outputBatchBytes)
	}
	if batch == nil {
		s.buffer.free()
	}
	return batch, err
}

func (s *sorter) consume() error {
	for {
		batch, err := s.input.Next()
		if batch != nil {
			err = s.add(batch)
		}
		if err != nil {
			return err
		}
		if batch == nil {
			break
		}
	}
	s.encoder.Free()
	s.threshold.Free(s.task.Memory)
	s.below.Free(s.task.Memory)
	if len(s.runs) == 0 {
		return s.sortBuffer()
	}
	if err := s.spill(); err != nil {
		return err
	}
	runs, err := s.reduce(s.runs)
	s.merge = s.newMerge(runs)
	return err
}

func (s *sorter) sortBuffer() error {
	err := s.buffer.sort(s.Limit)
	if err == nil && s.Groups != nil && s.Limit == NoLimit && s.buffer.rows.Len() > 0 {
		s.skipLowRanks()
	}
	return err
}

func encode(encoder *sortkey.Encoder, batch *vector.Batch, keys []int) *vector.Vector {
	columns := make([]*vector.Vector, len(keys))
	for i, key := range keys {
		columns[i] = batch.Columns[key]
	}
	return encoder.Encode(columns, batch.Len)
}

func (s *sorter) add(batch *vector.Batch) error {
	keys := encode(s.encoder, batch, s.Keys)
	// A pool never shrinks, which the rows of a sort with a limit do.
	if s.buffer.rows.Len() == 0 && s.Limit == NoLimit {
		s.buffer.choosePools(batch)
	}
	s.buffer.add(batch, keys, s.candidates(keys, batch.Selection))
	var err error
	if rows := s.buffer.rows.Len(); rows/2 >= s.Limit {
		err = s.keepFirst()
	} else if s.Groups != nil && rows >= s.thinAt {
		err = s.thin()
	}
	if err != nil {
		return err
	}
	// Growing takes as much again for a moment, and what that leaves free serves the operators above.
	size := s.buffer.size()
	if size < minRunBytes || size < maxRunBytes && s.task.Memory.Allows(size+int64(s.buffer.rows.Len())*radixBytesPerRow) {
		return nil
	}
	return s.spill()
}

func (s *sorter) candidates(keys *vector.Vector, selection vector.Bitmap) vector.Bitmap {
	threshold := s.threshold.Slice()
	if len(threshold) == 0 {
		return selection
	}
	below := vector.Bitmap(s.below.Resize(s.task.Memory, vector.Words(keys.Len)))
	clear(below)
	for row := range keys.Len {
		if bytes.Compare(keyAt(keys, row), threshold) < 0 {
			below.Set(row)
		}
	}
	below.And(selection)
	return below
}

func (s *sorter) keepFirst() error {
	if err := s.buffer.sort(s.Limit); err != nil {
		return err
	}
	s.buffer.dropAllButUnread()
	last := keyAt(s.buffer.keys(), s.Limit-1)
	copy(s.threshold.Resize(s.task.Memory, len(last)), last)
	return nil
}
