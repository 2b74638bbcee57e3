package operator_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

func TestGenerateEmitsEachElementInOrder(t *testing.T) {
	Check(t, func(r *rapid.T) {
		element := rapid.SampledFrom(AllTypes).Draw(r, "element")
		types := []vector.Type{String, rapid.SampledFrom(AllTypes).Draw(r, "carried"), vector.ArrayOf(element)}
		rows, outer := Rows(r, types, true, 80), rapid.Bool().Draw(r, "outer")
		var want []Row
		for _, row := range rows {
			for position, item := range row[2].Items() {
				want = append(want, Row{row[0], row[1], Of(Int32, position), item})
			}
			if outer && len(row[2].Items()) == 0 {
				want = append(want, Row{row[0], row[1], Of(Int32, nil), Of(element, nil)})
			}
		}
		task, columns := NewTask(r, 64<<20), expr.Columns(types)
		task.BatchRows = rapid.SampledFrom([]int{1, 3, 70, 4096}).Draw(r, "batch")
		generator := operator.Generator{Source: columns[2], Carried: columns[:2], Outer: outer}
		generate, err := operator.NewGenerate(task, NewSource(task, Layouts(r), types, rows), generator)
		if err != nil {
			r.Fatal(err)
		}
		if got, err := Collect(generate); err != nil || Text(got) != Text(want) {
			r.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestGenerateBoundsItsBatches(t *testing.T) {
	const elements, budget = 10_000, 32 << 20
	long := vector.NestedValue(vector.ArrayOf(Int32), slices.Repeat([]vector.Value{Of(Int32, 1)}, elements))
	for name, carried := range map[string]vector.Value{"small": Of(Int32, 1), "string": Of(String, strings.Repeat("x", 1<<20)), "array": long} {
		task, types := NewTask(t, budget), []vector.Type{carried.Type, long.Type}
		columns, source := expr.Columns(types), NewSource(task, Layout{BatchRows: 1}, types, []Row{{carried, long}})
		generate, err := operator.NewGenerate(task, source, operator.Generator{Source: columns[1], Carried: columns[:1]})
		if err != nil {
			t.Fatal(err)
		}
		for rows := 0; rows < elements; {
			batch, err := generate.Next()
			if batch == nil {
				t.Fatalf("%s: ended after %d rows: %v", name, rows, err)
			}
			if bytes := batch.Columns[0].VariableBytes(0, batch.Len); batch.Len > task.BatchRows || bytes > budget/4 {
				t.Fatalf("%s: a batch has %d rows and %d bytes", name, batch.Len, bytes)
			}
			rows += batch.Len
		}
	}
}
