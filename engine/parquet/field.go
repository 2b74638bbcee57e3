package parquet

import (
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"bellows.dev/bellows/engine/vector"
)

// field is a requested column or a part of one, matched with the file's.
type field struct {
	Column
	place

	// A leaf is stored, at a place in each row group. Of some, only the levels are read.
	stored     *schema.Column
	leaf       int
	levelsOnly bool
	conversion

	// A nested field has members. If the file has none of them, the witness tells where the field is NULL.
	members []field
	witness *field

	// fill is the value of a field that the file lacks.
	fill vector.Value
}

// place says what the levels of any leaf under a field tell of that field. An entry starts one of its
// values when the entry's repetition level is at most repetition, and its definition level at least exists.
// The value is not NULL when the definition level is at least defined.
type place struct{ repetition, exists, defined int32 }

// enter returns the place of a child.
func (p place) enter(child schema.Node) place {
	switch child.RepetitionType() {
	case format.Repetitions.Repeated:
		return place{p.repetition + 1, p.defined + 1, p.defined + 1}
	case format.Repetitions.Optional:
		p.defined++
	}
	return p
}

func missingField(column Column) field {
	return field{Column: column, fill: vector.Value{Type: column.Type, Null: true}}
}

func (f *field) isMissing() bool { return f.stored == nil && f.members == nil }

// leavesOf returns the stored columns under some fields.
func leavesOf(fields []field) (leaves []*field) {
	for i := range fields {
		if f := &fields[i]; f.stored != nil {
			leaves = append(leaves, f)
		} else if leaves = append(leaves, leavesOf(f.members)...); f.witness != nil {
			leaves = append(leaves, f.witness)
		}
	}
	return leaves
}

// width is the size of a plain value, or of its length if that varies.
func (f *field) width() int {
	switch f.stored.PhysicalType() {
	case format.Types.Int64, format.Types.Double:
		return 8
	case format.Types.Int96:
		return 12
	case format.Types.FixedLenByteArray:
		return f.stored.TypeLength()
	default:
		return 4
	}
}

func (f *field) isUnsigned(bits int8) bool {
	integer, ok := f.stored.LogicalType().(schema.IntLogicalType)
	return ok && !integer.IsSigned() && integer.BitWidth() == bits
}
