package operator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

// keeping has the functions that keep values of any type, over a key, a value and a rank.
func keeping(key, value vector.Type) (expr.Aggregation, []vector.Type) {
	types := []vector.Type{key, value, Int8}
	columns := expr.Columns(types)
	return expr.Aggregation{Keys: columns[:1], Functions: []*expr.Aggregate{
		{Function: "list", Args: columns[1:2], State: []vector.Type{vector.ArrayOf(value)}},
		{Function: "frequencies", Args: columns[1:2], State: []vector.Type{vector.ArrayOf(vector.StructOf(value, Int64))}},
		{Function: "last", Args: columns[1:2], State: []vector.Type{value, Bool}},
		{Function: "max_by", Merge: true, Args: columns[1:], State: types[1:]},
	}}, types
}

// kept is the oracle for keeping.
func kept(aggregation expr.Aggregation, rows []Row) (result []Row) {
	members, types := map[string][]Row{}, aggregation.Output()
	for _, row := range rows {
		members[row[:1].String()] = append(members[row[:1].String()], row)
	}
	for _, group := range members {
		var list, counted []vector.Value
		last, best := Of(types[3], nil), Row{Of(types[3], nil), Of(Int8, nil)}
		for _, row := range group {
			if !row[2].Null && (best[1].Null || row[2].Int >= best[1].Int) {
				best = row[1:]
			}
			if row[1].Null {
				continue
			}
			list, last = append(list, row[1]), row[1]
			if i := slices.IndexFunc(counted, func(entry vector.Value) bool { return Row(entry.Items()[:1]).String() == row[1:2].String() }); i >= 0 {
				counted[i].Items()[1].Int++
			} else {
				counted = append(counted, vector.NestedValue(types[2].Element(), Row{row[1], Of(Int64, 1)}))
			}
		}
		result = append(result, Row{
			group[0][0], vector.NestedValue(types[1], list), vector.NestedValue(types[2], counted), last, Of(Bool, !last.Null), best[0], best[1],
		})
	}
	return result
}

// described sorts the rows, and each one's counted values, whose order is open.
func described(rows []Row) []string {
	for _, row := range rows {
		slices.SortFunc(row[2].Items(), func(x, y vector.Value) int { return strings.Compare(Row{x}.String(), Row{y}.String()) })
	}
	return sorted(rows)
}

func TestKeptValuesOfEveryType(t *testing.T) {
	Check(t, func(r *rapid.T) {
		key := rapid.SampledFrom([]vector.Type{Int8, vector.ArrayOf(Int32), vector.StructOf(Bool, String)}).Draw(r, "key")
		aggregation, types := keeping(key, rapid.SampledFrom(AllTypes).Draw(r, "value"))
		rows, layout := Rows(r, types, true, 60), Layouts(r)
		var states []Row
		for part := range slices.Chunk(rows, 25) {
			got, err := run(NewTask(r, 1<<28), layout, types, part, aggregation)
			if err != nil {
				r.Fatal(err)
			}
			states = append(states, got...)
		}
		layout.Padded = false
		got, err := run(NewTask(r, 1<<28), layout, aggregation.Output(), states, aggregation.Merging())
		if want := described(kept(aggregation, rows)); err != nil || !slices.Equal(described(got), want) {
			r.Fatalf("got %v, %v; want %v", described(got), err, want)
		}
	})
}

func TestKeptValuesAndMemory(t *testing.T) {
	element := vector.StructOf(String)
	aggregation, types := keeping(Int32, element)
	var rows []Row
	for i := range 12_000 {
		text := Of(String, fmt.Sprintf("%0600d", i%4500))
		rows = append(rows, Row{Of(Int32, i%1500), vector.NestedValue(element, Row{text}), Of(Int8, i%7)})
	}
	within := func(aggregation expr.Aggregation) ([]Row, operator.Metrics) {
		task, metrics := NewTask(t, 2*tightMemory), operator.Metrics{}
		task.SpillDirectories, task.BatchRows = []string{t.TempDir()}, 128
		top, err := operator.NewAggregate(task, NewSource(task, Layout{BatchRows: 128}, types, rows), aggregation, metrics)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Collect(top)
		if err != nil {
			t.Fatal(err)
		}
		return got, metrics
	}

	got, metrics := within(aggregation)
	if !slices.Equal(described(got), described(kept(aggregation, rows))) || metrics[operator.SpillBytes] == 0 {
		t.Errorf("lists that spill are wrong, or they did not: %v", metrics)
	}

	got, metrics = within(expr.Aggregation{Functions: aggregation.Functions[2:3]})
	if last := rows[len(rows)-1][1:2]; got[0][:1].String() != last.String() || metrics[operator.PeakMemory] > 1<<20 {
		t.Errorf("the last value is wrong, or those before it were kept: %v", metrics)
	}
}
