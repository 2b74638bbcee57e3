// Package parquettest writes Parquet files for tests.
package parquettest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/vector"
)

// Column is a column to write, with the values that reading it as its Type must give.
type Column struct {
	Name     string
	Type     vector.Type
	physical format.Type
	logical  schema.LogicalType
	length   int
	required bool
	Values   []vector.Value
}

// NewColumn has no values yet.
func NewColumn(name string, kind vector.Kind, physical format.Type, logical schema.LogicalType) Column {
	return Column{Name: name, Type: vector.Type{Kind: kind}, physical: physical, logical: logical}
}

// DecimalColumn has the scale 2.
func DecimalColumn(precision int, physical format.Type, length int) Column {
	name := fmt.Sprintf("decimal%d_%s", precision, physical)
	c := NewColumn(name, vector.Decimal, physical, schema.NewDecimalLogicalType(int32(precision), 2))
	c.Type.Precision, c.Type.Scale, c.length = precision, 2, length
	return c
}

// Common columns.
var (
	NoLogicalType = schema.NoLogicalType{}
	Longs         = NewColumn("bigint", vector.Int64, format.Types.Int64, NoLogicalType)
	Doubles       = NewColumn("double", vector.Float64, format.Types.Double, NoLogicalType)
	Dates         = NewColumn("date", vector.Date, format.Types.Int32, schema.DateLogicalType{})
	Texts         = NewColumn("string", vector.String, format.Types.ByteArray, schema.StringLogicalType{})
)

// EveryColumn has each supported pair of stored and requested type.
func EveryColumn() []Column {
	return []Column{
		Longs, Doubles, Dates, Texts,
		NewColumn("boolean", vector.Bool, format.Types.Boolean, NoLogicalType),
		NewColumn("tinyint", vector.Int8, format.Types.Int32, schema.NewIntLogicalType(8, true)),
		NewColumn("smallint", vector.Int16, format.Types.Int32, schema.NewIntLogicalType(16, true)),
		NewColumn("int", vector.Int32, format.Types.Int32, NoLogicalType),
		NewColumn("widened", vector.Int64, format.Types.Int32, NoLogicalType),
		NewColumn("unsigned", vector.Int64, format.Types.Int32, schema.NewIntLogicalType(32, false)),
		DecimalColumn(9, format.Types.Int32, 0),
		DecimalColumn(18, format.Types.Int64, 0),
		DecimalColumn(6, format.Types.FixedLenByteArray, 3),
		DecimalColumn(18, format.Types.FixedLenByteArray, 8),
		DecimalColumn(21, format.Types.FixedLenByteArray, 9),
		DecimalColumn(38, format.Types.FixedLenByteArray, 16),
		DecimalColumn(38, format.Types.ByteArray, 0),
	}
}

// Physical returns how the column is stored.
func (c Column) Physical() format.Type { return c.physical }

// With appends values, whatever their type says.
func (c Column) With(values ...vector.Value) Column {
	for _, value := range values {
		value.Type = c.Type
		c.Values = append(c.Values, value)
	}
	return c
}

// RandomValue is never NULL.
func (c Column) RandomValue(random *rand.Rand) vector.Value {
	value := vector.Value{Type: c.Type}
	x := int64(random.Uint64()) >> random.IntN(64)
	switch c.Type.Kind {
	case vector.Bool:
		value.Int = x & 1
	case vector.Int8:
		value.Int = int64(int8(x))
	case vector.Int16:
		value.Int = int64(int16(x))
	case vector.Float64:
		value.Float = []float64{float64(x), float64(x) / 7, math.NaN(), math.Inf(-1), 0, math.Copysign(0, -1)}[random.IntN(6)]
	case vector.String:
		for range random.IntN(12) {
			value.Text += []string{"a", "b", "é", "\xff", "\x00"}[random.IntN(5)]
		}
	case vector.Decimal:
		value.Decimal = decimal.FromInt64(x % int64(decimal.PowerOfTen(min(c.Type.Precision, 18)).Lo))
		if c.Type.Precision > 20 && random.IntN(50) == 0 {
			value.Decimal = decimal.Int128{Lo: random.Uint64(), Hi: random.Int64N(80) - 40}
		}
	default:
		if value.Int = x; c.Name == "unsigned" {
			value.Int = int64(uint32(x))
		} else if c.physical == format.Types.Int32 {
			value.Int = int64(int32(x))
		}
	}
	return value
}

// WithRandom fills a column with runs and scatterings of a few or many values, and of NULLs.
func (c Column) WithRandom(random *rand.Rand, rows int) Column {
	choices := make([]vector.Value, 1+random.IntN(1<<random.IntN(11)))
	for i := range choices {
		choices[i] = c.RandomValue(random)
	}
	nulls, repeats := []float64{0, 0, 0.01, 0.5, 1}[random.IntN(5)], []float64{0, 0.9}[random.IntN(2)]
	c.required, c.Values = nulls == 0 && random.IntN(2) == 0, make([]vector.Value, rows)
	for row := range c.Values {
		switch {
		case row > 0 && random.Float64() < repeats:
			c.Values[row] = c.Values[row-1]
		case random.Float64() < nulls:
			c.Values[row] = vector.Value{Type: c.Type, Null: true}
		default:
			c.Values[row] = choices[random.IntN(len(choices))]
		}
	}
	return c
}

