package window

import (
	"fmt"
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
)

// place is where a row stands. Ranges include their start and not their end.
type place struct{ start, end, peersStart, peersEnd int }

// output is the page being made.
type output struct {
	// first is the number of the first row.
	first  int
	places []place
	// good is how many rows precede the first that fails, whose error is failure.
	good    int
	failure error
}

func (o *output) fail(index int, err error) {
	if index < o.good {
		o.good, o.failure = index, err
	}
}

// evaluator computes a function for one page after another, and appends its columns.
type evaluator func(page *output, into []*vector.Vector) []*vector.Vector

// recording puts a column of the projected input on a tape, as sort keys if it has an encoder.
type recording struct {
	column  int
	encoder *sortkey.Encoder
	tape    *tape
}

type window struct {
	*store
	input      operator.Operator
	projection *projection
	marker     *marker
	marks      *tape
	recordings []recording
	// Of the rows read, the first complete ones belong to partitions that have ended.
	read, complete int
	ended          bool
	// inputFailure cut short the partition of the last lost rows.
	inputFailure error
	lost         int

	// program evaluates expressions over the current rows.
	program                 *function.Program
	columns                 []*cursor
	evaluators              []evaluator
	partitionEnds, peerEnds *cursor
	current                 place
	page                    output
	places                  memory.Buffer[place]
	selection               memory.Buffer[uint64]
	batch                   vector.Batch
}

// New returns a window operator.
func New(task *operator.Task, input operator.Operator, spec Spec, metrics operator.Metrics) (operator.Operator, error) {
	w := &window{store: newStore(task, metrics), projection: newProjection(spec.Input), program: task.NewProgram()}
	w.marker, w.marks = newMarker(task, w.projection, spec.Keys), w.newTape(vector.Type{Kind: vector.Int8})
	w.partitionEnds, w.peerEnds = w.marks.newCursor(), w.marks.newCursor()
	for i, t := range spec.Input {
		w.columns = append(w.columns, w.values(expr.Column(i, t)).newCursor())
	}
	for _, f := range spec.Functions {
		evaluate, err := w.newEvaluator(f)
		if err != nil {
			return nil, err
		}
		w.evaluators = append(w.evaluators, evaluate)
	}
	var err error
	w.input, err = operator.NewProject(task, input, *w.projection)
	return w, err
}

func (w *window) newEvaluator(f Function) (evaluator, error) {
	if ranking := w.newRanking(f); ranking != nil {
		return ranking, nil
	}
	frames, err := w.newFrames(f.Frame)
	switch {
	case err != nil:
		return nil, err
	case isSum(f):
		return w.newSum(f, frames), nil
	case foldOf(f) != nil:
		return w.newRefolded(f, frames, foldOf(f)), nil
	case isPick(f):
		return w.newPick(f, frames)
	}
	return nil, fmt.Errorf("the engine has no window function %s of these arguments with the output %v", f.Name, f.Output)
}

// values returns a tape of an expression's values.
func (w *window) values(e *expr.Expr) *tape {
	column := w.projection.column(e)
	if i := slices.IndexFunc(w.recordings, func(r recording) bool { return r.column == column && r.encoder == nil }); i >= 0 {
		return w.recordings[i].tape
	}
	made := w.newTape(e.Type)
	w.recordings = append(w.recordings, recording{column, nil, made})
	return made
}

// keys returns a tape of an expression's sort keys.
func (w *window) keys(e *expr.Expr, order sortkey.Order) *tape {
	made := w.newTape(sortkey.Type)
	w.recordings = append(w.recordings, recording{w.projection.column(e), sortkey.NewEncoder(w.task.Memory, []sortkey.Order{order}), made})
	return made
}

func (w *window) Next() (batch *vector.Batch, err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			aborted, ours := recovered.(abort)
			if !ours {
				panic(recovered)
			}
			batch, err = nil, aborted.err
		}
	}()
	if w.page.failure != nil {
		return nil, w.page.failure
	}
	first := w.page.first + len(w.page.places)
	w.release(w.current.start)
	for !w.ended && w.complete < first+1<<w.shift {
		w.readBatch()
	}
	if first >= w.complete-w.lost {
		w.metrics[operator.PeakMemory] = w.task.Memory.Peak()
		w.free()
		return nil, w.inputFailure
	}
	w.locate(first, min(1<<w.shift, w.complete-first))
	return w.evaluate()
}

func (w *window) readBatch() {
	batch, err := w.input.Next()
	if batch == nil {
		// As in Spark, a failure of the input loses the partition that it interrupts.
		if w.ended, w.inputFailure = true, err; err != nil {
			w.lost = w.read - w.complete
		}
		w.complete = w.read
		return
	}
	rows, marks := w.marker.mark(batch)
	w.marks.append(marks, rows)
	for _, r := range w.recordings {
		values := batch.Columns[r.column]
		if r.encoder != nil {
			values = r.encoder.Encode(batch.Columns[r.column:][:1], batch.Len)
		}
		r.tape.append(values, rows)
	}
	for i, row := range slices.Backward(rows) {
		if marks.Int32[row] == startsPartition {
			w.complete = w.read + i
			break
		}
	}
	w.read += len(rows)
	w.fitPages()
}

// locate starts a page of n rows.
func (w *window) locate(first, n int) {
	w.page = output{first: first, places: w.places.Resize(w.task.Memory, n), good: min(n, w.complete-w.lost-first)}
	at := w.current
	for i := range n {
		row := first + i
		if row == at.end {
			at.start, at.end = row, nextMark(w.partitionEnds, row+1, w.complete, startsPartition)
		}
		if row == at.peersEnd {
			at.peersStart, at.peersEnd = row, nextMark(w.peerEnds, row+1, at.end, startsPeers)
		}
		w.page.places[i] = at
	}
	w.current = at
}

// nextMark returns the first row from row on with at least the given mark, or else end.
func nextMark(marks *cursor, row, end int, least int32) int {
	for ; row < end; row++ {
		if index := marks.seek(row); marks.Int32[index] >= least {
			break
		}
	}
	return row
}

func (w *window) evaluate() (*vector.Batch, error) {
	w.batch = vector.Batch{Len: len(w.page.places), Columns: w.batch.Columns[:0]}
	for _, column := range w.columns {
		column.seek(w.page.first)
		w.batch.Columns = append(w.batch.Columns, column.Vector)
	}
	w.program.Bind(&w.batch)
	for _, evaluate := range w.evaluators {
		w.batch.Columns = evaluate(&w.page, w.batch.Columns)
	}
	if w.page.good == 0 {
		return nil, w.page.failure
	}
	if w.page.good < w.batch.Len {
		w.batch.Selection = w.selection.Resize(w.task.Memory, vector.Words(w.batch.Len))
		w.batch.Selection.Fill(w.page.good)
	}
	return &w.batch, nil
}
