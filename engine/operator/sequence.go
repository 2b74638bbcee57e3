package operator

import "bellows.dev/bellows/engine/vector"

// SequenceType is the type of a sequence's one column.
var SequenceType = vector.Type{Kind: vector.Int64}

// NewSequence emits count numbers, from first on.
func NewSequence(task *Task, first, step int64, count uint64) Operator {
	numbers := vector.NewStorage(task.Memory)
	batch := vector.Batch{Columns: []*vector.Vector{numbers.Vector()}}
	return Func(func() (*vector.Batch, error) {
		if err := task.Check(); err != nil || count == 0 {
			return nil, err
		}
		batch.Len = int(min(count, uint64(task.BatchRows)))
		values, next := numbers.Reset(SequenceType, batch.Len).Int64, first
		for row := range values {
			values[row] = next
			next += step
		}
		first, count = next, count-uint64(batch.Len)
		return &batch, nil
	})
}
