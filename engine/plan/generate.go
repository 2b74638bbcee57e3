package plan

import (
	"errors"

	"bellows.dev/bellows/engine/operator"
	pb "bellows.dev/bellows/proto"
)

func (b *builder) generate(*pb.Generate, operator.Metrics) (*pipeline, error) {
	return nil, errors.ErrUnsupported
}

func (b *builder) sample(*pb.Sample, operator.Metrics) (*pipeline, error) {
	return nil, errors.ErrUnsupported
}
