package parquetwrite

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/vector"
)

// node is a field of the file's schema.
type node struct {
	vector.Field
	// repeated marks the group between a list or a map and its members. It has no vector of its own in a list.
	repeated bool
	path     []string
	// definition and repetition are the levels of a value that exists here.
	definition, repetition uint8
	children               []*node
	// chunk is set for a leaf.
	chunk *chunk
}

// deepest keeps levels within a byte.
const deepest = 127

func (f *file) addChildren(parent *node) error {
	members, isList := parent.Fields, parent.Type.Kind == vector.Array
	if isList && parent.Type.Meaning != vector.Map {
		members = []vector.Field{{Name: "list", Type: vector.StructOf(members[0].Type), Fields: members}}
	}
	if len(members) == 0 || len(parent.path) == deepest {
		return fmt.Errorf("%s has no fields, or is nested too deeply", parent.Name)
	}
	if len(f.levels) == len(parent.path) {
		f.levels = append(f.levels, levelBuffers{})
	}
	for _, member := range members {
		n := &node{
			Field: member, repeated: isList, path: append(slices.Clip(parent.path), member.Name),
			definition: parent.definition, repetition: parent.repetition,
		}
		if isList {
			n.repetition++
		}
		if isList || n.Nullable {
			n.definition++
		}
		parent.children = append(parent.children, n)
		if !n.Type.IsNested() {
			n.chunk = newChunk(f.encoder, n)
			f.chunks = append(f.chunks, n.chunk)
		} else if err := f.addChildren(n); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) count() int {
	count := 1
	for _, child := range n.children {
		count += child.count()
	}
	return count
}

// The numbers of FieldRepetitionType.
const (
	required = iota
	optional
	repeated
)

// describe writes the SchemaElement of a node, and those below it.
func (f *file) describe(t *thrift, n *node) {
	stored := storageOf(n.Type, f.Timestamps)
	t.element(func() {
		if n.chunk != nil {
			if t.i32(1, int(stored.physical)); stored.physical == parquet.Types.FixedLenByteArray {
				t.i32(2, stored.width)
			}
		}
		switch {
		case n == f.schema:
		case n.repeated:
			t.i32(3, repeated)
		case n.Nullable:
			t.i32(3, optional)
		default:
			t.i32(3, required)
		}
		if t.text(4, n.Name); n.chunk == nil {
			t.i32(5, len(n.children))
		}
		if stored.converted != notConverted {
			t.i32(6, stored.converted)
		}
		if n.Type.Kind == vector.Decimal {
			t.i32(7, n.Type.Scale)
			t.i32(8, n.Type.Precision)
		}
		if n.ID != nil && f.FieldIDs {
			t.i32(9, int(*n.ID))
		}
		if stored.logical != nil {
			t.structure(10, func() { stored.logical(t) })
		}
	})
	for _, child := range n.children {
		f.describe(t, child)
	}
}
