package operator

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/vector"
)

type project struct {
	input   Operator
	program *function.Program
	columns []*function.Node
	rows    liveRows
	batch   vector.Batch
}

// NewProject computes columns from each row of its input.
func NewProject(task *Task, input Operator, columns []*expr.Expr) (Operator, error) {
	p := &project{program: task.NewProgram(), rows: liveRows{account: task.Memory}}
	var err error
	p.columns, err = p.program.Compile(columns...)
	p.input = InPortions(task, input, p.program)
	return p, err
}

func (p *project) Next() (*vector.Batch, error) {
	if p.rows.failure != nil {
		return nil, p.rows.failure
	}
	batch, err := p.input.Next()
	if batch == nil {
		return nil, err
	}
	p.program.Bind(batch)
	p.rows.start(batch)
	columns := p.rows.evaluateAll(p.batch.Columns[:0], p.columns, p.rows.live)
	p.batch = vector.Batch{Len: batch.Len, Columns: columns, Selection: batch.Selection}
	if p.rows.failure != nil {
		if p.batch.Selection = p.rows.live; p.batch.Rows() == 0 {
			return nil, p.rows.failure
		}
	}
	return &p.batch, nil
}
