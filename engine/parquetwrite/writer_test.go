package parquetwrite

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	reference "github.com/apache/arrow-go/v18/parquet/file"
	"pgregory.net/rapid"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

func specOf(types ...vector.Type) Spec {
	spec := Spec{
		Codec: "SNAPPY", RowGroupBytes: 128 << 20, PageRows: 20000, PageBytes: 1 << 20, DictionaryBytes: 1 << 20,
		Metrics: operator.Metrics{},
	}
	for i, t := range types {
		spec.Columns = append(spec.Columns, i)
		spec.Fields = append(spec.Fields, vector.Field{Name: fmt.Sprint("c", i), Type: t, Nullable: true})
	}
	return spec
}

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write returns the files, as arrow-go reads them.
func write(t rapid.TB, task *operator.Task, input operator.Operator, spec Spec) (files []*reference.Reader) {
	writer, err := New(task, input, spec)
	check(t, err)
	pieces, err := enginetest.Collect(writer)
	check(t, err)
	var contents [][]byte
	for _, piece := range pieces {
		if piece = piece[len(spec.Keys):]; piece[0].Int != 0 {
			contents = append(contents, nil)
		}
		contents[len(contents)-1] = append(contents[len(contents)-1], piece[2].Text...)
	}
	for _, content := range contents {
		file, err := reference.NewParquetReader(bytes.NewReader(content))
		check(t, err)
		files = append(files, file)
	}
	return files
}

func readRows(t rapid.TB, file *reference.Reader, types []vector.Type) (rows []enginetest.Row) {
	for g := range file.NumRowGroups() {
		group := make([]enginetest.Row, file.RowGroup(g).NumRows())
		for i, kind := range types {
			column, err := file.RowGroup(g).Column(i)
			check(t, err)
			for row := range group {
				group[row] = append(group[row], readValue(t, column, kind))
			}
		}
		rows = append(rows, group...)
	}
	return rows
}

func readValue(t rapid.TB, column reference.ColumnChunkReader, kind vector.Type) vector.Value {
	value := vector.Value{Type: kind}
	switch column := column.(type) {
	case *reference.BooleanColumnChunkReader:
		if readOne(t, column.ReadBatch, &value) {
			value.Int = 1
		}
	case *reference.Int32ColumnChunkReader:
		value.Int = int64(readOne(t, column.ReadBatch, &value))
	case *reference.Int64ColumnChunkReader:
		value.Int = readOne(t, column.ReadBatch, &value)
	case *reference.Float64ColumnChunkReader:
		value.Float = readOne(t, column.ReadBatch, &value)
	case *reference.ByteArrayColumnChunkReader:
		value.Text = string(readOne(t, column.ReadBatch, &value))
	case *reference.FixedLenByteArrayColumnChunkReader:
		value.Decimal = decimal.FromBigEndian(readOne(t, column.ReadBatch, &value))
		return value
	}
	value.Decimal = decimal.FromInt64(value.Int)
	return value
}

func readOne[T any](t rapid.TB, read func(int64, []T, []int16, []int16) (int64, int, error), into *vector.Value) T {
	values := make([]T, 1)
	_, count, err := read(1, values, make([]int16, 1), nil)
	check(t, err)
	into.Null = count == 0
	return values[0]
}

func TestFilesHoldTheirRowsAndEndAtKeys(t *testing.T) {
	enginetest.Check(t, func(r *rapid.T) {
		types := rapid.SliceOfN(rapid.SampledFrom(enginetest.Types), 1, 3).Draw(r, "types")
		rows := enginetest.Rows(r, types, rapid.Bool().Draw(r, "small"), 200)
		spec := specOf(types...)
		spec.Codec = rapid.SampledFrom([]string{"SNAPPY", "UNCOMPRESSED", "GZIP", "ZSTD", "LZ4_RAW"}).Draw(r, "codec")
		for _, size := range []*int{&spec.PageRows, &spec.PageBytes, &spec.DictionaryBytes, &spec.RowGroupBytes, &spec.RowGroupRows, &spec.FileRows} {
			*size = rapid.SampledFrom([]int{1 << 20, 90, 17}).Draw(r, "size")
		}
		if rapid.IntRange(0, 3).Draw(r, "keyed") == 3 {
			spec.Keys, spec.KeyTypes = []int{0}, types[:1]
		}
		var want []string
		for rest := rows; len(rest) > 0; {
			count := 1
			for count < min(len(rest), spec.FileRows) && (spec.Keys == nil || rest[count][0].Identity() == rest[0][0].Identity()) {
				count++
			}
			want, rest = append(want, enginetest.Text(rest[:count])), rest[count:]
		}
		task := enginetest.NewTask(r, 64<<20)
		var got []string
		for _, file := range write(r, task, enginetest.NewSource(task, enginetest.Layouts(r), types, rows), spec) {
			got = append(got, enginetest.Text(readRows(r, file, types)))
		}
		if !slices.Equal(got, want) {
			r.Fatalf("the files hold %q, not %q", got, want)
		}
	})
}

