package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const fileName = "part-0.parquet"

// testPool is shared, so that readers get blocks that others have left dirty.
var testPool = memory.NewPool(256 << 20)

func whole(data []byte) Split {
	return Split{Name: fileName, File: bytes.NewReader(data), Size: int64(len(data)), Length: int64(len(data))}
}

func requestFor(columns ...parquettest.Column) Request {
	request := Request{BatchRows: 4096}
	for _, c := range columns {
		request.Columns = append(request.Columns, Column{Name: c.Name, Type: c.Type})
	}
	return request
}

type result struct {
	Stats
	rows    int
	columns [][]vector.Value
	peak    int64
}

// scan reads a split, and checks what holds of every batch and every reader.
func scan(t testing.TB, split Split, request Request, inspect ...func(*vector.Batch)) (r result, err error) {
	t.Helper()
	account := testPool.NewAccount()
	defer func() {
		if r.peak = account.Peak(); account.Held() != 0 {
			t.Errorf("%d bytes were not freed", account.Held())
		}
		account.Close()
	}()
	reader, err := Open(account, split, request)
	if err != nil {
		return r, err
	}
	defer reader.Close()
	r.columns = make([][]vector.Value, len(request.Columns))
	for {
		batch, err := reader.Next()
		if isUnsupported(err) {
			t.Fatalf("only Open may decline a file: %v", err)
		}
		if r.Stats = reader.Stats(); batch == nil {
			return r, err
		}
		if r.rows += batch.Len; batch.Len < 1 || batch.Len > request.BatchRows {
			t.Fatalf("a batch has %d rows", batch.Len)
		}
		for i, v := range batch.Columns {
			checkVector(t, v, batch.Len)
			checkZeroUnderNulls(t, v)
			for row := range v.Len {
				r.columns[i] = append(r.columns[i], v.Value(row))
			}
		}
		for _, visit := range inspect {
			visit(batch)
		}
	}
}

func checkVector(t testing.TB, v *vector.Vector, rows int) {
	if v.Len != rows || v.Wide != nil && !slices.ContainsFunc(v.Wide, func(x decimal.Int128) bool { return !x.IsInt64() }) {
		t.Fatalf("a %s vector has %d rows of %d, or is needlessly wide", v.Type, v.Len, rows)
	}
	for _, bitmap := range []vector.Bitmap{v.Valid, v.Bits} {
		if bitmap != nil && (len(bitmap) != vector.Words(rows) || rows%64 != 0 && bitmap[rows/64]>>(rows%64) != 0) {
			t.Fatalf("a %s vector has bits past its last row", v.Type)
		}
	}
	if v.Type.Kind == vector.Array {
		if v.Offsets[0] != 0 {
			t.Fatalf("an array has the offsets %v", v.Offsets)
		}
		rows = int(v.Offsets[rows])
	}
	for _, child := range v.Children {
		checkVector(t, child, rows)
	}
	if len(v.Codes) > 0 && int(kernels.MaxUnsigned32(v.Codes)) >= v.Dictionary.Len || !slices.IsSorted(v.Offsets) {
		t.Fatalf("a %s vector has codes beyond its dictionary, or offsets that fall", v.Type)
	}
}

func checkZeroUnderNulls(t testing.TB, v *vector.Vector) {
	bare := *v
	bare.Valid = nil
	for row := range v.Len {
		if v.IsValid(row) || v.Type.IsNested() {
			continue
		}
		if under := bare.Value(row); v.Codes == nil && under != (vector.Value{Type: v.Type}) || v.Codes != nil && v.Codes[row] != 0 {
			t.Fatalf("%+v lies under a NULL", under)
		}
	}
}

func isUnsupported(err error) bool {
	_, ok := errors.AsType[*UnsupportedError](err)
	return ok
}

