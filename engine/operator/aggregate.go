package operator

import (
	"fmt"

	"bellows.dev/bellows/engine/aggregate"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/spill"
	"bellows.dev/bellows/engine/vector"
)

// Below this size the groups are kept whatever the pressure, so that the aggregate makes progress.
const minimumGroupBytes = 1 << 20

// hashAggregate works in passes: one over its input, then one over each partition that it spilled.
// When memory is short, a partial aggregate emits its groups and goes on. Any other spills them.
type hashAggregate struct {
	task        *Task
	metrics     Metrics
	aggregation expr.Aggregation
	groups      *aggregate.Groups
	// source is nil once the pass has read it all.
	source Operator
	// emitted is how many of the groups have been returned, and ready how many are complete.
	emitted, ready int
	reduction      reduction

	values, states *aggregateInput
	current        *aggregateInput
	rows           liveRows
	admitted       memory.Buffer[uint64]
	vectors        []*vector.Vector

	// depth is how often the pass's rows have been partitioned.
	depth    int
	spilling *spill.Partitions
	reading  *spill.File
	pending  []spilledPartition
}

// aggregateInput is an aggregation's compiled expressions.
type aggregateInput struct {
	program   *function.Program
	keys      []*function.Node
	functions []*expr.Aggregate
	// Each function has its arguments, and no filter or one.
	args, filters [][]*function.Node
}

// NewAggregate groups its input, within the task's share of memory.
func NewAggregate(task *Task, input Operator, aggregation expr.Aggregation, metrics Metrics) (Operator, error) {
	a := &hashAggregate{task: task, metrics: metrics, aggregation: aggregation, rows: liveRows{account: task.Memory}}
	var err error
	if a.groups, err = aggregate.NewGroups(task.Memory, aggregation); err != nil {
		return nil, err
	}
	if a.values, err = compileAggregation(task, aggregation); err != nil {
		return nil, err
	}
	a.source, a.current, a.reduction = InPortions(task, input, a.values.program), a.values, newReduction(aggregation)
	a.states, err = compileAggregation(task, aggregation.Merging())
	task.OnClose(a.closeFiles)
	return a, err
}

func compileAggregation(task *Task, aggregation expr.Aggregation) (*aggregateInput, error) {
	input := &aggregateInput{program: task.NewProgram(), functions: aggregation.Functions}
	var err error
	if input.keys, err = input.program.Compile(aggregation.Keys...); err != nil {
		return nil, err
	}
	for _, call := range aggregation.Functions {
		var args, filter []*function.Node
		if args, err = input.program.Compile(call.Args...); err != nil {
			return nil, err
		}
		if call.Filter != nil {
			if call.Filter.Type.Kind != vector.Bool {
				return nil, fmt.Errorf("the filter of %s is a %v", call.Function, call.Filter.Type)
			}
			if filter, err = input.program.Compile(call.Filter); err != nil {
				return nil, err
			}
		}
		input.args, input.filters = append(input.args, args), append(input.filters, filter)
	}
	return input, nil
}

func (a *hashAggregate) Next() (*vector.Batch, error) {
	for a.emitted == a.ready {
		if a.ready > 0 {
			a.groups.Reset()
			a.emitted, a.ready = 0, 0
		}
		if a.source == nil && !a.startSpilledPass() {
			return nil, nil
		}
		if err := a.fill(); err != nil {
			return nil, err
		}
	}
	batch := a.groups.Emit(a.emitted, a.task.BatchRows)
	a.emitted += batch.Len
	return batch, nil
}

// fill reads until some groups are ready or the pass is over.
func (a *hashAggregate) fill() error {
	for {
		batch, err := a.source.Next()
		if err == nil {
			err = a.task.Check()
		}
		if err != nil {
			return err
		}
		if batch == nil {
			a.source = nil
			if a.spilling != nil {
				return a.finishSpilling()
			}
			a.ready = a.groups.Len()
			return nil
		}
		if err := a.add(batch); err != nil {
			return err
		}
		size := a.groups.Size()
		a.metrics[PeakMemory] = max(a.metrics[PeakMemory], size)
		// Growing can double the size. One group cannot be made smaller.
		room := size < minimumGroupBytes || a.groups.Len() == 1 || !a.groups.Full() && a.task.Memory.Allows(size)
		if a.aggregation.Partial && a.reduction.emits(batch.Rows(), a.groups.Len(), room) {
			a.ready = a.groups.Len()
			return nil
		}
		if room {
			continue
		}
		if err := a.spillGroups(); err != nil {
			return err
		}
	}
}

func (a *hashAggregate) add(batch *vector.Batch) error {
	input := a.current
	input.program.Bind(batch)
	a.rows.start(batch)
	// Everything is evaluated first, so that the rows from the first error on are left out.
	a.vectors = a.rows.evaluateAll(a.vectors[:0], input.keys, a.rows.live)
	for i, args := range input.args {
		a.vectors = a.rows.evaluateAll(a.vectors, args, a.admit(input.filters[i]))
	}
	if keys := a.vectors[:len(input.keys)]; a.reduction.passing > 0 {
		a.groups.AssignApart(keys, a.rows.live, batch.Len)
	} else {
		a.groups.Assign(keys, a.rows.live, batch.Len)
	}
	rest := a.vectors[len(input.keys):]
	for i, call := range input.functions {
		var admitted vector.Bitmap
		if call.Filter != nil {
			admitted = a.admit(input.filters[i])
		}
		if err := a.groups.Accumulate(i, call.Merge, rest[:len(call.Args)], admitted); err != nil {
			return err
		}
		rest = rest[len(call.Args):]
	}
	return a.rows.failure
}

// admit returns the live rows that pass a function's filter.
func (a *hashAggregate) admit(filter []*function.Node) vector.Bitmap {
	if len(filter) == 0 {
		return a.rows.live
	}
	passes := a.rows.evaluate(filter[0], a.rows.live)
	admitted := vector.Bitmap(a.admitted.Resize(a.task.Memory, len(a.rows.live)))
	copy(admitted, a.rows.live)
	admitted.And(passes.Bits)
	admitted.And(passes.Valid)
	return admitted
}
