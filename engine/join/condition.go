package join

import (
	"fmt"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// condition tests pairs, copying only the columns that it reads.
type condition struct {
	account  *memory.Account
	spec     *Spec
	program  *function.Program
	node     *function.Node
	storages map[int]*vector.Storage
	batch    vector.Batch
	bits     memory.Buffer[uint64]
	indexes  memory.Buffer[int32]
}

func newCondition(account *memory.Account, spark function.Spark, spec *Spec) (*condition, error) {
	if spec.Condition.Type.Kind != vector.Bool {
		return nil, fmt.Errorf("a join's condition is a %v", spec.Condition.Type)
	}
	c := &condition{account: account, spec: spec, program: function.NewProgram(account, spark), storages: map[int]*vector.Storage{}}
	c.batch.Columns = make([]*vector.Vector, len(spec.ConditionColumns))
	c.findColumns(spec.Condition)
	nodes, err := c.program.Compile(spec.Condition)
	if err != nil {
		return nil, err
	}
	c.node = nodes[0]
	return c, nil
}

func (c *condition) findColumns(e *expr.Expr) {
	if e.Function == expr.ColumnFunction {
		c.storages[e.Column] = vector.NewStorage(c.account)
	}
	for _, arg := range e.Args {
		c.findColumns(arg)
	}
}

// keep drops, in place, the pairs that do not pass. If one fails, it drops those after it too and
// returns its probe row.
func (c *condition) keep(p pairs, probe, build []*vector.Vector) (passed pairs, failedRow int, err error) {
	for i, storage := range c.storages {
		if column := c.spec.ConditionColumns[i]; column.Side == Probe {
			c.batch.Columns[i] = storage.Gather(probe[column.Index], p.probe)
		} else {
			c.batch.Columns[i] = storage.Gather(build[column.Index], p.build)
		}
	}
	c.batch.Len = p.len()
	c.program.Bind(&c.batch)
	result := c.node.Evaluate()
	passes := vector.Bitmap(c.bits.Resize(c.account, vector.Words(p.len())))
	copy(passes, result.Bits)
	passes.And(result.Valid)
	if _, err = c.node.FirstError(nil); err != nil {
		var failed int
		if failed, err = c.node.FirstError(c.evaluatedBySpark(p, passes)); err != nil {
			failedRow = int(p.probe[failed])
			passes.Truncate(failed)
		}
	}
	indexes := c.indexes.Resize(c.account, p.len())
	indexes = indexes[:kernels.SelectIndexes(passes, indexes)]
	for to, from := range indexes {
		p.probe[to], p.build[to] = p.probe[from], p.build[from]
	}
	return p.slice(0, len(indexes)), failedRow, err
}

// evaluatedBySpark leaves out the pairs after a row's first match, where that is all that a join asks.
func (c *condition) evaluatedBySpark(p pairs, passes vector.Bitmap) vector.Bitmap {
	if c.spec.Type.EmitsPairs() {
		return nil
	}
	tested := p.probe
	if c.spec.Type.TestsBuild() {
		tested = p.build
	}
	evaluated, settled := make(vector.Bitmap, len(passes)), map[int32]bool{}
	for i, row := range tested {
		if !settled[row] {
			evaluated.Set(i)
			settled[row] = passes.Has(i)
		}
	}
	return evaluated
}
