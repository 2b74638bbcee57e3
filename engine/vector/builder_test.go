package vector_test

import (
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/vector"
)

func TestBuilderKeepsRowsOfAnyLayout(t *testing.T) {
	Check(t, func(r *rapid.T) {
		task := NewTask(r, 64<<20)
		builder := vector.NewBuilder(task.Memory, AllTypes)
		for _, empty := range []func(){builder.Reset, builder.Free, builder.Reset} {
			var want []Row
			for range 3 {
				rows := Rows(r, AllTypes, rapid.Bool().Draw(r, "small"), 70)
				source := NewSource(task, Layouts(r), AllTypes, rows)
				for batch, _ := source.Next(); batch != nil; batch, _ = source.Next() {
					builder.Append(batch)
				}
				want = append(want, rows...)
			}
			if got := RowsOf(builder.Batch()); Text(got) != Text(want) {
				r.Fatalf("got\n%swant\n%s", Text(got), Text(want))
			}
			empty()
		}
	})
}