// Layout is how a file is written.
type Layout struct {
	// GroupRows is zero for a single row group.
	GroupRows  int
	Keys       map[string]string
	Properties []format.WriterProperty
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Write returns a file, and panics if it cannot.
func Write(l Layout, columns ...Column) []byte {
	var nodes schema.FieldList
	for _, c := range columns {
		repetition := format.Repetitions.Optional
		if c.required {
			repetition = format.Repetitions.Required
		}
		nodes = append(nodes, must(schema.NewPrimitiveNodeLogical(c.Name, repetition, c.logical, c.physical, c.length, -1)))
	}
	keys := metadata.NewKeyValueMetadata()
	for key, value := range l.Keys {
		check(keys.Append(key, value))
	}
	var out bytes.Buffer
	writer := file.NewParquetWriter(&out, must(schema.NewGroupNode("schema", format.Repetitions.Required, nodes, -1)),
		file.WithWriterProps(format.NewWriterProperties(l.Properties...)), file.WithWriteMetadata(keys))
	rows := len(columns[0].Values)
	if l.GroupRows == 0 {
		l.GroupRows = rows
	}
	for start := 0; start < rows; start += l.GroupRows {
		group := must(writer.AppendRowGroupChecked())
		for _, c := range columns {
			c.write(must(group.NextColumn()), c.Values[start:min(start+l.GroupRows, rows)])
		}
		check(group.Close())
	}
	check(writer.Close())
	return out.Bytes()
}

func (c Column) write(writer file.ColumnChunkWriter, values []vector.Value) {
	// A value has an integer or a decimal, and the other is zero.
	integer := func(v vector.Value) int64 { return v.Int + int64(v.Decimal.Lo) }
	bigEndian := func(v vector.Value) []byte {
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(v.Decimal.Hi)), v.Decimal.Lo)
	}
	switch writer := writer.(type) {
	case *file.BooleanColumnChunkWriter:
		writeBatch(writer.WriteBatch, values, func(v vector.Value) bool { return v.Int != 0 })
	case *file.Int32ColumnChunkWriter:
		writeBatch(writer.WriteBatch, values, func(v vector.Value) int32 { return int32(integer(v)) })
	case *file.Int64ColumnChunkWriter:
		writeBatch(writer.WriteBatch, values, integer)
	case *file.Float64ColumnChunkWriter:
		writeBatch(writer.WriteBatch, values, func(v vector.Value) float64 { return v.Float })
	case *file.FixedLenByteArrayColumnChunkWriter:
		writeBatch(writer.WriteBatch, values, func(v vector.Value) format.FixedLenByteArray { return bigEndian(v)[16-c.length:] })
	case *file.ByteArrayColumnChunkWriter:
		writeBatch(writer.WriteBatch, values, func(v vector.Value) format.ByteArray {
			if c.Type.Kind == vector.String {
				return []byte(v.Text)
			}
			encoded := bigEndian(v)
			for len(encoded) > 1 && int8(encoded[0]) == int8(encoded[1])>>7 {
				encoded = encoded[1:]
			}
			return encoded
		})
	}
}

func writeBatch[T any](write func([]T, []int16, []int16) (int64, error), values []vector.Value, convert func(vector.Value) T) {
	var stored []T
	levels := make([]int16, len(values))
	for row, value := range values {
		if !value.Null {
			stored, levels[row] = append(stored, convert(value)), 1
		}
	}
	must(write(stored, levels, nil))
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// RandomFile has every type, in a random codec, version and size of page.
func RandomFile(random *rand.Rand, rows int, more ...format.WriterProperty) ([]byte, []Column) {
	columns := EveryColumn()
	for i := range columns {
		columns[i] = columns[i].WithRandom(random, rows)
	}
	codecs := compress.Codecs
	return Write(Layout{GroupRows: pick(random, 0, rows/3+1), Properties: append([]format.WriterProperty{
		format.WithCompression(pick(random, codecs.Uncompressed, codecs.Uncompressed, codecs.Snappy, codecs.Snappy, codecs.Zstd, codecs.Gzip, codecs.Lz4Raw)),
		format.WithDataPageVersion(pick(random, format.DataPageV1, format.DataPageV2)),
		format.WithVersion(pick(random, format.V2_4, format.V2_LATEST)),
		format.WithDictionaryDefault(random.IntN(4) > 0),
		format.WithDictionaryPageSizeLimit(pick[int64](random, 300, 1<<20)),
		format.WithDataPageSize(pick[int64](random, 500, 1<<20)),
		format.WithBatchSize(pick[int64](random, 37, 1024)),
		format.WithEncodingFor("boolean", pick(random, format.Encodings.Plain, format.Encodings.RLE)),
	}, more...)}, columns...), columns
}

// TypeOf returns the zero type for a column that the engine would not ask for.
func TypeOf(stored *schema.Column) vector.Type {
	if len(stored.ColumnPath()) > 1 || stored.MaxRepetitionLevel() > 0 {
		return vector.Type{}
	}
	if d, ok := stored.LogicalType().(schema.DecimalLogicalType); ok {
		return vector.Type{Kind: vector.Decimal, Precision: int(d.Precision()), Scale: int(d.Scale())}
	}
	return vector.Type{Kind: map[format.Type]vector.Kind{
		format.Types.Boolean: vector.Bool, format.Types.Int32: vector.Int32, format.Types.Int64: vector.Int64,
		format.Types.Double: vector.Float64, format.Types.ByteArray: vector.String,
	}[stored.PhysicalType()]}
}
