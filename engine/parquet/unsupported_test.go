package parquet

import (
	"strings"
	"testing"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/vector"
)

func expectDeclined(t *testing.T, data []byte, request Request, reason string) {
	t.Helper()
	if _, err := scan(t, whole(data), request); !isUnsupported(err) || !strings.Contains(err.Error(), reason) {
		t.Errorf("want it left to Spark for %q, got %v", reason, err)
	}
}

func named(name string, value int64) parquettest.Column {
	c := parquettest.Longs.With(vector.Value{Int: value})
	c.Name = name
	return c
}

func TestColumnNames(t *testing.T) {
	data := parquettest.Write(parquettest.Layout{}, named("Id", 1), named("twin", 2), named("TWIN", 3), named("a.b", 4), named("Été", 5), named("İ", 6))
	matches := []parquettest.Column{named("ID", 1), named("a.B", 4), named("ÉTé", 5)}
	expectFile(t, whole(data), requestFor(matches...), matches)
	expectDeclined(t, data, requestFor(named("twin", 0)), "more than one column")
	expectDeclined(t, data, requestFor(named("été", 0)), "outside ASCII")
	expectDeclined(t, data, requestFor(named("i\u0307", 0)), "outside ASCII")

	matches = []parquettest.Column{named("TWIN", 3), named("id", 0)}
	matches[1].Values[0].Null = true
	request := requestFor(matches...)
	request.CaseSensitive = true
	expectFile(t, whole(data), request, matches)
}

func TestConversions(t *testing.T) {
	money := parquettest.DecimalColumn(9, format.Types.Int32, 0).With(vector.Value{})
	integer := parquettest.NewColumn("int", vector.Int32, format.Types.Int32, parquettest.NoLogicalType).With(vector.Value{Int: 0x18080})
	data := parquettest.Write(parquettest.Layout{}, money, integer, named("long", 1))
	for _, column := range []Column{
		{Name: money.Name, Type: vector.Type{Kind: vector.Decimal, Precision: 9, Scale: 3}},
		{Name: money.Name, Type: vector.Type{Kind: vector.Decimal, Precision: 8, Scale: 2}},
		{Name: "long", Type: vector.Type{Kind: vector.Int32}},
		{Name: "long", Type: vector.Type{Kind: vector.String}},
	} {
		expectDeclined(t, data, requestFor(parquettest.Column{Name: column.Name, Type: column.Type}), "read as "+column.Type.String())
	}
	// Spark truncates.
	for kind, want := range map[vector.Kind]int64{vector.Int8: -0x80, vector.Int16: -0x7f80} {
		c := parquettest.NewColumn("int", kind, format.Types.Int32, parquettest.NoLogicalType).With(vector.Value{Int: want})
		expectFile(t, whole(data), requestFor(c), []parquettest.Column{c})
	}
}

func TestEncodingsAndEncryption(t *testing.T) {
	c := named("id", 1)
	key := "0123456789abcdef"
	for _, test := range []struct {
		reason   string
		property format.WriterProperty
	}{
		{"BYTE_STREAM_SPLIT", format.WithEncoding(format.Encodings.ByteStreamSplit)},
		{"BROTLI", format.WithCompression(compress.Codecs.Brotli)},
		{"encrypted", format.WithEncryptionProperties(format.NewFileEncryptionProperties(key))},
		{"encrypted", format.WithEncryptionProperties(format.NewFileEncryptionProperties(key, format.WithPlaintextFooter()))},
	} {
		data := parquettest.Write(parquettest.Layout{Properties: []format.WriterProperty{format.WithDictionaryDefault(false), test.property}}, c)
		expectDeclined(t, data, requestFor(c), test.reason)
	}
}
