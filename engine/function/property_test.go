package function_test

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

var (
	integers = []vector.Type{Int8, Int16, Int32, Int64}
	decimals = []vector.Type{Decimal(3, 1), Decimal(9, 2), Decimal(18, 0), Decimal(19, 4), Decimal(38, 0), Decimal(38, 6), Decimal(38, 37)}
	exacts   = slices.Concat(integers, decimals)
	allTypes = slices.Concat(exacts, []vector.Type{Bool, Float64, Date, String})
)

type generator struct {
	*rapid.T
	small   bool
	columns []vector.Type
	calls   int
}

func pick[T any](g *generator, from ...T) T {
	// rapid favours the first choices, and every function deserves its share.
	return from[rapid.Permutation(upTo(len(from))).Draw(g.T, "choice")[len(from)/2]]
}

func upTo(n int) (indexes []int) {
	for i := range n {
		indexes = append(indexes, i)
	}
	return indexes
}

func (g *generator) call(name string, t vector.Type, args ...*expr.Expr) *expr.Expr {
	g.calls++
	call := expr.Call(name, t, pick(g, expr.ANSI, expr.Legacy, expr.Try), args...)
	call.ID = g.calls
	return call
}

func (g *generator) literal(t vector.Type) *expr.Expr {
	return expr.Literal(Values(t, g.small).Draw(g.T, "literal"))
}

func (g *generator) expression(t vector.Type, depth int) *expr.Expr {
	if depth == 0 {
		if pick(g, false, false, true) {
			return g.literal(t)
		}
		g.columns = append(g.columns, t)
		return expr.Column(len(g.columns)-1, t)
	}
	of := func(t vector.Type) *expr.Expr { return g.expression(t, pick(g, depth-1, 0)) }
	names := []string{"case_when", "coalesce"}
	switch {
	case t == Bool:
		names = append(names, "and", "or", "not", "is_null", "eq", "lt", "le", "gt", "ge", "eq_null_safe", "in", "cast",
			"starts_with", "ends_with", "contains")
	case t != Date && t != String:
		names = append(names, "add", "subtract", "multiply", "negate", "abs", "cast", "divide")
	}
	switch name := pick(g, names...); name {
	case "case_when":
		return g.call(name, t, of(Bool), of(t), of(Bool), of(t), of(t))
	case "coalesce":
		return g.call(name, t, of(t), of(t), of(t))
	case "not", "negate", "abs":
		return g.call(name, t, of(t))
	case "is_null":
		return g.call(name, t, of(pick(g, allTypes...)))
	case "cast":
		return g.call(name, t, of(pick(g, exacts...)))
	case "starts_with", "ends_with", "contains":
		return g.call(name, t, of(String), of(String))
	case "in":
		operand := pick(g, allTypes...)
		return g.call(name, t, of(operand), g.literal(operand), g.literal(operand), g.literal(operand))
	case "eq", "lt", "le", "gt", "ge", "eq_null_safe":
		operand := pick(g, allTypes...)
		return g.call(name, t, of(operand), of(operand))
	default:
		if t.Kind == vector.Decimal {
			return g.call(name, t, of(pick(g, decimals...)), of(pick(g, decimals...)))
		}
		if name == "divide" && (t != Float64 || pick(g, false, true)) {
			name = "remainder"
		}
		return g.call(name, t, of(t), of(t))
	}
}

func TestEveryRowAgreesWithALazyInterpreter(t *testing.T) {
	for _, resultType := range allTypes {
		t.Run(resultType.String(), func(t *testing.T) {
			Check(t, func(r *rapid.T) { checkExpression(r, resultType) })
		})
	}
}

func checkExpression(r *rapid.T, resultType vector.Type) {
	g := &generator{T: r, small: rapid.Bool().Draw(r, "small")}
	if err := kernels.SetLevel(pick(g, kernels.Levels()...).String()); err != nil {
		r.Fatal(err)
	}
	e := g.expression(resultType, pick(g, 1, 2, 3))
	rows := Rows(r, g.columns, g.small, 70)
	task := NewTask(r, 64<<20)
	program := task.NewProgram()
	nodes, err := program.Compile(e)
	if err != nil {
		r.Fatal(err)
	}
	source := NewSource(task, Layouts(r), g.columns, rows)
	for batch, _ := source.Next(); batch != nil; batch, _ = source.Next() {
		program.Bind(batch)
		for i := range batch.Len {
			if batch.Selection != nil && !batch.Selection.Has(i) {
				continue
			}
			want, culprit := interpret(e, rows[0])
			only := make(vector.Bitmap, vector.Words(batch.Len))
			only.Set(i)
			_, err := nodes[0].FirstError(only)
			failure, failed := errors.AsType[*expr.RowError](err)
			got := Row{nodes[0].Evaluate().Value(i)}
			if failed != (culprit != nil) || failed && failure.ID != culprit.ID || !failed && got.String() != (Row{want}).String() {
				r.Fatalf("%s on %v gave %v, %v; want %v, failing in %+v", e.Function, rows[0], got, err, Row{want}, culprit)
			}
			rows = rows[1:]
		}
	}
}
