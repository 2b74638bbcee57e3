package vector_test

import (
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/vector"
)

func TestInterleaveAndAppenderPickRowsOfAnyType(t *testing.T) {
	Check(t, func(r *rapid.T) {
		task, of := NewTask(r, 64<<20), rapid.SampledFrom(AllTypes).Draw(r, "type")
		var sources []*vector.Vector
		for range 2 {
			rows := append(Rows(r, []vector.Type{of}, false, 70), Row{Of(of, nil)})
			batch, _ := NewSource(task, Layouts(r), []vector.Type{of}, rows).Next()
			sources = append(sources, batch.Columns[0])
		}
		appender := vector.NewAppender(task.Memory, of)
		var which, rows []int32
		var want []Row
		for range rapid.IntRange(0, 150).Draw(r, "rows") {
			source := rapid.IntRange(0, 1).Draw(r, "source")
			row := rapid.IntRange(-1, sources[source].Len-1).Draw(r, "row")
			which, rows = append(which, int32(source)), append(rows, int32(row))
			appender.Copy(sources[0], 0)
			if appender.Truncate(len(want)); row < 0 {
				want = append(want, Row{Of(of, nil)})
				appender.Null()
			} else {
				want = append(want, Row{sources[source].Value(row)})
				appender.Copy(sources[source], row)
			}
		}
		for _, got := range []*vector.Vector{vector.NewStorage(task.Memory).Interleave(of, sources, which, rows), appender.Vector()} {
			if text := Text(RowsOf(&vector.Batch{Len: got.Len, Columns: []*vector.Vector{got}})); text != Text(want) {
				r.Fatalf("got\n%swant\n%s", text, Text(want))
			}
		}
	})
}
