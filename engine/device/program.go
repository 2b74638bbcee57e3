package device

import (
	"errors"
	"fmt"
	"slices"

	"bellows.dev/bellows/engine/device/codegen"
	"bellows.dev/bellows/engine/device/table"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
)

var errSumLimit = errors.New("a sum may overflow or lose digits, which depends on the order of its rows")

// sumMargin covers the rounding of a sum's bound and of its limit.
const sumMargin = 0.99

// instruction is one step on the GPU, or several filters and projections that share a kernel.
type instruction struct {
	// It runs the steps from first to end.
	first, end int
	kernels    []*codegen.Kernel
	// run returns the rows after the last step. It notes the rest of its outcome in the flight.
	run func(f *flight, in table.Table) table.Table
}

// compile returns the program of a stage's first steps, and why it cannot have the next if there is one.
func compile(stage Stage) (program []instruction, steps int, reason error) {
	for types := stage.Source.Types; steps < len(stage.Steps); {
		end := steps + 1
		for stage.Steps[steps].isRowWise() && end < len(stage.Steps) && stage.Steps[end].isRowWise() {
			end++
		}
		next, err := compileSteps(types, stage.Steps, steps, end)
		for ; err != nil; next, err = compileSteps(types, stage.Steps, steps, end) {
			if end--; end == steps {
				return program, steps, err
			}
		}
		next.first, next.end = steps, end
		program, steps, types = append(program, next), end, stage.typesAfter(end)
	}
	return program, steps, nil
}

func compileSteps(input []vector.Type, steps []Step, first, end int) (instruction, error) {
	if t, found := foreignType(slices.Concat(input, steps[first].Operation.output(input))); found {
		return instruction{}, fmt.Errorf("the type %s has no GPU kernel", t)
	}
	switch operation := steps[first].Operation.(type) {
	case *Join:
		return compileJoin(operation, first)
	case Aggregate:
		return compileAggregate(input, operation)
	case Partition:
		return compilePartition(input, operation)
	case Sort:
		if operation.Limit == 0 {
			return instruction{}, errors.New("a sort that keeps no rows must not read any")
		}
		return instruction{run: func(f *flight, in table.Table) table.Table {
			return f.lane.Sort(in, operation.Keys, operation.Orders, operation.Limit)
		}}, nil
	}
	return compileRowWise(input, steps, first, end)
}

// foreignType returns the first of some types that a GPU cannot hold.
func foreignType(types []vector.Type) (vector.Type, bool) {
	for _, t := range types {
		if !codegen.Takes(t) {
			return t, true
		}
	}
	return vector.Type{}, false
}

func compileRowWise(input []vector.Type, steps []Step, first, end int) (instruction, error) {
	fused := make([]codegen.Step, end-first)
	for i, step := range steps[first:end] {
		fused[i].Filter, _ = step.Operation.(Filter)
		fused[i].Project, _ = step.Operation.(Project)
	}
	c, err := codegen.NewCompute(input, fused...)
	return instruction{kernels: []*codegen.Kernel{&c.Kernel}, run: func(f *flight, in table.Table) table.Table {
		out, passed := f.lane.Compute(c, in)
		rows := in.Rows
		for i, step := range fused {
			if step.Filter != nil {
				rows, passed = passed[0], passed[1:]
			}
			f.rows[first+i] = rows
		}
		return out
	}}, err
}

func compileJoin(operation *Join, step int) (instruction, error) {
	j, err := table.NewJoin(operation.Spec)
	next := instruction{run: func(f *flight, in table.Table) (out table.Table) {
		out, f.matched[operation] = f.lane.Probe(j, f.indexes[step].Index, in, f.last, operation.matched)
		return out
	}}
	if j.Condition != nil {
		next.kernels = append(next.kernels, &j.Condition.Kernel)
	}
	return next, err
}

func compileAggregate(input []vector.Type, operation Aggregate) (instruction, error) {
	a, err := table.NewAggregation(input, operation.Aggregation)
	if err != nil {
		return instruction{}, err
	}
	return instruction{kernels: a.Kernels(), run: func(f *flight, in table.Table) (out table.Table) {
		out, f.sumBounds = f.lane.Aggregate(a, in)
		for _, bound := range f.sumBounds {
			if bound > sumMargin {
				f.lane.Fail(errSumLimit)
			}
		}
		return out
	}}, nil
}

// compilePartition also sorts by partition, so that the shuffle's writer reads its rows in order.
func compilePartition(input []vector.Type, operation Partition) (instruction, error) {
	call := func(function string, args ...*expr.Expr) *expr.Expr {
		return expr.Call(function, partitionType, expr.Legacy, args...)
	}
	columns, count := expr.Columns(input), expr.Literal(vector.Value{Type: partitionType, Int: int64(operation.Partitions)})
	partition := call("remainder", call("add", call("remainder", call("hash", columns[operation.Columns:]...), count), count), count)
	c, err := codegen.NewCompute(input, codegen.Step{Project: append(columns[:operation.Columns:operation.Columns], partition)})
	return instruction{kernels: []*codegen.Kernel{&c.Kernel}, run: func(f *flight, in table.Table) table.Table {
		out, _ := f.lane.Compute(c, in)
		return f.lane.Sort(out, []int{operation.Columns}, []sortkey.Order{{}}, out.Rows)
	}}, err
}
