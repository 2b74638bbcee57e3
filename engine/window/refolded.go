package window

import (
	"slices"

	"bellows.dev/bellows/engine/aggregate"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// fold is a state that values cannot be taken out of.
type fold interface {
	reset()
	add(values *vector.Vector, row int) error
	// put appends the state, a column to each appender.
	put(out []*vector.Appender)
}

// newRefolded extends a state while the frame's start stands still, and begins again when that moves, as Spark does.
func (w *window) newRefolded(f Function, frames *frames, state fold) evaluator {
	values, folded := w.values(f.Argument).newCursor(), extent{}
	var out []*vector.Appender
	for _, t := range f.Output {
		out = append(out, vector.NewAppender(w.task.Memory, t))
	}
	return func(page *output, into []*vector.Vector) []*vector.Vector {
		for _, column := range out {
			column.Truncate(0)
		}
		for i, frame := range frames.of(page) {
			if frame.start != folded.start {
				state.reset()
				folded = extent{frame.start, frame.start}
			}
			for ; folded.end < frame.end && i < page.good; folded.end++ {
				if index := values.seek(folded.end); values.IsValid(index) {
					if err := state.add(values.Vector, index); err != nil {
						page.fail(i, err)
					}
				}
			}
			state.put(out)
		}
		for _, column := range out {
			into = append(into, column.Vector())
		}
		return into
	}
}

// foldOf returns nil for any function but moments and exact_sum of the right types.
func foldOf(f Function) fold {
	if f.Argument == nil {
		return nil
	}
	switch kind, width := f.Argument.Type.Kind, len(f.Output); {
	case f.Name == "moments" && kind == vector.Float64 && width >= 3 && width <= 5 && hasOutput(f, slices.Repeat([]vector.Kind{kind}, width)...):
		return make(moments, width)
	case f.Name == "exact_sum" && kind.IsInteger() && (hasOutput(f, kind) || hasOutput(f, kind, vector.Bool) || hasOutput(f, kind, vector.Int64)):
		return &exactSum{Function: f}
	}
	return nil
}

type moments []float64

func (m moments) reset() { clear(m) }

func (m moments) add(values *vector.Vector, row int) error {
	aggregate.AddToMoments(m, values.Float64[row])
	return nil
}

func (m moments) put(out []*vector.Appender) {
	for i, value := range m {
		out[i].Float(value)
	}
}

type exactSum struct {
	Function
	sum, count int64
	overflowed bool
}

func (s *exactSum) reset() { s.sum, s.count, s.overflowed = 0, 0, false }

func (s *exactSum) add(values *vector.Vector, row int) error {
	s.count++
	sum, fits := aggregate.AddExactly(s.sum, values, row)
	if !fits && s.Mode != expr.Try {
		return &expr.RowError{ID: s.ID, Function: s.Name, Operands: []vector.Value{{Type: values.Type, Int: s.sum}, values.Value(row)}}
	}
	s.sum, s.overflowed = sum, s.overflowed || !fits
	return nil
}

func (s *exactSum) put(out []*vector.Appender) {
	if s.overflowed || s.count == 0 && len(out) == 1 {
		out[0].Null()
	} else {
		out[0].Int(s.sum)
	}
	switch {
	case len(out) == 1:
	case out[1].Type().Kind == vector.Bool:
		out[1].Int(1 - min(s.count, 1))
	default:
		out[1].Int(s.count)
	}
}
