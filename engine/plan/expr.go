package plan

import (
	"errors"
	"fmt"
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
	pb "bellows.dev/bellows/proto"
)

func each[From, To any](from []From, convert func(From) (To, error)) ([]To, error) {
	to := make([]To, len(from))
	for i, element := range from {
		var err error
		if to[i], err = convert(element); err != nil {
			return nil, err
		}
	}
	return to, nil
}

// scope is the types of the columns that an expression can refer to.
type scope []vector.Type

func (s scope) expr(e *pb.Expr) (*expr.Expr, error) {
	t, err := typeOf(e.GetType())
	if err != nil {
		return nil, err
	}
	switch node := e.GetNode().(type) {
	case *pb.Expr_Column:
		if index := int(node.Column); index >= 0 && index < len(s) && s[index] == t {
			return expr.Column(index, t), nil
		}
		return nil, fmt.Errorf("the input %v has no column %d of type %v", s, node.Column, t)
	case *pb.Expr_Literal:
		value, err := valueOf(node.Literal)
		return expr.Literal(value), err
	case *pb.Expr_Call:
		args, err := each(node.Call.Args, s.expr)
		if err != nil {
			return nil, err
		}
		call := expr.Call(node.Call.Function, t, expr.Mode(node.Call.Mode), args...)
		call.ID, call.SameAs = int(node.Call.Id), int(node.Call.SameAs)
		call.Lambdas, err = each(node.Call.Lambdas, scope(expr.Types(args)).lambda)
		return call, err
	}
	return nil, errors.New("an expression is empty")
}

func (s scope) lambda(lambda *pb.Lambda) (*expr.Lambda, error) {
	parameters, err := each(lambda.Parameters, typeOf)
	if err != nil {
		return nil, err
	}
	body, err := slices.Concat(parameters, s).expr(lambda.Body)
	return &expr.Lambda{Parameters: parameters, Body: body}, err
}

func (s scope) aggregate(call *pb.AggregateCall) (*expr.Aggregate, error) {
	args, argsErr := each(call.Args, s.expr)
	state, stateErr := each(call.State, typeOf)
	function := &expr.Aggregate{
		Function: call.Function, Merge: call.Merge, Args: args, Mode: expr.Mode(call.Mode), State: state, ID: int(call.Id),
	}
	var filterErr error
	if call.Filter != nil {
		function.Filter, filterErr = s.expr(call.Filter)
	}
	return function, errors.Join(argsErr, stateErr, filterErr)
}
