package main

import (
	"maps"
	"slices"

	"bellows.dev/bellows/bench/gpu/replay"
	"bellows.dev/bellows/bench/gpu/tables"
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/plan"
	"bellows.dev/bellows/engine/vector"
	pb "bellows.dev/bellows/proto"
)

// batchRows is the plugin's default.
const batchRows = 4096

// relation builds the plan of a stage. Each method puts a node on top.
type relation struct {
	top    *pb.Node
	types  []*pb.Type
	inputs map[int32]replay.Input
}

func query(name string, stages ...*relation) replay.Query {
	q := replay.Query{Name: name}
	for _, r := range stages {
		q.Stages = append(q.Stages, replay.Stage{Start: &pb.Start{Plan: r.top, BatchRows: batchRows}, Inputs: r.inputs})
	}
	return q
}

var lastNodeID int32

func (r *relation) put(node *pb.Node) *relation {
	lastNodeID++
	node.Id, r.top = lastNodeID, node
	return r
}

func leaf(node *pb.Node, types []*pb.Type, input replay.Input) *relation {
	r := (&relation{types: types}).put(node)
	r.inputs = map[int32]replay.Input{node.Id: input}
	return r
}

func scan(table tables.Table, names ...string) *relation {
	files, types := &pb.Scan{}, []*pb.Type{}
	for _, name := range names {
		column := table.Columns[slices.IndexFunc(table.Columns, func(c tables.Column) bool { return c.Name == name })]
		t := plan.EncodeValue(vector.Value{Type: column.Type}).Type
		files.Columns, types = append(files.Columns, &pb.Field{Name: name, Type: t}), append(types, t)
	}
	return leaf(&pb.Node{Operator: &pb.Node_Scan{Scan: files}}, types, replay.Input{Table: table.Name})
}

func read(written *relation, input replay.Input) *relation {
	return leaf(&pb.Node{Operator: &pb.Node_FrameInput{FrameInput: &pb.FrameInput{Columns: written.types}}}, written.types, input)
}

// write partitions by the hash of some columns. With none there is one partition, as for a broadcast.
func (r *relation) write(keys ...int) *relation {
	write := &pb.ShuffleWrite{Input: r.top, Partitions: 1}
	for _, key := range keys {
		write.Method, write.Keys = pb.ShuffleWrite_METHOD_HASH, append(write.Keys, &pb.ShuffleWrite_Key{Value: r.column(key)})
	}
	return r.put(&pb.Node{Operator: &pb.Node_ShuffleWrite{ShuffleWrite: write}})
}

func (r *relation) filter(conjuncts ...*pb.Expr) *relation {
	return r.put(&pb.Node{Operator: &pb.Node_Filter{Filter: &pb.Filter{Input: r.top, Conjuncts: conjuncts}}})
}

func (r *relation) sort(orders ...*pb.SortOrder) *relation {
	return r.put(&pb.Node{Operator: &pb.Node_Sort{Sort: &pb.Sort{Input: r.top, Orders: orders}}})
}

// join is an inner join on so many leading columns of both sides.
func (r *relation) join(build *relation, keys int, broadcastID string) *relation {
	join := &pb.Join{Probe: r.top, Build: build.top, BroadcastId: broadcastID}
	for key := range keys {
		join.ProbeKeys, join.BuildKeys = append(join.ProbeKeys, r.column(key)), append(join.BuildKeys, build.column(key))
	}
	r.types = slices.Concat(r.types, build.types)
	for column := range r.types {
		join.Output = append(join.Output, int32(column))
	}
	maps.Copy(r.inputs, build.inputs)
	return r.put(&pb.Node{Operator: &pb.Node_Join{Join: join}})
}

// aggregate is not partial, so that each group comes once whatever runs it.
func (r *relation) aggregate(keys []*pb.Expr, functions ...*pb.AggregateCall) *relation {
	r.types = nil
	for _, key := range keys {
		r.types = append(r.types, key.Type)
	}
	for _, function := range functions {
		r.types = append(r.types, function.State...)
	}
	return r.put(&pb.Node{Operator: &pb.Node_Aggregate{Aggregate: &pb.Aggregate{Input: r.top, Keys: keys, Functions: functions}}})
}

func (r *relation) column(index int) *pb.Expr {
	return &pb.Expr{Type: r.types[index], Node: &pb.Expr_Column{Column: int32(index)}}
}

func literal(value vector.Value) *pb.Expr {
	encoded := plan.EncodeValue(value)
	return &pb.Expr{Type: encoded.Type, Node: &pb.Expr_Literal{Literal: encoded}}
}

func hundredths(amount int64) *pb.Expr {
	return literal(vector.Value{Type: vector.Type{Kind: vector.Decimal, Precision: 15, Scale: 2}, Decimal: decimal.FromInt64(amount)})
}

func text(value string) *pb.Expr {
	return literal(vector.Value{Type: vector.Type{Kind: vector.String}, Text: value})
}

func test(function string, args ...*pb.Expr) *pb.Expr {
	return &pb.Expr{Type: &pb.Type{Kind: pb.Kind_KIND_BOOL}, Node: &pb.Expr_Call{Call: &pb.Call{Function: function, Args: args}}}
}

func count() *pb.AggregateCall {
	one := literal(vector.Value{Type: vector.Type{Kind: vector.Int32}, Int: 1})
	return &pb.AggregateCall{Function: "count", Args: []*pb.Expr{one}, State: []*pb.Type{{Kind: pb.Kind_KIND_INT64}}}
}

// sumOf takes a decimal, which Spark sums in ten more digits.
func sumOf(amount *pb.Expr) *pb.AggregateCall {
	total := &pb.Type{Kind: pb.Kind_KIND_DECIMAL, Precision: amount.Type.Precision + 10, Scale: amount.Type.Scale}
	return &pb.AggregateCall{
		Function: "sum", Args: []*pb.Expr{amount}, Mode: pb.EvalMode_EVAL_MODE_ANSI, State: []*pb.Type{total, {Kind: pb.Kind_KIND_BOOL}},
	}
}

func maxOf(value *pb.Expr) *pb.AggregateCall {
	return &pb.AggregateCall{Function: "max", Args: []*pb.Expr{value}, State: []*pb.Type{value.Type}}
}
