package function_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// The SQL tests compare the values with Spark's. This one shows that they do not depend on dictionaries or batches.
func TestStringFunctionsGiveInEveryLayoutWhatTheyGiveForOneRow(t *testing.T) {
	// The column takes the place of the NULL.
	column := Of(String, nil)
	for name, args := range map[string]Row{
		"concat":         {Of(String, "<"), column, Of(String, ">")},
		"substring":      {column, Of(Int32, -2), Of(Int32, 1)},
		"pad":            {column, Of(Int32, 3)},
		"lpad":           {column, Of(Int32, 4), Of(String, "é.")},
		"unhex":          {column},
		"regexp_replace": {column, Of(String, "[a-m]+"), Of(String, "<$0>"), Of(Int32, 1)},
		"upper":          {column, Of(String, "éÉ ßSS")},
	} {
		at := slices.Index(args, column)
		call := expr.Call(name, String, expr.Legacy)
		for _, arg := range args {
			call.Args = append(call.Args, expr.Literal(arg))
		}
		call.Args[at] = expr.Column(0, String)

		Check(t, func(r *rapid.T) {
			types, task := []vector.Type{String}, NewTask(r, 1<<24)
			source := NewSource(task, Layouts(r), types, Rows(r, types, true, 40))
			program := task.NewProgram()
			nodes, err := program.Compile(call)
			if err != nil {
				r.Fatal(err)
			}
			for batch, _ := source.Next(); batch != nil; batch, _ = source.Next() {
				program.Bind(batch)
				for row := range batch.Len {
					args[at] = batch.Columns[0].Value(row)
					constant, alone := expr.Call(name, String, expr.Legacy, slices.Clone(call.Args)...), task.NewProgram()
					constant.Args[at] = expr.Literal(args[at])
					one, err := alone.Compile(constant)
					if err != nil {
						r.Fatal(err)
					}
					alone.Bind(&vector.Batch{Len: 1})
					if got, want := nodes[0].Evaluate().Value(row), one[0].Evaluate().Value(0); got != want {
						r.Fatalf("%s(%v) = %v, want %v", name, args, Row{got}, Row{want})
					}
				}
			}
		})
	}
}
