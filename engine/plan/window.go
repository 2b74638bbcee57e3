package plan

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/sorting"
	"bellows.dev/bellows/engine/window"
	pb "bellows.dev/bellows/proto"
)

func (b *builder) window(node *pb.Window, metrics operator.Metrics) (*pipeline, error) {
	input, types, err := b.operatorOf(node.Input)
	if err != nil {
		return nil, err
	}
	keys, keysErr := types.windowKeys(node.PartitionKeys, node.OrderKeys)
	functions, functionsErr := each(node.Functions, types.windowFunction)
	if err := errors.Join(keysErr, functionsErr); err != nil {
		return nil, err
	}
	spec := window.Spec{Input: types, Keys: keys, Functions: functions}
	top, err := window.New(b.task, input, spec, metrics)
	return b.source(top, spec.Output(), metrics), err
}

func (b *builder) groupLimit(node *pb.WindowGroupLimit, metrics operator.Metrics) (*pipeline, error) {
	input, types, err := b.groupLimitInput(node)
	if err != nil {
		return nil, err
	}
	keys, err := types.windowKeys(node.PartitionKeys, node.OrderKeys)
	if err != nil {
		return nil, err
	}
	top, err := window.NewGroupLimit(b.task, input, window.GroupLimit{Input: types, Keys: keys, Ranking: node.Ranking, Limit: int(node.Limit)})
	return b.source(top, types, metrics), err
}

// groupLimitInput lets a sort by just the limit's keys drop rows early.
func (b *builder) groupLimitInput(node *pb.WindowGroupLimit) (operator.Operator, scope, error) {
	sort, keys := node.Input.GetSort(), slices.Concat(node.PartitionKeys, node.OrderKeys)
	sameKey := func(order *pb.SortOrder, key *pb.Expr) bool { return proto.Equal(order.GetKey(), key) }
	if sort == nil || sort.Limit != nil || !slices.EqualFunc(sort.Orders, keys, sameKey) {
		return b.operatorOf(node.Input)
	}
	metrics := operator.Metrics{}
	b.metrics[node.Input.Id] = metrics
	p, err := b.sort(sort, &sorting.GroupLimit{Keys: len(node.PartitionKeys), Ranking: node.Ranking, Limit: int(node.Limit)}, metrics)
	if err != nil {
		return nil, nil, err
	}
	top, err := b.session.Run(p.Stage)
	return top, p.types, err
}

func (s scope) windowKeys(partition, order []*pb.Expr) (keys window.Keys, err error) {
	if keys.Partition, err = each(partition, s.expr); err == nil {
		keys.Order, err = each(order, s.expr)
	}
	return keys, err
}

func (s scope) windowFunction(call *pb.WindowCall) (window.Function, error) {
	f := window.Function{Name: call.Function, N: int(call.N), IgnoreNulls: call.IgnoreNulls, Mode: expr.Mode(call.Mode), ID: int(call.Id)}
	var errs [7]error
	f.Output, errs[0] = each(call.Output, typeOf)
	if call.Argument != nil {
		f.Argument, errs[1] = s.expr(call.Argument)
	}
	if call.Key != nil {
		f.Key, errs[6] = s.expr(call.Key)
	}
	if call.DefaultValue != nil {
		f.Default, errs[2] = s.expr(call.DefaultValue)
	}
	f.Frame.Lower, errs[3] = s.frameBound(call.Lower)
	f.Frame.Upper, errs[4] = s.frameBound(call.Upper)
	if call.RangeKey != nil {
		keys, orders, err := s.sortOrders([]*pb.SortOrder{call.RangeKey})
		if errs[5] = err; err == nil {
			f.Frame.Key, f.Frame.Order = keys[0], orders[0]
		}
	}
	return f, errors.Join(errs[:]...)
}

func (s scope) frameBound(bound *pb.FrameBound) (window.Bound, error) {
	switch kind := bound.GetKind().(type) {
	case *pb.FrameBound_Offset:
		return window.Bound{Kind: window.Offset, Offset: int(kind.Offset)}, nil
	case *pb.FrameBound_Peers:
		return window.Bound{Kind: window.Peers}, nil
	case *pb.FrameBound_Value:
		value, err := s.expr(kind.Value)
		return window.Bound{Kind: window.Value, Value: value}, err
	}
	return window.Bound{Kind: window.Unbounded}, nil
}
