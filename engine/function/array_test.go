package function_test

import (
	"errors"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

// collectionCalls are over two arrays, an element, an integer and an array of arrays.
func collectionCalls(columns []*expr.Expr) (calls []*expr.Expr) {
	a, b, value, n, deep := columns[0], columns[1], columns[2], columns[3], columns[4]
	array, element, yes := a.Type, value.Type, expr.Literal(Of(Bool, true))
	add := func(name string, result vector.Type, args ...*expr.Expr) *expr.Expr {
		calls = append(calls, expr.Call(name, result, expr.Legacy, args...))
		return calls[len(calls)-1]
	}
	lambda := func(body *expr.Expr, parameters ...vector.Type) *expr.Lambda {
		return &expr.Lambda{Parameters: parameters, Body: body}
	}
	for _, name := range []string{"array_union", "array_intersect", "array_except", "array_concat"} {
		add(name, array, a, b)
	}
	add("arrays_overlap", Bool, a, b)
	add("array_contains", Bool, a, value)
	add("array_remove", array, a, value)
	add("element_at", element, a, n)
	add("array_max", element, a)
	add("slice", array, a, n, n)
	add("sort_array", array, a, yes, yes, yes)
	add("array_insert", array, a, n, value, yes)
	add("array_repeat", array, value, n)
	add("flatten", array, deep)
	add("array_field", array, add("arrays_zip", vector.ArrayOf(vector.StructOf(element, element)), a, b), expr.Literal(Of(Int32, 1)))

	column := func(i int) *expr.Expr { return expr.Column(i, element) }
	add("filter", array, a, value).Lambdas = []*expr.Lambda{lambda(expr.Call("le", Bool, expr.Legacy, column(0), column(2)), element)}
	add("zip_with", array, a, b).Lambdas = []*expr.Lambda{lambda(expr.Call("coalesce", element, expr.Legacy, column(0), column(1)), element, element)}
	state := expr.Column(0, array)
	add("aggregate", array, deep, a).Lambdas = []*expr.Lambda{
		lambda(expr.Call("array_concat", array, expr.Legacy, expr.Column(1, array), state), array, array), lambda(state, array),
	}
	return calls
}

// The SQL tests compare the answers with Spark's, whose batches have no dictionaries and nothing under a NULL.
func TestCollectionsAnswerAlikeInEveryLayout(t *testing.T) {
	Check(t, func(r *rapid.T) {
		element := rapid.SampledFrom(AllTypes).Draw(r, "element")
		array := vector.ArrayOf(element)
		types := []vector.Type{array, array, element, Int32, vector.ArrayOf(array)}
		rows := Rows(r, types, true, 20)
		answers := func(layout Layout) string {
			task := NewTask(r, 256<<20)
			project, err := operator.NewProject(task, NewSource(task, layout, types, rows), collectionCalls(expr.Columns(types)))
			if err != nil {
				r.Fatal(err)
			}
			results, err := Collect(project)
			if err != nil {
				r.Fatal(err)
			}
			return Text(results)
		}
		if got, want := answers(Layouts(r)), answers(Layout{BatchRows: 1}); got != want {
			r.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestAssertNotNullFailsAtTheFirstNull(t *testing.T) {
	task, rows := NewTask(t, 1<<20), []Row{{Of(Int32, 1)}, {Of(Int32, nil)}, {Of(Int32, 3)}}
	source := NewSource(task, Layout{BatchRows: 3}, []vector.Type{Int32}, rows)
	project, err := operator.NewProject(task, source, []*expr.Expr{expr.Call("assert_not_null", Int32, expr.ANSI, expr.Column(0, Int32))})
	if err != nil {
		t.Fatal(err)
	}
	var failure *expr.RowError
	if got, err := Collect(project); !errors.As(err, &failure) || Text(got) != Text(rows[:1]) {
		t.Fatalf("got %v, %v", got, err)
	}
}
