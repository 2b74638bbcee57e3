package parquet

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/vector"
)

type fuzzSeed struct {
	data    []byte
	request Request
}

// fuzzSeeds are small files of flat and nested columns, in every encoding, with indexes and bloom filters.
func fuzzSeeds(more ...format.WriterProperty) (seeds []fuzzSeed) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 5))
		encodings := [][]format.WriterProperty{nil, rareEncodings(random)}[seed%2]
		data, flat := parquettest.RandomFile(random, 20, append(encodings, more...)...)
		seeds = append(seeds, fuzzSeed{data, Request{Columns: requestFor(flat...).Columns, RowReader: true, BatchRows: 7}})

		fields, columns := nestedTable(random, 12)
		indexes := []format.WriterProperty{
			format.WithPageIndexEnabled(seed%2 == 0), format.WithBloomFilterEnabledFor("row", true), format.WithMaxBloomFilterBytes(64),
		}
		seeds = append(seeds, fuzzSeed{parquettest.WriteNested(fields, columns, slices.Concat(smallPages(random), indexes, more)...), Request{
			Columns: fields, BatchRows: 7, Pruning: []*expr.Expr{call("eq", expr.Column(0, fields[0].Type), expr.Literal(columns[0][10]))},
		}})
	}
	return seeds
}

// readDamaged must end in rows that are safe to read, in an error that names the file, or at the budget.
func readDamaged(t *testing.T, data []byte, request Request) {
	account := testPool.NewAccount()
	defer account.Close()
	defer func() {
		cause := recover()
		if _, exhausted := cause.(*memory.Exhausted); cause != nil && !exhausted {
			panic(cause)
		}
	}()
	reader, err := Open(account, whole(data), request)
	// A few bytes can hold billions of rows.
	for batches := 0; err == nil && !reader.Ended() && batches < 100; batches++ {
		var batch *vector.Batch
		if batch, err = reader.Next(); batch != nil {
			for _, v := range batch.Columns {
				checkVector(t, v, batch.Len)
			}
		}
	}
	if err != nil && !isUnsupported(err) && !strings.Contains(err.Error(), fileName) {
		t.Fatalf("the error does not name the file: %v", err)
	}
}

func FuzzFile(f *testing.F) {
	seeds := fuzzSeeds()
	for i, seed := range seeds {
		f.Add(uint8(i), seed.data)
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		readDamaged(t, data, seeds[int(which)%len(seeds)].request)
	})
}

// FuzzPages replaces one column's pages, under a sound footer and with no codec in the way.
func FuzzPages(f *testing.F) {
	type chunk struct {
		fuzzSeed
		Span
	}
	var chunks []chunk
	account := testPool.NewAccount()
	defer account.Close()
	for _, seed := range fuzzSeeds(format.WithCompression(compress.Codecs.Uncompressed), format.WithStats(false)) {
		for _, column := range seed.request.Columns {
			alone := fuzzSeed{seed.data, Request{Columns: []Column{column}, RowReader: true, BatchRows: 7}}
			reader := must(Open(account, whole(seed.data), alone.request))
			start, size, _ := reader.groups[0].extent(reader.leaves[0].field)
			f.Add(uint8(len(chunks)), seed.data[start:start+size])
			chunks = append(chunks, chunk{alone, Span{int(start), int(size)}})
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, pages []byte) {
		c := chunks[int(which)%len(chunks)]
		data := slices.Clone(c.data)
		copy(c.of(data), pages)
		readDamaged(t, data, c.request)
	})
}

func TestMutatedSeeds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 6))
	for _, seed := range fuzzSeeds(format.WithCompression(compress.Codecs.Uncompressed)) {
		for range 25 * *mutatedFiles {
			data := slices.Clone(seed.data)
			for range 1 + random.IntN(3) {
				at := random.IntN(len(data))
				data[at] = pick(random, data[at]^1<<random.IntN(8), byte(random.Uint32()), 0)
			}
			readDamaged(t, data, seed.request)
		}
	}
}
