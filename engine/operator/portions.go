package operator

import (
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	// firstPortion rows show how large a program's results are, before it gets a whole batch.
	firstPortion = 64
	// portionBytes is about the most that one computed column takes.
	portionBytes = 4 << 20
)

// portions divides batches for a program whose results are large, as those of repeat or sequence can be.
type portions struct {
	task    *Task
	input   Operator
	program *function.Program
	// given is the length of the last batch that the program got.
	given, limit int
	whole        *vector.Batch
	indexes      memory.Buffer[int32]
	rest         []int32
	columns      *vector.Storage
	batch        vector.Batch
}

// InPortions returns an input in batches on which a program's strings and arrays stay small. The program
// is compiled already, and is evaluated on each batch before the next is asked for.
func InPortions(task *Task, input Operator, program *function.Program) Operator {
	if !program.MakesVariableResults() {
		return input
	}
	limit := max(1, min(firstPortion, portionBytes/(1+program.LargestLiteral())))
	return &portions{task: task, input: input, program: program, limit: limit, columns: vector.NewStorage(task.Memory)}
}

func (p *portions) Next() (*vector.Batch, error) {
	if p.given > 0 {
		p.limit = max(1, portionBytes/(1+p.program.LargestResult()/p.given))
	}
	if len(p.rest) == 0 {
		batch, err := p.input.Next()
		if p.given = 0; batch == nil {
			return nil, err
		}
		if p.given = batch.Len; batch.Len <= p.limit {
			return batch, nil
		}
		p.begin(batch)
	}
	p.given = min(p.limit, len(p.rest))
	p.batch = vector.Batch{Len: p.given, Columns: p.batch.Columns[:0]}
	for i, column := range p.whole.Columns {
		p.batch.Columns = append(p.batch.Columns, p.columns.Child(i).Gather(column, p.rest[:p.given]))
	}
	p.rest = p.rest[p.given:]
	return &p.batch, nil
}

func (p *portions) begin(batch *vector.Batch) {
	p.whole, p.rest = batch, p.indexes.Resize(p.task.Memory, batch.Len)
	if batch.Selection != nil {
		p.rest = p.rest[:kernels.SelectIndexes(batch.Selection, p.rest)]
		return
	}
	for row := range p.rest {
		p.rest[row] = int32(row)
	}
}
