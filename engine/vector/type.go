// Package vector holds columns of values, and the batches that operators exchange.
package vector

import (
	"fmt"
	"slices"
	"strings"
	"unique"
)

// Kind is how a type's values are laid out.
type Kind uint8

// The kinds have the numbers that they have in the plan.
const (
	Bool Kind = iota + 1
	Int8
	Int16
	Int32
	Int64
	Float64
	Decimal
	Date
	String
	Array
	Struct
)

var kindNames = [...]string{"unknown", "boolean", "tinyint", "smallint", "int", "bigint", "double", "decimal", "date", "string", "array", "struct"}

// IsInteger is true of Int8 to Int64.
func (k Kind) IsInteger() bool { return k >= Int8 && k <= Int64 }

// Meaning tells apart Spark's types of one kind.
type Meaning uint8

// The meanings have the numbers that they have in the plan.
const (
	Plain            Meaning = iota
	Float                    // a Float64 that a float32 holds exactly
	Binary                   // a String
	Collated                 // a String that does not compare as its bytes do
	Timestamp                // an Int64 of microseconds since 1970 in UTC
	TimestampNTZ             // the same on a wall clock
	DayTime                  // an interval, as an Int64 of microseconds
	Time                     // an Int64 of nanoseconds since midnight
	YearMonth                // an interval, as an Int32 of months
	Void                     // a Bool that is always NULL
	Map                      // an Array of Structs, each a key and a value and never NULL
	CalendarInterval         // a Struct of months, days and microseconds
	Variant                  // a Struct of a value and metadata
)

var meanings = [...]struct {
	name string
	kind Kind
}{
	Float: {"float", Float64}, Binary: {"binary", String}, Collated: {"collated string", String},
	Timestamp: {"timestamp", Int64}, TimestampNTZ: {"timestamp_ntz", Int64}, DayTime: {"interval day to second", Int64},
	Time: {"time", Int64}, YearMonth: {"interval year to month", Int32}, Void: {"void", Bool}, Map: {"map", Array},
	CalendarInterval: {"interval", Struct}, Variant: {"variant", Struct},
}

// Kind returns the layout of the types that have a meaning other than Plain, and zero for an unknown meaning.
func (m Meaning) Kind() Kind {
	if int(m) >= len(meanings) {
		return 0
	}
	return meanings[m].kind
}

// Type is a Spark type, without the names of its fields. Only a decimal has a precision and a scale.
type Type struct {
	Kind             Kind
	Meaning          Meaning
	Precision, Scale int
	members          unique.Handle[member]
}

// member is a link in an interned list, which keeps nested types comparable with ==.
type member struct {
	first Type
	rest  unique.Handle[member]
}

// TypeMeaning returns the type that has a meaning and no members, such as Timestamp.
func TypeMeaning(m Meaning) Type { return Type{Kind: m.Kind(), Meaning: m} }

// ArrayOf returns an array type.
func ArrayOf(element Type) Type { return Type{Kind: Array}.WithMembers(element) }

// StructOf returns a struct type.
func StructOf(fields ...Type) Type { return Type{Kind: Struct}.WithMembers(fields...) }

// MapOf returns a map type.
func MapOf(key, value Type) Type { return TypeMeaning(Map).WithMembers(StructOf(key, value)) }

// WithMembers returns a nested type with other members.
func (t Type) WithMembers(members ...Type) Type {
	t.members = unique.Handle[member]{}
	for _, first := range slices.Backward(members) {
		t.members = unique.Make(member{first, t.members})
	}
	return t
}

// Members returns an array's element, a map's entry or a struct's fields. It allocates.
func (t Type) Members() (members []Type) {
	for link := t.members; link != (unique.Handle[member]{}); link = link.Value().rest {
		members = append(members, link.Value().first)
	}
	return members
}

// Element returns the type of an array's elements, or of a map's entries.
func (t Type) Element() Type { return t.members.Value().first }

// IsNested is true of arrays, maps and structs.
func (t Type) IsNested() bool { return t.Kind >= Array }

func (t Type) String() string {
	name := kindNames[t.Kind]
	if t.Meaning != Plain {
		name = meanings[t.Meaning].name
	}
	switch {
	case t.Kind == Decimal:
		return fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
	case t.IsNested():
		var members []string
		for _, member := range t.Members() {
			members = append(members, member.String())
		}
		return name + "<" + strings.Join(members, ",") + ">"
	}
	return name
}

// Field is a type with the names of its parts, as a file has them.
type Field struct {
	Name     string
	Type     Type
	Nullable bool
	// ID is Parquet's field id, or nil.
	ID *int32
	// Fields has one for each member of the type.
	Fields []Field
}
