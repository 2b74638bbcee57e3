package server

import (
	"fmt"

	"bellows.dev/bellows/engine/arrowipc"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	pb "bellows.dev/bellows/proto"
)

func (t *sparkTask) Evaluator(id int, operands []vector.Type, result vector.Type) function.Evaluator {
	encoder := arrowipc.NewEncoder(t.account, operands)
	decoder, decoderErr := arrowipc.NewDecoder(t.account, []vector.Type{result})
	var buffer memory.Buffer[byte]
	return func(batch *vector.Batch) (*vector.Vector, []int32, error) {
		if decoderErr != nil {
			return nil, nil, decoderErr
		}
		payload, err := encoder.Encode(batch)
		if err != nil {
			return nil, nil, err
		}
		reply, err := t.connection.ask(&pb.Message{Body: &pb.Message_Evaluate{Evaluate: &pb.Evaluate{Call: int32(id)}}}, payload...)
		if err != nil {
			return nil, nil, err
		}
		if reply.GetEvaluated() == nil || reply.PayloadSize < 0 {
			return nil, nil, fmt.Errorf("a request to evaluate was answered with %v", reply)
		}
		payload = buffer.Resize(t.account, int(reply.PayloadSize))
		if err := t.connection.read(payload); err != nil {
			return nil, nil, err
		}
		values, err := decoder.Decode(payload)
		if err != nil {
			return nil, nil, err
		}
		if values.Len != batch.Rows() {
			return nil, nil, fmt.Errorf("a request to evaluate %d rows was answered with %d", batch.Rows(), values.Len)
		}
		return values.Columns[0], reply.GetEvaluated().Failed, nil
	}
}
