package orc

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/parquet"
	"bellows.dev/bellows/engine/vector"
)

const fileName = "some/file.orc"

// encode makes a message of numbers of fields, each followed by its value.
func encode(fields ...any) (m message) {
	for field := range slices.Chunk(fields, 2) {
		number := protowire.Number(field[0].(int))
		switch value := field[1].(type) {
		case int:
			m = protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), uint64(value))
		case float64:
			m = protowire.AppendFixed64(protowire.AppendTag(m, number, protowire.Fixed64Type), math.Float64bits(value))
		case string:
			m = protowire.AppendString(protowire.AppendTag(m, number, protowire.BytesType), value)
		default:
			m = protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), value.(message))
		}
	}
	return m
}

// unsigned encodes integers in version 1, each as a run of its own.
func unsigned(values ...int) (runs []byte) {
	for _, value := range values {
		runs = binary.AppendUvarint(append(runs, 0xff), uint64(value))
	}
	return runs
}

// madeColumn is a column of a file with one stripe and no compression.
type madeColumn struct {
	stored, encoding message
	streams          map[int][]byte
}

// makeFile has one field, named "c", and the columns that it takes.
func makeFile(rows int, columns ...madeColumn) []byte {
	file, stripeFooter, footer := []byte(magic), message{}, message{}
	for id, c := range slices.Insert(columns, 0, madeColumn{stored: encode(1, int(structKind), 2, 1, 3, "c")}) {
		for kind, data := range c.streams {
			file, stripeFooter = append(file, data...), append(stripeFooter, encode(1, encode(1, kind, 2, id, 3, len(data)))...)
		}
		stripeFooter, footer = append(stripeFooter, encode(2, c.encoding)...), append(footer, encode(4, c.stored)...)
	}
	footer = append(footer, encode(3, encode(1, len(magic), 3, len(file)-len(magic), 4, len(stripeFooter), 5, rows), 6, rows)...)
	script := encode(1, len(footer), 8000, magic)
	return slices.Concat(file, stripeFooter, footer, script, []byte{byte(len(script))})
}

// fieldFor returns the field that Spark infers.
func fieldFor(name string, t *storedType) vector.Field {
	field := vector.Field{Name: name}
	var members []vector.Type
	for i, child := range t.children {
		member := fieldFor("", child)
		if t.kind == structKind {
			member.Name = t.names[i]
		}
		field.Fields, members = append(field.Fields, member), append(members, member.Type)
	}
	switch t.kind {
	case listKind:
		field.Type = vector.ArrayOf(members[0])
	case mapKind:
		field.Type = vector.MapOf(members[0], members[1])
		field.Fields = []vector.Field{{Type: field.Type.Element(), Fields: field.Fields}}
	case structKind:
		field.Type = vector.StructOf(members...)
	case decimalKind:
		field.Type = vector.Type{Kind: vector.Decimal, Precision: t.precision, Scale: t.scale}
	case floatKind, binaryKind, timestampKind:
		field.Type = vector.TypeMeaning(map[kind]vector.Meaning{floatKind: vector.Float, binaryKind: vector.Binary, timestampKind: vector.Timestamp}[t.kind])
	default:
		field.Type.Kind = map[kind]vector.Kind{
			booleanKind: vector.Bool, byteKind: vector.Int8, shortKind: vector.Int16, intKind: vector.Int32, longKind: vector.Int64,
			doubleKind: vector.Float64, dateKind: vector.Date, stringKind: vector.String, charKind: vector.String, varcharKind: vector.String,
		}[t.kind]
	}
	return field
}

const testBudget = 64 << 20

var testPool = memory.NewPool(testBudget)

// requestFor asks for every column, with the file's own types.
func requestFor(data []byte) (request parquet.Request, err error) {
	account := testPool.NewAccount()
	defer account.Close()
	defer recoverInto(&err, fileName)
	tail := readTail(&source{account: account, file: bytes.NewReader(data), size: int64(len(data))}, &stream{})
	return parquet.Request{Columns: fieldFor("", readSchema(tail.footer)).Fields, BatchRows: 4096, CaseSensitive: true}, nil
}

func optionsFor(request parquet.Request) Options {
	options := Options{TableColumns: len(request.Columns), Calendar: &Calendar{LocalName: "Etc/UTC", Local: &Zone{1420070400, true, nil, []int64{0}}}}
	for place := range request.Columns {
		options.Places = append(options.Places, place)
	}
	return options
}

// scan gives batches to use until it returns false, and checks that the reader frees what it took.
func scan(t testing.TB, data []byte, request parquet.Request, use func(*vector.Batch) bool) (stats parquet.Stats, err error) {
	account := testPool.NewAccount()
	defer func() {
		if account.Held() > 0 {
			t.Errorf("%d bytes are still held", account.Held())
		}
		account.Close()
	}()
	size := int64(len(data))
	reader, err := Open(account, parquet.Split{Name: fileName, File: bytes.NewReader(data), Size: size, Length: size}, request, optionsFor(request))
	if err != nil {
		return stats, err
	}
	defer reader.Close()
	for {
		if batch, err := reader.Next(); batch == nil || !use(batch) {
			return reader.Stats(), err
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
