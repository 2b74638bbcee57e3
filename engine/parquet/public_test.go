package parquet

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/internal/toolcache"
)

func TestPublicFilesAgainstArrow(t *testing.T) {
	compared := 0
	for _, path := range must(filepath.Glob(filepath.Join(toolcache.PublicData(t, "parquet-testing"), "*.parquet"))) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, local := must(os.ReadFile(path)), must(OpenLocal(path))
			defer local.Close()
			split := whole(data)
			split.File = local
			if filepath.Base(path) == "unknown-logical-type.parquet" {
				// arrow-go's own reader panics on it.
				if r := must(scan(t, split, requestFor(parquettest.NewColumn("column with unknown type", vector.String, 0, nil)))); r.rows != 3 || r.columns[0][0].Null {
					t.Errorf("got %+v", r)
				}
				return
			}
			if strings.HasPrefix(filepath.Base(path), "hadoop_lz4") {
				// arrow-go lacks this codec. Each file has a twin in the other LZ4.
				data = must(os.ReadFile(strings.Replace(path, "hadoop_lz4", "lz4_raw", 1)))
			}
			if filepath.Base(path) == "non_hadoop_lz4_compressed.parquet" {
				// Spark cannot read it either.
				if _, err := scan(t, split, requestFor(parquettest.NewColumn("c0", vector.Int64, 0, nil))); err == nil || !strings.Contains(err.Error(), "Hadoop's frames") {
					t.Errorf("got %v", err)
				}
				return
			}
			oracle := must(file.NewParquetReader(bytes.NewReader(data)))
			for leaf, stored := range oracle.MetaData().Schema.Columns() {
				c := parquettest.Column{Name: stored.Name(), Type: parquettest.TypeOf(stored)}
				if c.Type.Kind == 0 {
					continue
				}
				request := requestFor(c)
				request.RowReader = true
				r, err := scan(t, split, request)
				if err != nil {
					t.Fatal(err)
				}
				for group := range oracle.NumRowGroups() {
					c = c.With(readWithArrow(must(oracle.RowGroup(group).Column(leaf)), c.Type)...)
				}
				expectValues(t, c.Name, r.columns[0], c.Values)
				compared++
			}
		})
	}
	if compared < 100 {
		t.Errorf("only %d columns were compared", compared)
	}
}

func readWithArrow(reader file.ColumnChunkReader, t vector.Type) []vector.Value {
	integer := func(x int64) vector.Value {
		if t.Kind == vector.Decimal {
			return vector.Value{Decimal: decimal.FromInt64(x)}
		}
		return vector.Value{Int: x}
	}
	binary := func(x []byte) vector.Value {
		if t.Kind == vector.Decimal {
			return vector.Value{Decimal: decimal.FromBigEndian(x)}
		}
		return vector.Value{Text: string(x)}
	}
	switch r := reader.(type) {
	case *file.BooleanColumnChunkReader:
		return readBatches(r, r.ReadBatch, func(x bool) vector.Value { return integer(int64(max(truthOf(x), 0))) })
	case *file.Int32ColumnChunkReader:
		return readBatches(r, r.ReadBatch, func(x int32) vector.Value { return integer(int64(x)) })
	case *file.Int64ColumnChunkReader:
		return readBatches(r, r.ReadBatch, integer)
	case *file.Float64ColumnChunkReader:
		return readBatches(r, r.ReadBatch, func(x float64) vector.Value { return vector.Value{Float: x} })
	case *file.ByteArrayColumnChunkReader:
		return readBatches(r, r.ReadBatch, func(x format.ByteArray) vector.Value { return binary(x) })
	default:
		return readBatches(r, r.(*file.FixedLenByteArrayColumnChunkReader).ReadBatch, func(x format.FixedLenByteArray) vector.Value { return binary(x) })
	}
}

func readBatches[T any](reader file.ColumnChunkReader, read func(int64, []T, []int16, []int16) (int64, int, error), convert func(T) vector.Value) (values []vector.Value) {
	stored, levels := make([]T, 1), make([]int16, 1)
	for reader.HasNext() {
		_, count, err := read(1, stored, levels, nil)
		if check(err); count == 0 {
			values = append(values, vector.Value{Null: true})
		} else {
			values = append(values, convert(stored[0]))
		}
	}
	check(reader.Err())
	return values
}
