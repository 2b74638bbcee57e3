package plan

import (
	"errors"

	"bellows.dev/bellows/engine/operator"
	pb "bellows.dev/bellows/proto"
)

func (b *builder) orcScan(int32, *pb.OrcScan, operator.Metrics) (*pipeline, error) {
	return nil, errors.ErrUnsupported
}
