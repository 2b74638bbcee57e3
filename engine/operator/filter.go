package operator

import (
	"fmt"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/vector"
)

type filter struct {
	input     Operator
	program   *function.Program
	conjuncts []*function.Node
	rows      liveRows
	compactor *vector.Compactor
	batch     vector.Batch
}

// NewFilter keeps the rows on which every conjunct is true. A row that one rejects raises no error in the next.
func NewFilter(task *Task, input Operator, conjuncts []*expr.Expr) (Operator, error) {
	f := &filter{
		program: task.NewProgram(),
		rows:    liveRows{account: task.Memory}, compactor: vector.NewCompactor(task.Memory),
	}
	for _, conjunct := range conjuncts {
		if conjunct.Type.Kind != vector.Bool {
			return nil, fmt.Errorf("a filter's condition is a %v", conjunct.Type)
		}
	}
	var err error
	f.conjuncts, err = f.program.Compile(conjuncts...)
	f.input = InPortions(task, input, f.program)
	return f, err
}

func (f *filter) Next() (*vector.Batch, error) {
	for f.rows.failure == nil {
		batch, err := f.input.Next()
		if batch == nil {
			return nil, err
		}
		kept := f.apply(batch)
		f.batch = vector.Batch{Len: batch.Len, Columns: batch.Columns, Selection: f.rows.live}
		switch {
		case kept == 0:
			continue
		case kept == batch.Len:
			f.batch.Selection = nil
		case kept <= batch.Len/2:
			// Later steps compute unselected rows too, so copying a minority out is cheaper.
			return f.compactor.Compact(&f.batch), nil
		}
		return &f.batch, nil
	}
	return nil, f.rows.failure
}

func (f *filter) apply(batch *vector.Batch) int {
	f.rows.start(batch)
	// Spark is asked about a row only if the conjuncts before have kept it.
	f.program.Bind(&vector.Batch{Len: batch.Len, Columns: batch.Columns, Selection: f.rows.live})
	for _, conjunct := range f.conjuncts {
		result := f.rows.evaluate(conjunct, f.rows.live)
		f.rows.live.And(result.Bits)
		f.rows.live.And(result.Valid)
		if f.rows.live.Count() == 0 {
			return 0
		}
	}
	return f.rows.live.Count()
}
