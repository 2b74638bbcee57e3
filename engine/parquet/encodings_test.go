package parquet

import (
	"math/rand/v2"
	"testing"

	format "github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/vector"
)

// rareEncodings gives each column of a random file an encoding that goes through the transcoder.
func rareEncodings(random *rand.Rand) []format.WriterProperty {
	e := format.Encodings
	choices := map[format.Type][]format.Encoding{
		format.Types.Boolean: {e.RLE}, format.Types.Double: {e.ByteStreamSplit}, format.Types.FixedLenByteArray: {e.ByteStreamSplit},
		format.Types.Int32: {e.DeltaBinaryPacked, e.ByteStreamSplit}, format.Types.Int64: {e.DeltaBinaryPacked, e.ByteStreamSplit},
		format.Types.ByteArray: {e.DeltaByteArray, e.DeltaLengthByteArray},
	}
	properties := []format.WriterProperty{format.WithDictionaryDefault(false)}
	for _, c := range parquettest.EveryColumn() {
		properties = append(properties, format.WithEncodingFor(c.Name, pick(random, choices[c.Physical()]...)))
	}
	return properties
}

func TestDeltasAndSplitStreams(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 4))
		data, columns := parquettest.RandomFile(random, 1+random.IntN(1200), rareEncodings(random)...)
		request := requestFor(columns...)
		request.RowReader, request.BatchRows = true, pick(random, 7, 4096)
		expectFile(t, whole(data), request, columns)
	}
}

func TestOnlyBasicColumnsAreHandedOverUndecoded(t *testing.T) {
	money := parquettest.DecimalColumn(9, format.Types.Int32, 0).With(vector.Value{})
	integer := parquettest.NewColumn("int", vector.Int32, format.Types.Int32, parquettest.NoLogicalType).With(vector.Value{})
	data := parquettest.Write(parquettest.Layout{Properties: []format.WriterProperty{
		format.WithDictionaryDefault(false), format.WithEncodingFor("delta", format.Encodings.DeltaBinaryPacked),
	}}, money, integer, named("delta", 1))
	account := testPool.NewAccount()
	defer account.Close()
	for name, test := range map[string]struct {
		column     Column
		handedOver bool
	}{
		"as stored":       {Column{Name: money.Name, Type: money.Type}, true},
		"more places":     {Column{Name: money.Name, Type: vector.Type{Kind: vector.Decimal, Precision: 12, Scale: 3}}, false},
		"int as a double": {Column{Name: "int", Type: parquettest.Doubles.Type}, false},
		"deltas":          {Column{Name: "delta", Type: parquettest.Longs.Type}, false},
		"a default":       {Column{Name: "added", Type: parquettest.Longs.Type}, false},
	} {
		defaults := map[int]vector.Value{0: {Type: test.column.Type}}
		reader := must(Open(account, whole(data), Request{Columns: []Column{test.column}, Defaults: defaults, BatchRows: 1}))
		if handedOver := reader.NextRowGroup() != nil; handedOver != test.handedOver || (must(reader.Next()) == nil) != handedOver {
			t.Errorf("%s: handed over: %v", name, handedOver)
		}
	}
}
