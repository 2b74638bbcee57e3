package plan

import (
	"errors"

	"bellows.dev/bellows/engine/operator"
	pb "bellows.dev/bellows/proto"
)

func (b *builder) write(int32, *pb.Write, operator.Metrics) (*pipeline, error) {
	return nil, errors.ErrUnsupported
}
