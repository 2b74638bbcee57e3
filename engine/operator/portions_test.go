package operator_test

import (
	"slices"
	"testing"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

func TestALongLiteralArrayIsNotCopiedForAWholeBatch(t *testing.T) {
	const rows, elements = 100, 200_000
	task, types := NewTask(t, 32<<20), []vector.Type{Int64}
	list := vector.NestedValue(vector.ArrayOf(Int64), slices.Repeat([]vector.Value{Of(Int64, 7)}, elements))
	source := NewSource(task, Layout{BatchRows: rows}, types, slices.Repeat([]Row{{Of(Int64, 1)}}, rows))
	project, err := operator.NewProject(task, source, []*expr.Expr{{Function: expr.LiteralFunction, Type: list.Type, Literal: list}})
	if err != nil {
		t.Fatal(err)
	}
	total := 0
	for {
		batch, err := project.Next()
		if err != nil {
			t.Fatal(err)
		}
		if batch == nil {
			break
		}
		total += batch.Columns[0].Elements().Len
	}
	if total != rows*elements {
		t.Errorf("got %d elements", total)
	}
}
