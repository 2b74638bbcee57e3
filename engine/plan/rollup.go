package plan

import (
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

// expansion is what an Expand node was made of, so that the aggregate above can do without its copies.
type expansion struct {
	input       operator.Operator
	projections [][]*expr.Expr
	metrics     operator.Metrics
}

// Next returns the input, and counts the rows that the node stands for.
func (x *expansion) Next() (*vector.Batch, error) {
	batch, err := x.input.Next()
	if batch != nil {
		x.metrics[operator.OutputRows] += int64(batch.Rows() * len(x.projections))
	}
	return batch, err
}

// rollupLevels splits a partial aggregation into one for each projection. It returns nil unless
// each projection only replaces more keys by constants, as those of a ROLLUP do.
func (p *pipeline) rollupLevels(whole expr.Aggregation) []expr.Aggregation {
	x := p.expansion
	computes := func(projection []*expr.Expr) bool { return slices.ContainsFunc(projection, isCall) }
	if x == nil || len(p.Steps) > 0 || !whole.Partial || len(whole.Keys) == 0 || slices.ContainsFunc(x.projections, computes) {
		return nil
	}
	finest := expr.Aggregation{Partial: true}
	for _, function := range whole.Functions {
		direct := *function
		direct.Args = x.overInput(function.Args...)
		if function.Filter != nil || len(direct.Args) < len(function.Args) || orderShows(function) {
			return nil
		}
		finest.Functions = append(finest.Functions, &direct)
	}
	for _, key := range whole.Keys {
		if key.Function != expr.ColumnFunction {
			return nil
		}
		finest.Keys = append(finest.Keys, x.projections[0][key.Column])
	}
	levels := []expr.Aggregation{finest}
	for finer, projection := range x.projections[1:] {
		level := whole.Merging()
		for i, key := range whole.Keys {
			if value := projection[key.Column]; value.Function == expr.LiteralFunction {
				level.Keys[i] = value
			} else if !sameColumn(value, x.projections[finer][key.Column]) {
				return nil
			}
		}
		levels = append(levels, level)
	}
	return levels
}

// overInput rewrites expressions to read the node's input. It returns nil if one reads a column that the projections differ in.
func (x *expansion) overInput(expressions ...*expr.Expr) (rewritten []*expr.Expr) {
	for _, e := range expressions {
		direct := *e
		if e.Function == expr.ColumnFunction {
			direct = *x.projections[0][e.Column]
			if slices.ContainsFunc(x.projections, func(other []*expr.Expr) bool { return !sameColumn(&direct, other[e.Column]) }) {
				return nil
			}
		} else if direct.Args = x.overInput(e.Args...); len(direct.Args) < len(e.Args) {
			return nil
		}
		rewritten = append(rewritten, &direct)
	}
	return rewritten
}

func isCall(e *expr.Expr) bool {
	return e.Function != expr.ColumnFunction && e.Function != expr.LiteralFunction
}

func sameColumn(a, b *expr.Expr) bool {
	return a.Function == expr.ColumnFunction && b.Function == expr.ColumnFunction && a.Column == b.Column
}

// orderShows reports whether merging groups could give another result than adding their rows in order.
func orderShows(function *expr.Aggregate) bool {
	switch function.Function {
	case "count", "sum", "bit_and", "bit_or", "bit_xor", "hyperloglog":
	case "min", "max":
		// Values that tie may differ, as collated strings and the two zeros do.
		if len(function.State) > 1 || function.State[0].IsNested() {
			return true
		}
	case "avg":
		// Doubles add small integers exactly.
		if arg := function.Args[0]; arg.Function == "cast" && slices.Contains(smallIntegers, arg.Args[0].Type.Kind) {
			return false
		}
	default:
		return true
	}
	return function.State[0].Kind == vector.Float64
}

var smallIntegers = []vector.Kind{vector.Int8, vector.Int16, vector.Int32}
