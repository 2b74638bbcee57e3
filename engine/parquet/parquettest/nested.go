package parquettest

import (
	"bytes"
	"fmt"
	"math/rand/v2"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"bellows.dev/bellows/engine/vector"
)

// RandomField returns arrays, maps and structs of bigints and strings, nested at most so deep.
func RandomField(random *rand.Rand, name string, depth int) vector.Field {
	f := vector.Field{Name: name, Type: pick(random, Longs.Type, Texts.Type), Nullable: random.IntN(3) > 0}
	if depth == 0 {
		return f
	}
	member := func(name string) vector.Field { return RandomField(random, name, pick(random, depth-1, depth-1, 0)) }
	switch first, second := member("a"), member("b"); random.IntN(4) {
	case 0:
		f.Type, f.Fields = vector.StructOf(first.Type, second.Type), []vector.Field{first, second}
	case 1:
		first.Nullable, f.Type = false, vector.MapOf(first.Type, second.Type)
		f.Fields = []vector.Field{{Name: "entry", Type: f.Type.Element(), Fields: []vector.Field{first, second}}}
	default:
		f.Type, f.Fields = vector.ArrayOf(first.Type), []vector.Field{first}
	}
	return f
}

// RandomNested returns a value of a field from RandomField.
func RandomNested(random *rand.Rand, f vector.Field) vector.Value {
	var items []vector.Value
	switch {
	case f.Nullable && random.IntN(5) == 0:
		return vector.Value{Type: f.Type, Null: true}
	case f.Type == Longs.Type:
		return vector.Value{Type: f.Type, Int: random.Int64N(100)}
	case f.Type == Texts.Type:
		return vector.Value{Type: f.Type, Text: fmt.Sprint(random.IntN(100))}
	case f.Type.Kind == vector.Array:
		for range pick(random, 0, 1, 2, 7) {
			items = append(items, RandomNested(random, f.Fields[0]))
		}
	default:
		for _, member := range f.Fields {
			items = append(items, RandomNested(random, member))
		}
	}
	return vector.NestedValue(f.Type, items)
}

func nodeOf(f vector.Field, repetition format.Repetition) schema.Node {
	if f.Nullable {
		repetition = format.Repetitions.Optional
	}
	var members schema.FieldList
	for _, member := range f.Fields {
		if f.Type.Meaning == vector.Map {
			members = append(members, nodeOf(member, format.Repetitions.Repeated))
		} else {
			members = append(members, nodeOf(member, format.Repetitions.Required))
		}
	}
	switch {
	case f.Type.Meaning == vector.Map:
		return must(schema.NewGroupNodeLogical(f.Name, repetition, members, schema.MapLogicalType{}, -1))
	case f.Type.Kind == vector.Array:
		list := must(schema.NewGroupNode("list", format.Repetitions.Repeated, members, -1))
		return must(schema.NewGroupNodeLogical(f.Name, repetition, schema.FieldList{list}, schema.ListLogicalType{}, -1))
	case f.Type.Kind == vector.Struct:
		return must(schema.NewGroupNode(f.Name, repetition, members, -1))
	case f.Type == Texts.Type:
		return schema.NewByteArrayNode(f.Name, repetition, -1)
	}
	return schema.NewInt64Node(f.Name, repetition, -1)
}

// shredded is a field's values as a file has them. Only a leaf has levels.
type shredded struct {
	vector.Field
	members                  []*shredded
	repetitions, definitions []int16
	longs                    []int64
	texts                    []format.ByteArray
}

func newShredded(f vector.Field, leaves *[]*shredded) *shredded {
	s := &shredded{Field: f}
	for _, member := range f.Fields {
		s.members = append(s.members, newShredded(member, leaves))
	}
	if s.members == nil {
		*leaves = append(*leaves, s)
	}
	return s
}

// add takes a value that is inside so many lists.
func (s *shredded) add(value vector.Value, repetition, definition, lists int16) {
	if s.Nullable && !value.Null {
		definition++
	}
	switch {
	case value.Null || len(value.Items()) == 0:
		s.addLevels(repetition, definition)
		if !value.Null && s.members == nil {
			s.longs, s.texts = append(s.longs, value.Int), append(s.texts, []byte(value.Text))
		}
	case s.Type.Kind == vector.Array:
		for _, item := range value.Items() {
			s.members[0].add(item, repetition, definition+1, lists+1)
			repetition = lists + 1
		}
	default:
		for i, item := range value.Items() {
			s.members[i].add(item, repetition, definition, lists)
		}
	}
}

func (s *shredded) addLevels(repetition, definition int16) {
	s.repetitions, s.definitions = append(s.repetitions, repetition), append(s.definitions, definition)
	for _, member := range s.members {
		member.addLevels(repetition, definition)
	}
}

// WriteNested returns a file of one row group, with a column of values for each field.
func WriteNested(fields []vector.Field, columns [][]vector.Value, properties ...format.WriterProperty) []byte {
	var leaves []*shredded
	for i, f := range fields {
		column := newShredded(f, &leaves)
		for _, value := range columns[i] {
			column.add(value, 0, 0, 0)
		}
	}
	var out bytes.Buffer
	root := nodeOf(vector.Field{Name: "schema", Type: vector.StructOf(), Fields: fields}, format.Repetitions.Required)
	writer := file.NewParquetWriter(&out, root.(*schema.GroupNode), file.WithWriterProps(format.NewWriterProperties(properties...)))
	group := must(writer.AppendRowGroupChecked())
	for _, leaf := range leaves {
		switch column := must(group.NextColumn()).(type) {
		case *file.Int64ColumnChunkWriter:
			must(column.WriteBatch(leaf.longs, leaf.definitions, leaf.repetitions))
		case *file.ByteArrayColumnChunkWriter:
			must(column.WriteBatch(leaf.texts, leaf.definitions, leaf.repetitions))
		}
	}
	check(group.Close())
	check(writer.Close())
	return out.Bytes()
}
