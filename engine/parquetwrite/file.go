package parquetwrite

import (
	"encoding/binary"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

const (
	magic = "PAR1"

	// Sizes are checked after each step, which adds about stepBytes of numbers at most, and at least leastStepRows.
	stepBytes     = 4 << 20
	leastStepRows = 100
	// leastChunkBytes covers the buffers of a column that has next to no values.
	leastChunkBytes = 32 << 10
)

// file is the one being written. After its end it becomes the next.
type file struct {
	*encoder
	schema *node
	chunks []*chunk
	levels []levelBuffers

	rows, groupRows int
	// unreportedRows have gone to output since its reader last set this to zero.
	unreportedRows int
	// groupMemory is what the current row group has added to the account.
	groupMemory int64

	// output is what the reader has not yet taken of the file's first size bytes.
	output                       queue
	size                         int
	groups                       []groupRecord
	columnIndexes, offsetIndexes queue
}

// encoder is what the columns of a task's files share.
type encoder struct {
	*Spec
	account           *memory.Account
	codec             codec
	dates, timestamps *rebaser
	body, compressed  memory.Buffer[byte]
	codes             memory.Buffer[int32]
	used              memory.Buffer[bool]
	header            thrift
}

func newFile(task *operator.Task, spec *Spec) (*file, error) {
	empty := queue{account: task.Memory}
	f := &file{encoder: &encoder{Spec: spec, account: task.Memory}, output: empty, columnIndexes: empty, offsetIndexes: empty}
	f.dates = newRebaser(task, spec.DateRebase, vector.Type{Kind: vector.Date})
	f.timestamps = newRebaser(task, spec.TimestampRebase, vector.TypeMeaning(vector.Timestamp))
	var err error
	if f.codec, err = codecNamed(spec.Codec, spec.ZstdLevel); err != nil {
		return nil, err
	}
	f.schema = &node{Field: vector.Field{Name: "spark_schema", Fields: spec.Fields}}
	return f, f.addChildren(f.schema)
}

// room returns how many rows the next step may add. It is zero when the file is full.
func (f *file) room() int {
	step := max(leastStepRows, min(f.PageBytes, min(f.RowGroupBytes, stepBytes)/len(f.chunks))/8)
	return min(step, f.FileRows-f.rows, f.RowGroupRows-f.groupRows, f.PageRows-f.groupRows%f.PageRows)
}

// append adds rows, which ascend. There must be room for them.
func (f *file) append(columns []*vector.Vector, rows []int32) error {
	before := f.account.Held()
	for i, column := range f.schema.children {
		if err := f.shred(column, columns[i], slots{rows: rows, count: len(rows)}); err != nil {
			return err
		}
	}
	f.rows, f.groupRows = f.rows+len(rows), f.groupRows+len(rows)
	size := 0
	for _, c := range f.chunks {
		if f.groupRows%f.PageRows == 0 || c.pendingBytes() >= f.PageBytes {
			if err := c.endPage(f.groupRows); err != nil {
				return err
			}
		}
		size += c.pages.size + c.pendingBytes()
	}
	f.groupMemory += f.account.Held() - before
	if size >= f.RowGroupBytes || f.groupRows == f.RowGroupRows || f.outgrowsShare() {
		return f.endGroup()
	}
	return nil
}

// outgrowsShare lets a row group have a little even when a sort below it holds all of the task's share.
func (f *file) outgrowsShare() bool {
	return f.groupMemory > stepBytes+leastChunkBytes*int64(len(f.chunks)) && !f.account.Allows(stepBytes)
}

func (f *file) endGroup() error {
	if f.size == 0 {
		f.write([]byte(magic))
	}
	group := groupRecord{rows: f.groupRows, start: f.size}
	for _, c := range f.chunks {
		record, err := f.endChunk(c)
		if err != nil {
			return err
		}
		group.chunks = append(group.chunks, record)
	}
	group.size = f.size - group.start
	f.groups = append(f.groups, group)
	f.Metrics[RowGroupsWritten]++
	f.Metrics[RowsWritten] += int64(f.groupRows)
	f.unreportedRows, f.groupRows, f.groupMemory = f.unreportedRows+f.groupRows, 0, 0
	return nil
}

func (f *file) end() error {
	if f.groupRows > 0 {
		if err := f.endGroup(); err != nil {
			return err
		}
	}
	footer := f.footer()
	f.output.take(&f.columnIndexes)
	f.output.take(&f.offsetIndexes)
	f.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	f.rows, f.size, f.groups = 0, 0, nil
	return nil
}

func (f *file) write(bytes []byte) {
	f.output.write(bytes)
	f.size += len(bytes)
}
