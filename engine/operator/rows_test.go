package operator_test

import (
	"errors"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

func integerRows(values ...any) (rows []Row) {
	for _, value := range values {
		rows = append(rows, Row{Of(Int32, value)})
	}
	return rows
}

var (
	x         = expr.Column(0, Int32)
	zero      = expr.Literal(Of(Int32, 0))
	positive  = expr.Call("gt", Bool, expr.ANSI, x, zero)
	remainder = expr.Call("remainder", Int32, expr.ANSI, expr.Literal(Of(Int32, 10)), x)
	divides   = expr.Call("eq", Bool, expr.ANSI, remainder, zero)
)

func TestFilterKeepsWholeRows(t *testing.T) {
	Check(t, func(r *rapid.T) {
		types := append([]vector.Type{Int32}, Types...)
		rows := Rows(r, types, true, 150)
		threshold := rapid.IntRange(-4, 3).Draw(r, "threshold")
		var want []Row
		for _, row := range rows {
			if !row[0].Null && row[0].Int > int64(threshold) {
				want = append(want, row)
			}
		}
		task := NewTask(r, 64<<20)
		filter, err := operator.NewFilter(task, NewSource(task, Layouts(r), types, rows),
			[]*expr.Expr{expr.Call("gt", Bool, expr.Legacy, x, expr.Literal(Of(Int32, threshold)))})
		if err != nil {
			r.Fatal(err)
		}
		if got, err := Collect(filter); err != nil || Text(got) != Text(want) {
			r.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestErrorsComeWhereSparkWouldRaiseThem(t *testing.T) {
	type build func(*operator.Task, operator.Operator) (operator.Operator, error)
	filter := func(conjuncts ...*expr.Expr) build {
		return func(task *operator.Task, input operator.Operator) (operator.Operator, error) {
			return operator.NewFilter(task, input, conjuncts)
		}
	}
	sum := func(admit *expr.Expr) build {
		return func(task *operator.Task, input operator.Operator) (operator.Operator, error) {
			call := &expr.Aggregate{
				Function: "sum", Args: []*expr.Expr{expr.Call("cast", Int64, expr.ANSI, remainder)}, Filter: admit, State: []vector.Type{Int64},
			}
			return operator.NewAggregate(task, input, expr.Aggregation{Functions: []*expr.Aggregate{call}}, operator.Metrics{})
		}
	}
	for name, example := range map[string]struct {
		build build
		want  string
		fails bool
	}{
		"an earlier conjunct guards":      {filter(positive, divides), "5\n2\n", false},
		"a later conjunct does not guard": {filter(divides, positive), "5\n", true},
		"an aggregate's filter guards":    {sum(positive), "1\n", false},
		"an aggregate emits nothing":      {sum(nil), "", true},
		"a projection emits earlier rows": {func(task *operator.Task, input operator.Operator) (operator.Operator, error) {
			return operator.NewProject(task, input, []*expr.Expr{x, remainder})
		}, "5 0\nNULL NULL\n3 1\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			Check(t, func(r *rapid.T) {
				task := NewTask(r, 64<<20)
				top, err := example.build(task, NewSource(task, Layouts(r), []vector.Type{Int32}, integerRows(5, nil, 3, 0, 2)))
				if err != nil {
					r.Fatal(err)
				}
				got, err := Collect(top)
				failure, failed := errors.AsType[*expr.RowError](err)
				if Text(got) != example.want || failed != example.fails || failed && Row(failure.Operands).String() != "0" {
					r.Fatalf("got %q, %+v", Text(got), err)
				}
			})
		})
	}
}
