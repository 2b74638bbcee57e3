package sorting_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/sorting"
	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/engine/window"
)

// specOf sorts by the first columns.
func specOf(types []vector.Type, orders []sortkey.Order, limit int) sorting.Spec {
	spec := sorting.Spec{Types: types, Orders: orders, Limit: limit}
	for i := range orders {
		spec.Keys = append(spec.Keys, i)
	}
	return spec
}

func naiveSort(spec sorting.Spec, rows []Row) []Row {
	sorted := slices.SortedStableFunc(slices.Values(rows), func(x, y Row) int { return CompareRows(spec.Orders, x, y) })
	return sorted[:min(spec.Limit, len(sorted))]
}

func TestSortIsStable(t *testing.T) {
	Check(t, func(r *rapid.T) {
		keys := rapid.SliceOfN(rapid.SampledFrom(AllTypes), 1, 3).Draw(r, "keys")
		types := append(keys, rapid.SampledFrom(AllTypes).Draw(r, "payload"))
		rows := Rows(r, types, rapid.Bool().Draw(r, "small"), 200)
		for i := range rows {
			rows[i] = append(rows[i], Of(Int32, i))
		}
		limit := rapid.SampledFrom([]int{sorting.NoLimit, 0, 1, 5, 70}).Draw(r, "limit")
		spec := specOf(append(types, Int32), Orders(r, len(keys)), limit)
		task := NewTask(r, 64<<20)
		task.BatchRows = rapid.SampledFrom([]int{4096, 3}).Draw(r, "output rows")
		got, err := Collect(sorting.New(task, NewSource(task, Layouts(r), spec.Types, rows), spec, operator.Metrics{}))
		if want := Text(naiveSort(spec, rows)); err != nil || Text(got) != want {
			r.Fatalf("got %v\n%swant\n%s", err, Text(got), want)
		}
	})
}

// pieces gives the batches of one source after another.
type pieces []operator.Operator

func (p *pieces) Next() (*vector.Batch, error) {
	for ; len(*p) > 0; *p = (*p)[1:] {
		if batch, err := (*p)[0].Next(); batch != nil || err != nil {
			return batch, err
		}
	}
	return nil, nil
}

func TestStringsThatComeCodedAndThenOtherwise(t *testing.T) {
	types, task := []vector.Type{Int32, String}, NewTask(t, 64<<20)
	spec := specOf(types, []sortkey.Order{{}}, sorting.NoLimit)
	var all []Row
	var input pieces
	for piece, layout := range []Layout{
		{BatchRows: 4096, Dictionaries: true}, {BatchRows: 64}, {BatchRows: 3, Dictionaries: true, Padded: true}, {BatchRows: 500, Dictionaries: true},
	} {
		for i := range 1000 {
			if all = append(all, Row{Of(Int32, i*7%100), Of(String, fmt.Sprint(piece, i%9))}); i%11 == 0 {
				all[len(all)-1][1] = Of(String, nil)
			}
		}
		input = append(input, NewSource(task, layout, types, all[1000*piece:]))
	}
	got, err := Collect(sorting.New(task, &input, spec, operator.Metrics{}))
	if err != nil || Text(got) != Text(naiveSort(spec, all)) {
		t.Errorf("got %d other rows, %v", len(got), err)
	}
}

func TestGroupLimitDropsOnlyRowsBeyondIt(t *testing.T) {
	types, random := []vector.Type{String, Int32, Int32}, rand.New(rand.NewPCG(1, 1))
	var rows []Row
	for i := range 40_000 {
		rows = append(rows, Row{Of(String, fmt.Sprint(random.IntN(20))), Of(Int32, random.IntN(300)), Of(Int32, i)})
	}
	for _, ranking := range []string{"row_number", "rank", "dense_rank"} {
		for groupKeys := range 2 {
			task := NewTask(t, 64<<20)
			spec := specOf(types, []sortkey.Order{{}, {Descending: true}}, sorting.NoLimit)
			keys := []*expr.Expr{expr.Column(0, String), expr.Column(1, Int32)}
			limited := func() (sorted int, kept []Row) {
				all, sortErr := Collect(sorting.New(task, NewSource(task, Layout{BatchRows: 4096}, types, rows), spec, operator.Metrics{}))
				top, planErr := window.NewGroupLimit(task, NewSource(task, Layout{BatchRows: 4096}, types, all), window.GroupLimit{
					Input: types, Keys: window.Keys{Partition: keys[:groupKeys], Order: keys[groupKeys:]}, Ranking: ranking, Limit: 9,
				})
				kept, err := Collect(top)
				if err := errors.Join(sortErr, planErr, err); err != nil {
					t.Fatal(err)
				}
				return len(all), kept
			}
			_, want := limited()
			spec.Groups = &sorting.GroupLimit{Keys: groupKeys, Ranking: ranking, Limit: 9}
			if sorted, got := limited(); sorted > len(rows)/2 || len(got) < 9 || Text(got) != Text(want) {
				t.Errorf("%+v: sorted %d rows and kept %d, want %d", spec.Groups, sorted, len(got), len(want))
			}
		}
	}
}

