package window

import (
	"bytes"
	"cmp"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
)

// noRow is the pick from a frame that has nothing to give.
const noRow = -1

func isPick(f Function) bool {
	return (f.Name == "min" || f.Name == "max" || f.Name == "nth" && f.N != 0) && f.Argument != nil &&
		len(f.Output) == 1 && f.Output[0] == f.Argument.Type && (f.Default == nil || f.Default.Type == f.Argument.Type)
}

// newPick makes a function whose result is the value of one row of the frame.
func (w *window) newPick(f Function, frames *frames) (evaluator, error) {
	if f.Default == nil {
		f.Default = expr.Literal(vector.Value{Type: f.Argument.Type, Null: true})
	}
	defaults, err := w.program.Compile(f.Default)
	if err != nil {
		return nil, err
	}
	values := w.values(f.Argument)
	values.repeats = f.Argument.Type.Kind == vector.String || f.Argument.Type.IsNested()
	pick, picked := w.newPicker(f, values), values.newCursor()
	out := vector.NewBuilder(w.task.Memory, f.Output)
	var indexes memory.Buffer[int32]
	return func(page *output, into []*vector.Vector) []*vector.Vector {
		if index, err := defaults[0].FirstError(nil); err != nil {
			page.fail(index, err)
		}
		out.Reset()
		// Neighbouring rows that pick from one page, or that all take the default, are copied together.
		run, source := indexes.Resize(w.task.Memory, len(page.places))[:0], []*vector.Vector{nil}
		from := noRow - 1
		for i, frame := range frames.of(page) {
			row := pick(frame)
			if row>>w.shift != from {
				out.AppendRows(source, run)
				run, from = run[:0], row>>w.shift
			}
			if row == noRow {
				run, source[0] = append(run, int32(i)), defaults[0].Evaluate()
			} else {
				run = append(run, int32(picked.seek(row)))
				source[0] = picked.Vector
			}
		}
		out.AppendRows(source, run)
		return append(into, out.Batch().Columns[0])
	}, nil
}

// newPicker returns what picks a row from each frame in turn.
func (w *window) newPicker(f Function, values *tape) func(extent) int {
	switch {
	case f.Name != "nth":
		keys := w.keys(cmp.Or(f.Key, f.Argument), sortkey.Order{Descending: f.Name == "max", NullsLast: true})
		return (&extreme{account: w.task.Memory, keys: keys.newCursor(), best: noRow}).pick
	case f.IgnoreNulls && f.N > 0:
		return (&nonNulls{n: f.N, entering: values.newCursor(), leaving: values.newCursor()}).fromStart
	case f.IgnoreNulls:
		return (&nonNulls{n: -f.N, entering: values.newCursor(), leaving: values.newCursor()}).fromEnd
	}
	return func(frame extent) int {
		row := frame.start + f.N - 1
		if f.N < 0 {
			row = frame.end + f.N
		}
		if row < frame.start || row >= frame.end {
			return noRow
		}
		return row
	}
}

// extreme picks the first row with the lowest key. It looks at a row again only when the best one has left.
type extreme struct {
	account   *memory.Account
	keys      *cursor
	best, end int
	bestKey   memory.Buffer[byte]
}

func (e *extreme) pick(frame extent) int {
	if e.best < frame.start {
		e.best, e.end = noRow, frame.start
	}
	for best := e.bestKey.Slice(); e.end < frame.end; e.end++ {
		if key := e.keys.key(e.end); e.best == noRow || bytes.Compare(key, best) < 0 {
			e.best, best = e.end, e.bestKey.Resize(e.account, len(key))
			copy(best, key)
		}
	}
	return e.best
}

// nonNulls picks the nth value that is not NULL, by keeping an extent that holds count of them.
type nonNulls struct {
	extent
	n, count          int
	entering, leaving *cursor
}

func (s *nonNulls) fromStart(frame extent) int {
	s.dropBefore(frame.start)
	for s.count < s.n && s.end < frame.end {
		s.extend()
	}
	if s.count < s.n {
		return noRow
	}
	return s.end - 1
}

func (s *nonNulls) fromEnd(frame extent) int {
	s.dropBefore(frame.start)
	for s.end < frame.end {
		s.extend()
	}
	for s.count > s.n || s.count == s.n && !s.leaving.valid(s.start) {
		s.dropBefore(s.start + 1)
	}
	if s.count < s.n {
		return noRow
	}
	return s.start
}

func (s *nonNulls) extend() {
	if s.entering.valid(s.end) {
		s.count++
	}
	s.end++
}

func (s *nonNulls) dropBefore(row int) {
	if row >= s.end {
		s.extent, s.count = extent{row, row}, 0
	}
	for ; s.start < row; s.start++ {
		if s.leaving.valid(s.start) {
			s.count--
		}
	}
}
