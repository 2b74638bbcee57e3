package operator

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/vector"
)

type expand struct {
	input       Operator
	program     *function.Program
	projections [][]*function.Node
	// pending is the projections that the current batch has yet to go through.
	pending [][]*function.Node
	batch   vector.Batch
}

// NewExpand emits each batch once for each projection. That copies nothing, but it orders the rows
// of different projections otherwise than Spark does, and an error drops the whole of its batch.
func NewExpand(task *Task, input Operator, projections [][]*expr.Expr) (Operator, error) {
	e := &expand{input: input, program: task.NewProgram()}
	for _, projection := range projections {
		nodes, err := e.program.Compile(projection...)
		if err != nil {
			return nil, err
		}
		e.projections = append(e.projections, nodes)
	}
	return e, nil
}

func (e *expand) Next() (*vector.Batch, error) {
	for len(e.pending) == 0 {
		batch, err := e.input.Next()
		if batch == nil {
			return nil, err
		}
		e.program.Bind(batch)
		e.pending, e.batch.Len, e.batch.Selection = e.projections, batch.Len, batch.Selection
	}
	e.batch.Columns = e.batch.Columns[:0]
	for _, node := range e.pending[0] {
		if _, err := node.FirstError(e.batch.Selection); err != nil {
			return nil, err
		}
		e.batch.Columns = append(e.batch.Columns, node.Evaluate())
	}
	e.pending = e.pending[1:]
	return &e.batch, nil
}
