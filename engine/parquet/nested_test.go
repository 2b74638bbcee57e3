package parquet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	format "github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/vector"
)

// nestedTable has row numbers, and a random field.
func nestedTable(random *rand.Rand, rows int) ([]Column, [][]vector.Value) {
	fields := []Column{{Name: "row", Type: parquettest.Longs.Type}, parquettest.RandomField(random, "nested", 1+random.IntN(4))}
	columns := [][]vector.Value{sequence(parquettest.Longs, rows, counting).Values, nil}
	for range rows {
		columns[1] = append(columns[1], parquettest.RandomNested(random, fields[1]))
	}
	return fields, columns
}

func smallPages(random *rand.Rand) []format.WriterProperty {
	return []format.WriterProperty{
		format.WithDataPageSize(pick[int64](random, 1, 200, 1<<20)), format.WithBatchSize(pick[int64](random, 3, 50)),
		format.WithDictionaryDefault(random.IntN(2) == 0), format.WithDictionaryPageSizeLimit(pick[int64](random, 300, 1<<20)),
		format.WithDataPageVersion(pick(random, format.DataPageV1, format.DataPageV1, format.DataPageV2)),
	}
}

func TestNestedValues(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 2))
		fields, columns := nestedTable(random, 1+random.IntN(300))
		data := parquettest.WriteNested(fields, columns, smallPages(random)...)
		r := must(scan(t, whole(data), Request{Columns: fields[1:], BatchRows: pick(random, 1, 64, 4096)}))
		expectValues(t, fmt.Sprint("seed ", seed), r.columns[0], columns[1])
	}
}

func TestPageIndexesSkipNestedRows(t *testing.T) {
	var skipped int64
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 3))
		fields, columns := nestedTable(random, 300)
		data := parquettest.WriteNested(fields, columns, append(smallPages(random), format.WithPageIndexEnabled(true))...)
		wanted := []vector.Value{pick(random, columns[0]...), pick(random, columns[0]...)}
		r := must(scan(t, whole(data), Request{Columns: fields, BatchRows: 20, Pruning: []*expr.Expr{
			call("in", expr.Column(0, fields[0].Type), expr.Literal(wanted[0]), expr.Literal(wanted[1])),
		}}))
		if skipped += r.PagesPruned; !slices.Contains(r.columns[0], wanted[0]) || !slices.Contains(r.columns[0], wanted[1]) || (r.rows < 300) != (r.PagesPruned > 0) {
			t.Fatalf("seed %d: got %+v and the rows %v, for %v", seed, r.Stats, r.columns[0], wanted)
		}
		for i, row := range r.columns[0] {
			expectValues(t, fmt.Sprint("seed ", seed), r.columns[1][i:i+1], columns[1][row.Int:row.Int+1])
		}
	}
	if skipped == 0 {
		t.Error("no page was skipped")
	}
}

func arraysOf(element vector.Value, length, rows int) ([]Column, [][]vector.Value) {
	f := Column{Name: "arrays", Type: vector.ArrayOf(element.Type), Nullable: true, Fields: []Column{{Name: "element", Type: element.Type, Nullable: true}}}
	array := vector.NestedValue(f.Type, slices.Repeat([]vector.Value{element}, length))
	return []Column{f}, [][]vector.Value{slices.Repeat([]vector.Value{array}, rows)}
}

func TestRowGoesOnInLaterPages(t *testing.T) {
	fields, columns := arraysOf(vector.Value{Type: parquettest.Texts.Type, Text: "abc"}, 25, 4)
	data := parquettest.WriteNested(fields, columns, format.WithDictionaryDefault(false), format.WithDataPageSize(1), format.WithBatchSize(10))
	pages, account := 0, testPool.NewAccount()
	defer account.Close()
	reader := must(Open(account, whole(data), Request{Columns: fields, BatchRows: 1}))
	check(reader.openGroup())
	for leaf := reader.leaves[0]; leaf.chunkEntries > 0; pages++ {
		check(leaf.nextPage())
	}
	if pages <= len(columns[0]) {
		t.Fatalf("the writer made only %d pages", pages)
	}
	expectValues(t, "arrays", must(scan(t, whole(data), Request{Columns: fields, BatchRows: 3})).columns[0], columns[0])
}

func TestLargeArraysShrinkBatches(t *testing.T) {
	for element, length := range map[vector.Value]int{
		{Type: parquettest.Longs.Type}: 30_000, {Type: parquettest.Texts.Type, Text: strings.Repeat("x", 10_000)}: 100,
	} {
		fields, columns := arraysOf(element, length, 10)
		r := must(scan(t, whole(parquettest.WriteNested(fields, columns)), Request{Columns: fields, BatchRows: 4096}, func(batch *vector.Batch) {
			if v := batch.Columns[0]; v.Elements().Len > batchEntries || v.Elements().Len*len(element.Text) > codedStringBytes {
				t.Errorf("a batch has %d elements", v.Elements().Len)
			}
		}))
		if r.rows != 10 || len(r.columns[0][9].Items()) != length {
			t.Errorf("got %d rows", r.rows)
		}
	}
}

func TestSchemaTooDeep(t *testing.T) {
	f := Column{Name: "a", Type: parquettest.Longs.Type, Nullable: true}
	for range maxSchemaDepth {
		f = Column{Name: "a", Type: vector.StructOf(f.Type), Nullable: true, Fields: []Column{f}}
	}
	expectDeclined(t, parquettest.WriteNested([]Column{f}, [][]vector.Value{{{Null: true}}}), requestFor(), "nested more than")
}

func BenchmarkArrays(b *testing.B) {
	random, rows := rand.New(rand.NewPCG(1, 1)), 100_000
	fields, _ := arraysOf(vector.Value{Type: parquettest.Longs.Type}, 0, 0)
	columns := [][]vector.Value{make([]vector.Value, rows)}
	for row := range rows {
		columns[0][row] = parquettest.RandomNested(random, fields[0])
	}
	split, account := whole(parquettest.WriteNested(fields, columns)), testPool.NewAccount()
	defer account.Close()
	start := cpuNanoseconds()
	for b.Loop() {
		reader := must(Open(account, split, Request{Columns: fields, BatchRows: 4096}))
		for must(reader.Next()) != nil {
		}
		reader.Close()
	}
	b.ReportMetric(float64(cpuNanoseconds()-start)/float64(b.N*rows), "cpu-ns/row")
}
