package shuffle

import (
	"bellows.dev/bellows/engine/frame"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

// Long strings end a batch early.
const batchTextBytes = 4 << 20

// Fetch returns some whole frames, which are valid until its next call, or nil at the end.
type Fetch func() ([]byte, error)

type reader struct {
	task    *operator.Task
	fetch   Fetch
	ended   bool
	frames  []byte
	decoder *frame.Decoder
	// pending is the last decoded frame, of which taken rows have been handed on.
	pending *vector.Batch
	taken   int
	rows    memory.Buffer[int32]
	merged  *vector.Builder
}

// NewReader returns the rows of frames in order, with no selection. It joins small frames, as a
// shuffle with many partitions makes them, into full batches.
func NewReader(task *operator.Task, types []vector.Type, fetch Fetch) operator.Operator {
	return &reader{task: task, fetch: fetch, decoder: frame.NewDecoder(task.Memory, types), merged: vector.NewBuilder(task.Memory, types)}
}

func (r *reader) Next() (*vector.Batch, error) {
	r.merged.Reset()
	for textBytes(r.merged.Batch()) < batchTextBytes {
		if err := r.advance(); err != nil {
			return nil, err
		}
		if r.pending == nil {
			break
		}
		left, room := r.pending.Len-r.taken, r.task.BatchRows-r.merged.Len()
		if left > room && r.merged.Len() > 0 {
			break
		}
		switch {
		case r.taken > 0 || left > room:
			r.takeSome(min(left, room))
		case r.merged.Len() == 0 && 2*left >= room:
			r.taken = left
			return r.pending, nil
		default:
			r.merged.Append(r.pending)
			r.taken = left
		}
	}
	if r.merged.Len() > 0 {
		return r.merged.Batch(), nil
	}
	r.merged.Free()
	r.decoder.Free()
	r.rows.Free(r.task.Memory)
	return nil, nil
}

// advance leaves pending with rows to take, or nil at the end.
func (r *reader) advance() (err error) {
	if r.pending != nil && r.taken < r.pending.Len {
		return nil
	}
	r.pending, r.taken = nil, 0
	for len(r.frames) == 0 {
		if r.ended {
			return nil
		}
		if r.frames, err = r.fetch(); err != nil {
			return err
		}
		r.ended = r.frames == nil
	}
	if len(r.frames) < frame.HeaderSize || len(r.frames) < frame.Size(r.frames) {
		return frame.ErrCorrupt
	}
	size := frame.Size(r.frames)
	r.pending, err = r.decoder.Decode(r.frames[:size])
	r.frames = r.frames[size:]
	return err
}

func (r *reader) takeSome(count int) {
	rows := r.rows.Resize(r.task.Memory, count)
	for i := range rows {
		rows[i] = int32(r.taken + i)
	}
	r.merged.AppendRows(r.pending.Columns, rows)
	r.taken += count
}

// textBytes is for a builder's batch, whose strings are flat and fill their buffers.
func textBytes(batch *vector.Batch) (size int) {
	for _, column := range batch.Columns {
		size += column.VariableBytes(0, batch.Len)
	}
	return size
}
