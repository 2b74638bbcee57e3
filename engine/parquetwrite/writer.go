package parquetwrite

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// pieceBytes is the most that one row of the output holds.
const pieceBytes = 1 << 20

// Writer is the operator. Each of its batches is one piece of a file: the file's keys, whether the piece starts the
// file, the rows encoded since the piece before, and the bytes.
type Writer struct {
	*Spec
	account *memory.Account
	input   operator.Operator
	file    *file

	// rows are those of the input's current batch that are still to be written.
	rows          []int32
	rowBuffer     memory.Buffer[int32]
	columns, keys []*vector.Vector
	inputEnded    bool

	fileKeys    []vector.Value
	piecesGiven int
	output      []*vector.Storage
	piece       vector.Batch
}

// New returns a writer of its input's rows, in their order.
func New(task *operator.Task, input operator.Operator, spec Spec) (*Writer, error) {
	if min(spec.RowGroupBytes, spec.PageRows, spec.PageBytes) < 1 || min(spec.FileRows, spec.RowGroupRows) < 0 {
		return nil, errors.New("a write's sizes are not positive")
	}
	if slices.ContainsFunc(spec.KeyTypes, vector.Type.IsNested) {
		return nil, errors.New("a write's key is nested")
	}
	spec.FileRows, spec.RowGroupRows = cmp.Or(spec.FileRows, math.MaxInt), cmp.Or(spec.RowGroupRows, math.MaxInt)
	w := &Writer{Spec: &spec, account: task.Memory, input: input}
	for range w.Types() {
		storage := vector.NewStorage(task.Memory)
		w.output, w.piece.Columns = append(w.output, storage), append(w.piece.Columns, storage.Vector())
	}
	var err error
	w.file, err = newFile(task, &spec)
	return w, err
}

var pieceTypes = []vector.Type{{Kind: vector.Bool}, {Kind: vector.Int64}, vector.TypeMeaning(vector.Binary)}

// Types returns those of the output.
func (w *Writer) Types() []vector.Type { return slices.Concat(w.KeyTypes, pieceTypes) }

// Next returns the next piece.
func (w *Writer) Next() (*vector.Batch, error) {
	for w.file.output.size == 0 {
		var err error
		switch {
		case len(w.rows) > 0:
			err = w.write()
		case !w.inputEnded:
			err = w.read()
		case w.file.rows > 0:
			err = w.file.end()
		default:
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return w.nextPiece(), nil
}

func (w *Writer) read() error {
	batch, err := w.input.Next()
	if batch == nil {
		w.inputEnded = true
		return err
	}
	w.columns, w.keys = pick(w.columns, batch, w.Columns), pick(w.keys, batch, w.Keys)
	w.rows = w.rowBuffer.Resize(w.account, batch.Len)
	if batch.Selection != nil {
		w.rows = w.rows[:kernels.SelectIndexes(batch.Selection, w.rows)]
		return nil
	}
	for i := range w.rows {
		w.rows[i] = int32(i)
	}
	return nil
}

func pick(picked []*vector.Vector, batch *vector.Batch, columns []int) []*vector.Vector {
	picked = picked[:0]
	for _, column := range columns {
		picked = append(picked, batch.Columns[column])
	}
	return picked
}

// write adds some rows to the file, or ends it if the next row is not its own.
func (w *Writer) write() error {
	if w.file.rows == 0 {
		w.fileKeys, w.piecesGiven = w.fileKeys[:0], 0
		for _, key := range w.keys {
			w.fileKeys = append(w.fileKeys, key.Value(int(w.rows[0])))
		}
	}
	rows := w.rows[:min(len(w.rows), w.file.room())]
	for i, key := range w.keys {
		rows = rows[:countLeading(key, rows, w.fileKeys[i])]
	}
	if len(rows) == 0 {
		return w.file.end()
	}
	for _, column := range w.columns {
		for len(rows) > 1 && column.VariableBytes(int(rows[0]), int(rows[len(rows)-1])+1) > max(w.PageBytes, pieceBytes) {
			rows = rows[:len(rows)/2]
		}
	}
	w.rows = w.rows[len(rows):]
	return w.file.append(w.columns, rows)
}

func (w *Writer) nextPiece() *vector.Batch {
	for i, key := range w.fileKeys {
		w.output[i].FromValues(key.Type, w.fileKeys[i:i+1])
	}
	rest := w.output[len(w.Keys):]
	if first := rest[0].Reset(pieceTypes[0], 1); w.piecesGiven == 0 {
		first.Bits.Set(0)
	}
	rest[1].Reset(pieceTypes[1], 1).Int64[0] = int64(w.file.unreportedRows)
	bytes, size := rest[2].Reset(pieceTypes[2], 1), min(w.file.output.size, pieceBytes)
	rest[2].ReserveBytes(size)
	w.file.output.read(bytes.Bytes[:size])
	bytes.Offsets[1] = int32(size)
	w.piecesGiven, w.file.unreportedRows, w.piece.Len = w.piecesGiven+1, 0, 1
	return &w.piece
}