func expectValues(t testing.TB, name string, got, want []vector.Value) {
	if len(got) != len(want) {
		t.Fatalf("%s has %d rows, want %d", name, len(got), len(want))
	}
	for row := range want {
		g, w := got[row], want[row]
		if g.Type != w.Type || g.Null != w.Null || g.Int != w.Int || g.Decimal != w.Decimal || g.Text != w.Text || math.Float64bits(g.Float) != math.Float64bits(w.Float) {
			t.Fatalf("%s, row %d: got %+v, want %+v", name, row, g, w)
		}
		expectValues(t, name, g.Items(), w.Items())
	}
}

// expectFile checks that reading gives the values that were written.
func expectFile(t *testing.T, split Split, request Request, columns []parquettest.Column, inspect ...func(*vector.Batch)) result {
	t.Helper()
	r, err := scan(t, split, request, inspect...)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range columns {
		expectValues(t, c.Name, r.columns[i], c.Values)
	}
	return r
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func TestReadsWhatWasWritten(t *testing.T) {
	defer func() { check(kernels.SetLevel("auto")) }()
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			check(kernels.SetLevel(pick(random, kernels.Levels()...).String()))
			data, columns := parquettest.RandomFile(random, 1+random.IntN(2000))
			request := requestFor(columns...)
			request.BatchRows = pick(random, 1, 63, 100, 4096)
			expectFile(t, whole(data), request, columns)
			// Alone, a column is not cut at the others' page ends.
			for _, c := range columns {
				expectFile(t, whole(data), requestFor(c), []parquettest.Column{c})
			}
		})
	}
}

func sequence(c parquettest.Column, rows int, value func(row int) vector.Value) parquettest.Column {
	for row := range rows {
		c = c.With(value(row))
	}
	return c
}

func counting(row int) vector.Value { return vector.Value{Int: int64(row)} }

func TestDictionaryFallsBackToPlain(t *testing.T) {
	c := sequence(parquettest.Texts, 4000, func(row int) vector.Value { return vector.Value{Text: fmt.Sprint("value ", row/20)} })
	data := parquettest.Write(parquettest.Layout{Properties: []format.WriterProperty{
		format.WithDictionaryPageSizeLimit(1000), format.WithDataPageSize(50), format.WithBatchSize(500),
	}}, c)
	var coded []bool
	expectFile(t, whole(data), requestFor(c), []parquettest.Column{c}, func(batch *vector.Batch) {
		coded = append(coded, batch.Columns[0].Dictionary != nil)
	})
	if !slices.Equal(slices.Compact(coded), []bool{true, false}) {
		t.Errorf("want codes and then flat strings, got %v", coded)
	}
}

func TestLargeStringsShrinkBatches(t *testing.T) {
	large := strings.Repeat("x", 200<<10)
	c := sequence(parquettest.Texts, 100, func(int) vector.Value { return vector.Value{Text: large} })
	for dictionary, limit := range map[bool]int{true: codedStringBytes, false: flatStringBytes} {
		data := parquettest.Write(parquettest.Layout{Properties: []format.WriterProperty{format.WithDictionaryDefault(dictionary), format.WithDataPageSize(8 << 20)}}, c)
		expectFile(t, whole(data), requestFor(c), []parquettest.Column{c}, func(batch *vector.Batch) {
			if batch.Len*len(large) > limit {
				t.Errorf("a batch has %d large strings", batch.Len)
			}
		})
	}
}

func TestSplitsShareOutRowGroups(t *testing.T) {
	c := sequence(parquettest.Longs, 1000, counting)
	data := parquettest.Write(parquettest.Layout{GroupRows: 100}, c)
	for _, length := range []int64{1, 700, 4000} {
		var all []vector.Value
		split := whole(data)
		for split.Length = length; split.Start < split.Size; split.Start += length {
			r := must(scan(t, split, requestFor(c)))
			if all = append(all, r.columns[0]...); length == 1 && r.rows > 0 {
				group := must(readFooter(testPool.NewAccount(), &source{file: split.File, size: split.Size})).RowGroups[r.columns[0][0].Int/100]
				if want := group.GetFileOffset() + group.GetTotalCompressedSize()/2; split.Start != want {
					t.Errorf("byte %d has the row group whose middle is %d", split.Start, want)
				}
			}
		}
		expectValues(t, fmt.Sprint("splits of ", length), all, c.Values)
	}
}

