package plan

import (
	"errors"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	pb "bellows.dev/bellows/proto"
)

func (b *builder) generate(node *pb.Generate, metrics operator.Metrics) (*pipeline, error) {
	input, types, err := b.operatorOf(node.Input)
	if err != nil {
		return nil, err
	}
	spec := node.GetSpec()
	source, sourceErr := types.expr(spec.GetSource())
	carried, carriedErr := each(spec.GetCarried(), types.expr)
	if err := errors.Join(sourceErr, carriedErr); err != nil {
		return nil, err
	}
	generator := operator.Generator{Source: source, Carried: carried, Outer: spec.Outer}
	top, topErr := operator.NewGenerate(b.task, input, generator)
	columns, columnsErr := each(spec.Columns, scope(generator.Types()).expr)
	if err := errors.Join(topErr, columnsErr); err != nil {
		return nil, err
	}
	top, err = operator.NewProject(b.task, top, columns)
	return b.source(top, expr.Types(columns), metrics), err
}

func (b *builder) sample(node *pb.Sample, metrics operator.Metrics) (*pipeline, error) {
	input, types, err := b.operatorOf(node.Input)
	if err != nil {
		return nil, err
	}
	spec := node.GetSpec()
	seed := spec.GetSeed() + int64(b.start.Partition)
	return b.source(operator.NewSample(b.task, input, spec.GetLower(), spec.GetUpper(), seed), types, metrics), nil
}
