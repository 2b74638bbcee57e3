package arrowipc_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bellows.dev/bellows/engine/arrowipc"
	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/vector"
)

func roundTrip(t rapid.TB, cleaner interface{ Cleanup(func()) }, layout Layout, types []vector.Type, rows []Row) (got []Row) {
	task := NewTask(cleaner, 64<<20)
	encoder := arrowipc.NewEncoder(task.Memory, types)
	decoder, err := arrowipc.NewDecoder(task.Memory, types)
	if err != nil {
		t.Fatal(err)
	}
	source := NewSource(task, layout, types, rows)
	for batch, _ := source.Next(); batch != nil; batch, _ = source.Next() {
		message, err := encoder.Encode(batch)
		if err == nil {
			batch, err = decoder.Decode(slices.Clone(message))
		}
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, RowsOf(batch)...)
	}
	return got
}

func TestRowsSurviveTheSocket(t *testing.T) {
	Check(t, func(r *rapid.T) {
		types := rapid.Permutation(AllTypes).Draw(r, "types")[:rapid.IntRange(0, len(AllTypes)).Draw(r, "columns")]
		rows := Rows(r, types, rapid.Bool().Draw(r, "small"), 150)
		if got := roundTrip(r, r, Layouts(r), types, rows); Text(got) != Text(rows) {
			r.Fatalf("got\n%swant\n%s", Text(got), Text(rows))
		}
	})
}

func TestASumWithTooManyDigitsLeavesAsNull(t *testing.T) {
	for _, precision := range []int{12, 38} {
		sum := Decimal(precision, 0)
		rows := []Row{{Of(sum, Ten(precision))}, {Of(sum, 5)}}
		if got := Text(roundTrip(t, t, Layout{BatchRows: 2, Wide: true}, []vector.Type{sum}, rows)); got != "NULL\n5\n" {
			t.Errorf("%v gave %q", sum, got)
		}
	}
}
