package operator_test

import (
	"fmt"
	"slices"
	"testing"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func TestAPartialAggregatePassesRowsOnlyWhileGroupingDoesNotPay(t *testing.T) {
	// Keys that all differ fill the memory, and the rest of the rows have one key.
	const distinct, total = 5000, 60_000
	types, padding := []vector.Type{Int64, String, Int64, Float64}, string(make([]byte, 400))
	var rows []Row
	for i := range total {
		row := Row{Of(Int64, i), Of(String, fmt.Sprint(padding, i)), Of(Int64, i), Of(Float64, 1.0)}
		if i >= distinct {
			row[0], row[1] = Of(Int64, nil), Of(String, "")
		}
		rows = append(rows, row)
	}
	for column, passes := range map[int]bool{2: true, 3: false} {
		aggregation := expr.Aggregation{
			Keys:      []*expr.Expr{expr.Column(0, Int64), expr.Column(1, String)},
			Functions: []*expr.Aggregate{aggregateOf("sum", column, types[column])}, Partial: true,
		}
		states, err := run(NewTask(t, 4<<20), Layout{BatchRows: 128, Padded: true}, types, rows, aggregation)
		if err != nil || len(states) > distinct+1 != passes || len(states) > total/2 {
			t.Fatalf("a sum of %v gave %d states, %v", types[column], len(states), err)
		}
		got, err := run(NewTask(t, 1<<30), Layout{BatchRows: 4096}, aggregation.Output(), states, aggregation.Merging())
		if err != nil || !slices.Equal(sorted(got), sorted(groupBy(aggregation, rows))) {
			t.Errorf("a sum of %v gave %d groups, %v", types[column], len(got), err)
		}
	}
}