func TestMissingColumnsAndNone(t *testing.T) {
	data := parquettest.Write(parquettest.Layout{GroupRows: 70}, sequence(parquettest.NewColumn("other", vector.Int64, format.Types.Int64, parquettest.NoLogicalType), 200, counting))
	columns := parquettest.EveryColumn()
	for i, c := range columns {
		columns[i] = sequence(c, 200, func(int) vector.Value { return vector.Value{Null: true} })
	}
	expectFile(t, whole(data), requestFor(columns...), columns)
	if r := must(scan(t, whole(data), requestFor())); r.rows != 200 || r.RowGroupsRead != 3 {
		t.Errorf("with no columns: %+v", r)
	}
}

// countingFile stands for a remote file.
type countingFile struct {
	data    []byte
	reads   int
	failure error
}

func (f *countingFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.reads++; f.failure != nil && f.reads > 2 {
		return 0, f.failure
	}
	return bytes.NewReader(f.data).ReadAt(p, offset)
}

func TestLargeChunkIsStreamedInFewReads(t *testing.T) {
	c := sequence(parquettest.Texts, 20_000, func(row int) vector.Value { return vector.Value{Text: strings.Repeat(fmt.Sprintf("%05d", row), 200)} })
	data := parquettest.Write(parquettest.Layout{Properties: []format.WriterProperty{
		format.WithDictionaryDefault(false), format.WithDataPageSize(50 << 10), format.WithBatchSize(10),
	}}, c)
	remote, split := &countingFile{data: data}, whole(data)
	split.File = remote
	r := expectFile(t, split, requestFor(c), []parquettest.Column{c})
	if remote.reads > 7 || r.peak > 6<<20 || r.BytesRead < 20_000_000 || r.BytesRead > split.Size+footerGuess {
		t.Errorf("%d bytes took %d reads of %d bytes, and %d of memory", split.Size, remote.reads, r.BytesRead, r.peak)
	}

	remote.reads, remote.failure = 0, errors.New("connection reset")
	if _, err := scan(t, split, requestFor(c)); !errors.Is(err, remote.failure) || !strings.Contains(err.Error(), fileName) {
		t.Errorf("a failed read gave %v", err)
	}
}

func TestExhaustedMemoryPanicsThrough(t *testing.T) {
	c := parquettest.Texts.With(vector.Value{Text: strings.Repeat("x", 2<<20)})
	data := parquettest.Write(parquettest.Layout{Properties: []format.WriterProperty{format.WithCompression(compress.Codecs.Snappy)}}, c)
	account := memory.NewPool(1 << 20).NewAccount()
	defer account.Close()
	reader := must(Open(account, whole(data), requestFor(c)))
	defer func() {
		if _, ok := recover().(*memory.Exhausted); !ok {
			t.Error("want a panic with *memory.Exhausted")
		}
	}()
	_, _ = reader.Next()
}

func TestReadersShareAFooter(t *testing.T) {
	c := sequence(parquettest.Longs, 1000, counting)
	split, account := whole(parquettest.Write(parquettest.Layout{GroupRows: 100}, c)), testPool.NewAccount()
	defer account.Close()
	footer := func(split Split) any { return must(readFooter(account, &source{file: split.File, size: split.Size})) }
	if first := footer(split); footer(split) != first {
		t.Error("the footer was parsed twice")
	}
	if first := footer(whole(parquettest.Write(parquettest.Layout{}, named("a", 1)))); footer(whole(parquettest.Write(parquettest.Layout{}, named("a", 2)))) == first {
		t.Error("another file of the same size got the same footer")
	}
	for task := range 4 {
		t.Run(fmt.Sprint(task), func(t *testing.T) {
			t.Parallel()
			expectFile(t, split, requestFor(c), []parquettest.Column{c})
		})
	}
}
