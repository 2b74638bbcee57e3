package shuffle

import (
	"bellows.dev/bellows/engine/frame"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// The writer buffers rows until each partition has enough for a frame worth its overhead. More would
// only miss the processor's cache.
const (
	rowsPerPartition = 512
	bufferedBatches  = 7
	leastBufferBytes = 1 << 20
	mostBufferBytes  = 32 << 20
	frameBytes       = 1 << 20
)

// Write describes a fragment's partitioned output.
type Write struct {
	// Types are those of the input's first columns, which are written. The rest are the partitioner's keys.
	Types       []vector.Type
	Partitions  int
	Partitioner Partitioner
	Send        Send
	Metrics     operator.Metrics
}

type writer struct {
	Write
	task    *operator.Task
	input   operator.Operator
	rows    *vector.Builder
	encoder *frame.Encoder
	// targets has each buffered row's partition.
	targets, selected memory.Buffer[int32]
	sorter            sorter
	runs              *runs
	out               *outbox
}

// NewWriter returns an operator with no batches. Its Next sends all of its input as frames, partition
// by partition. The rows of a partition keep their order.
func NewWriter(task *operator.Task, input operator.Operator, write Write) operator.Operator {
	return &writer{
		Write: write, task: task, input: input, rows: vector.NewBuilder(task.Memory, write.Types),
		encoder: frame.NewEncoder(task.Memory), runs: newRuns(task), out: &outbox{account: task.Memory, send: write.Send},
	}
}

func (w *writer) Next() (*vector.Batch, error) {
	park := w.runs.add
	if w.Partitions == 1 {
		park = w.out.add
	}
	batch, err := w.input.Next()
	for ; batch != nil; batch, err = w.input.Next() {
		w.buffer(batch)
		if squeezed := w.isSqueezed(); squeezed || w.isFull() {
			if err := w.flush(park); err != nil {
				return nil, err
			}
			if squeezed {
				w.free()
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return nil, w.finish()
}

func (w *writer) finish() error {
	last := w.runs.add
	if w.runs.file.Size() == 0 {
		last = w.out.add
	}
	if err := w.flush(last); err != nil {
		return err
	}
	w.free()
	if w.runs.file.OnDisk() {
		w.Metrics[operator.SpillBytes] = w.runs.file.Size()
	}
	if err := w.runs.merge(w.out); err != nil {
		return err
	}
	return w.out.flush()
}

func (w *writer) buffer(batch *vector.Batch) {
	start := w.rows.Len()
	targets := w.targets.Extend(w.task.Memory, start+batch.Len)[start:]
	w.Partitioner(batch.Columns[len(w.Types):], targets)
	columns := make([]*vector.Vector, len(w.Types))
	for i := range columns {
		columns[i] = withinPrecision(batch.Columns[i])
	}
	if batch.Selection == nil {
		w.rows.Append(&vector.Batch{Len: batch.Len, Columns: columns})
		return
	}
	rows := w.selected.Resize(w.task.Memory, batch.Len)
	rows = rows[:kernels.SelectIndexes(batch.Selection, rows)]
	for i, row := range rows {
		targets[i] = targets[row]
	}
	w.rows.AppendRows(columns, rows)
}

// withinPrecision makes a partial sum with too many digits NULL, as Spark does when it writes one to a row.
func withinPrecision(v *vector.Vector) *vector.Vector {
	checked := v
	for row, value := range v.Wide {
		if value.Fits(v.Type.Precision) || !v.IsValid(row) {
			continue
		}
		if checked == v {
			checked = new(*v)
			checked.Valid = make(vector.Bitmap, vector.Words(v.Len))
			checked.Valid.Fill(v.Len)
			checked.Valid.And(v.Valid)
		}
		checked.Valid.Unset(row)
	}
	return checked
}

// bufferedBytes is about the size of the buffered rows here, and also as Spark's rows.
func (w *writer) bufferedBytes() int {
	slots := len(w.Types) + vector.Words(len(w.Types))
	return 8*slots*w.rows.Len() + textBytes(w.rows.Batch())
}

func (w *writer) isFull() bool {
	return w.rows.Len() >= max(bufferedBatches*w.task.BatchRows, rowsPerPartition*w.Partitions) || w.bufferedBytes() >= mostBufferBytes
}

// isSqueezed reports that the buffer could not grow again.
func (w *writer) isSqueezed() bool {
	used := int64(w.bufferedBytes())
	return used >= leastBufferBytes && !w.task.Memory.Allows(max(0, 2*used-w.rows.Size()))
}

// flush encodes the buffered rows in the order of their partitions.
func (w *writer) flush(emit func(partition int32, encoded []byte) error) error {
	count := w.rows.Len()
	if count == 0 {
		return nil
	}
	order, ends, err := w.sorter.sort(w.task.Memory, w.targets.Slice()[:count], w.Partitions)
	if err != nil {
		return err
	}
	size := w.bufferedBytes()
	w.Metrics[operator.OutputRows] += int64(count)
	w.Metrics[operator.DataSize] += int64(size)
	frameRows := int32(max(1, min(w.task.BatchRows, count*frameBytes/(size+1))))
	var start int32
	for partition, end := range ends {
		// Frames of equal length, so that none is a small remainder.
		for frames := (end - start + frameRows - 1) / frameRows; frames > 0; frames-- {
			next := start + (end-start)/frames
			if err := emit(int32(partition), w.encoder.EncodeRows(w.rows.Batch().Columns, order[start:next])); err != nil {
				return err
			}
			start = next
		}
	}
	w.rows.Reset()
	return w.task.Check()
}

func (w *writer) free() {
	w.rows.Free()
	w.encoder.Free()
	w.targets.Free(w.task.Memory)
	w.sorter.order.Free(w.task.Memory)
}