const tightMemory = 4 << 20

var wideTypes = []vector.Type{Int32, String, Decimal(38, 0), String}

// wideRows have few distinct keys, with long common prefixes, and text that does not compress.
func wideRows(n, distinct int) (rows []Row) {
	noise := rand.NewChaCha8([32]byte{})
	random := rand.New(noise)
	for i := range n {
		text := make([]byte, random.IntN(2000))
		_, _ = noise.Read(text)
		key := random.IntN(distinct)
		row := Row{Of(Int32, key%7), Of(String, fmt.Sprint("a long common prefix ", key)), Of(wideTypes[2], Ten(i%30)), Of(String, string(text))}
		if key%11 == 10 {
			row[key%2] = Of(wideTypes[key%2], nil)
		}
		rows = append(rows, row)
	}
	return rows
}

func startWide(t *testing.T, rows []Row, limit int, directory string) (operator.Operator, sorting.Spec, *operator.Task, operator.Metrics) {
	spec := specOf(wideTypes, []sortkey.Order{{Descending: true}, {NullsLast: true}}, limit)
	task, metrics := NewTask(t, tightMemory), operator.Metrics{}
	task.SpillDirectories = []string{directory}
	return sorting.New(task, NewSource(task, Layout{BatchRows: 64, Padded: true}, wideTypes, rows), spec, metrics), spec, task, metrics
}

func TestSortBeyondItsMemory(t *testing.T) {
	for name, c := range map[string]struct {
		rows, distinct, limit int
		spills                bool
	}{
		"so many runs that some are merged early": {90_000, 5000, sorting.NoLimit, true},
		"one huge key":  {8000, 1, sorting.NoLimit, true},
		"a large limit": {12_000, 50, 5000, true},
		"a small limit": {12_000, 50, 100, false},
	} {
		t.Run(name, func(t *testing.T) {
			rows, directory := wideRows(c.rows, c.distinct), t.TempDir()
			top, spec, task, metrics := startWide(t, rows, c.limit, directory)
			got, err := Collect(top)
			if err != nil || !slices.EqualFunc(got, naiveSort(spec, rows), slices.Equal) {
				t.Fatalf("got %d rows, which differ, and %v", len(got), err)
			}
			if spilled := metrics[operator.SpillBytes]; spilled > tightMemory != c.spills {
				t.Errorf("spilled %d bytes", spilled)
			}
			if files, _ := os.ReadDir(directory); len(files) > 0 || task.Memory.Held() > tightMemory/8 {
				t.Errorf("left the files %v and %d bytes", files, task.Memory.Held())
			}
		})
	}
}

func TestSortThatCannotSpillSaysSo(t *testing.T) {
	top, _, _, _ := startWide(t, wideRows(8000, 50), sorting.NoLimit, filepath.Join(t.TempDir(), "missing"))
	if _, err := Collect(top); err == nil || !strings.Contains(err.Error(), "spilling to disk") {
		t.Fatal(err)
	}
}

func TestSortStopsWhenCancelled(t *testing.T) {
	top, _, task, metrics := startWide(t, wideRows(8000, 50), sorting.NoLimit, t.TempDir())
	task.Cancelled = func() bool { return metrics[operator.SpillBytes] > 0 }
	if _, err := Collect(top); !errors.Is(err, operator.ErrCancelled) || metrics[operator.SpillBytes] > tightMemory {
		t.Fatal(err, metrics)
	}
}

type repeated struct {
	batch *vector.Batch
	times int
}

func (r *repeated) Next() (*vector.Batch, error) {
	if r.times--; r.times < 0 {
		return nil, nil
	}
	for row := range r.batch.Columns[1].Int64 {
		r.batch.Columns[1].Int64[row] = rand.Int64N(1e9)
	}
	return r.batch, nil
}

func BenchmarkSort(b *testing.B) {
	types := []vector.Type{String, Int64, Int64}
	var rows []Row
	for i := range 4096 {
		rows = append(rows, Row{Of(String, fmt.Sprint("category ", i%10)), Of(Int64, 0), Of(Int64, i)})
	}
	for name, limit := range map[string]int{"all": sorting.NoLimit, "first 100": 100} {
		b.Run(name, func(b *testing.B) {
			const batches = 256
			task := NewTask(b, 1<<30)
			batch, _ := NewSource(task, Layout{BatchRows: len(rows)}, types, rows).Next()
			for b.Loop() {
				top := sorting.New(task, &repeated{batch, batches}, specOf(types, make([]sortkey.Order, 2), limit), operator.Metrics{})
				for sorted, _ := top.Next(); sorted != nil; {
					sorted, _ = top.Next()
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*batches*len(rows)), "ns/row")
		})
	}
}
