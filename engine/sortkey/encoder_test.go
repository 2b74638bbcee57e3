package sortkey_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/sortkey"
)

func TestKeysOrderAsRowsDo(t *testing.T) {
	enginetest.Check(t, func(r *rapid.T) {
		types := rapid.SliceOfN(rapid.SampledFrom(enginetest.AllTypes), 1, 4).Draw(r, "types")
		orders := enginetest.Orders(r, len(types))
		rows := enginetest.Rows(r, types, rapid.Bool().Draw(r, "small"), 30)
		task := enginetest.NewTask(r, 64<<20)
		encoder := sortkey.NewEncoder(task.Memory, orders)
		encode := func() (keys []string) {
			source := enginetest.NewSource(task, enginetest.Layouts(r), types, rows)
			for batch, _ := source.Next(); batch != nil; batch, _ = source.Next() {
				encoded := encoder.Encode(batch.Columns, batch.Len)
				for row := range batch.Len {
					if batch.Selection == nil || batch.Selection.Has(row) {
						keys = append(keys, string(encoded.StringAt(row)))
					}
				}
			}
			return keys
		}
		left, right := encode(), encode()
		for i, x := range rows {
			for j, y := range rows {
				want := enginetest.CompareRows(orders, x, y)
				if strings.Compare(left[i], right[j]) != want || want != 0 && strings.HasPrefix(left[i], right[j]) {
					r.Fatalf("%v and %v compare as %d, and have the keys %x and %x", x, y, want, left[i], right[j])
				}
			}
		}
	})
}