// repeating gives one batch many times.
type repeating struct {
	batch vector.Batch
	times int
}

func (r *repeating) Next() (*vector.Batch, error) {
	if r.times--; r.times < 0 {
		return nil, nil
	}
	return &r.batch, nil
}

// randomColumn has 32768 rows, of at most so many distinct values.
func randomColumn(task *operator.Task, t vector.Type, distinct uint64) *vector.Vector {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]vector.Value, 1<<15)
	for i := range values {
		number := hashWord(int64(random.Uint64N(distinct)))
		values[i] = vector.Value{Type: t, Int: int64(number), Float: float64(number), Text: fmt.Sprintf("%x", number)}
	}
	return vector.NewStorage(task.Memory).FromValues(t, values)
}

func repeat(times int, columns ...*vector.Vector) *repeating {
	return &repeating{vector.Batch{Len: columns[0].Len, Columns: columns}, times}
}

func TestRowGroupsShrinkToTheBudget(t *testing.T) {
	task, spec := enginetest.NewTask(t, 16<<20), specOf(enginetest.Int64)
	file := write(t, task, repeat(100, randomColumn(task, enginetest.Int64, math.MaxUint64)), spec)[0]
	if file.NumRows() != 100<<15 || file.NumRowGroups() < 3 || file.NumRowGroups() > 6 {
		t.Errorf("25 MiB became %d rows in %d groups", file.NumRows(), file.NumRowGroups())
	}
}

func TestDictionariesAreUsedWhileTheyPay(t *testing.T) {
	for _, kind := range []vector.Type{enginetest.Int64, enginetest.String} {
		for distinct, want := range map[uint64][]parquet.Encoding{
			1000:           {parquet.Encodings.RLE, parquet.Encodings.PlainDict},
			math.MaxUint64: {parquet.Encodings.RLE, parquet.Encodings.Plain},
		} {
			task := enginetest.NewTask(t, 64<<20)
			column := randomColumn(task, kind, distinct)
			file := write(t, task, repeat(1, column), specOf(kind))[0]
			chunk, err := file.RowGroup(0).MetaData().ColumnChunk(0)
			check(t, err)
			if !slices.Equal(chunk.Encodings(), want) {
				t.Errorf("%d values of %v have the encodings %v", distinct, kind, chunk.Encodings())
			}
			if enginetest.Text(readRows(t, file, []vector.Type{kind})) != enginetest.Text(enginetest.RowsOf(&repeat(1, column).batch)) {
				t.Errorf("%d values of %v changed", distinct, kind)
			}
		}
	}
}

func TestANullWhereNoneIsAllowedFails(t *testing.T) {
	task, spec := enginetest.NewTask(t, 16<<20), specOf(enginetest.Int32)
	spec.Fields[0].Nullable = false
	nulls := vector.NewStorage(task.Memory).Repeat(enginetest.Of(enginetest.Int32, nil), 1)
	writer, err := New(task, repeat(1, nulls), spec)
	check(t, err)
	if _, err := writer.Next(); err == nil || !strings.Contains(err.Error(), "c0 is NULL") {
		t.Errorf("the error is %v", err)
	}
}

func TestShortBoundsEncloseTheirValue(t *testing.T) {
	parts := rapid.SampledFrom([]string{"a", "\x7f", "é", "\uD7FF", "\uFFFD", "\U0010FFFF", "\xff", "\x80"})
	enginetest.Check(t, func(r *rapid.T) {
		value := strings.Join(rapid.SliceOfN(parts, 20, 70).Draw(r, "parts"), "")
		most, exists := shortUpperBound([]byte(value))
		if least := string(shortPrefix([]byte(value))); least > value || exists && most < value || len(most) > longestPageBound+1 {
			r.Fatalf("%q is not within %q and %q", value, least, most)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	for _, kind := range []vector.Type{enginetest.Int32, enginetest.Float64, enginetest.String} {
		for _, distinct := range []uint64{1000, 1 << 40} {
			b.Run(fmt.Sprint(kind, "/", distinct), func(b *testing.B) {
				task := enginetest.NewTask(b, 1<<30)
				input := repeat(b.N, randomColumn(task, kind, distinct))
				writer, err := New(task, input, specOf(kind))
				b.ResetTimer()
				for piece := &input.batch; piece != nil && err == nil; {
					piece, err = writer.Next()
				}
				check(b, err)
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*input.batch.Len), "ns/value")
			})
		}
	}
}
