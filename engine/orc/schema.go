package orc

import (
	"slices"
	"strings"

	"bellows.dev/bellows/engine/decimal"
)

// kind is a type in a file.
type kind uint64

// The kinds have the numbers that they have in files. Those after char are left to Spark.
const (
	booleanKind kind = iota
	byteKind
	shortKind
	intKind
	longKind
	floatKind
	doubleKind
	stringKind
	binaryKind
	timestampKind
	listKind
	mapKind
	structKind
	unionKind
	decimalKind
	dateKind
	varcharKind
	charKind
)

var kindNames = [...]string{
	"boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "string", "binary", "timestamp",
	"array", "map", "struct", "uniontype", "decimal", "date", "varchar", "char",
}

const (
	mostTypes   = 100_000
	deepestType = 100
)

// storedType is a node of the file's schema. Its id is its column's.
type storedType struct {
	id               int
	kind             kind
	children         []*storedType
	names            []string
	precision, scale int
	maxLength        int
	// sparkType is the name that Spark gave the type when it wrote the file, or empty.
	sparkType string
}

// schema lists types in preorder.
type schema []message

func readSchema(footer message) *storedType {
	var types schema
	for encoded := range footer.each(4) {
		if types = append(types, encoded); len(types) > mostTypes {
			leaveToSpark("it has more than %d columns", mostTypes)
		}
	}
	root, _ := types.parse(0, 1)
	if root.kind != structKind {
		leaveToSpark("its rows are not structs")
	}
	return root
}

// parse returns a type, and the id after its last descendant's.
func (types schema) parse(id, depth int) (t *storedType, next int) {
	if id >= len(types) {
		damaged("its schema lacks type %d", id)
	}
	if depth > deepestType {
		leaveToSpark("its types are nested more than %d deep", deepestType)
	}
	t, next = parseType(id, types[id]), id+1
	for _, childID := range types[id].numbers(2, len(types)) {
		if childID != int64(next) {
			damaged("its types are not a tree")
		}
		var child *storedType
		child, next = types.parse(next, depth+1)
		t.children = append(t.children, child)
	}
	if expected := map[kind]int{listKind: 1, mapKind: 2, structKind: len(t.names)}[t.kind]; len(t.children) != expected {
		damaged("its type %d has %d members, not %d", id, len(t.children), expected)
	}
	return t, next
}

// parseType declines what Spark may refuse even in a column that is not read.
func parseType(id int, encoded message) *storedType {
	// Hive 0.11 stated no precision, scale or length.
	t := &storedType{id: id, precision: decimal.MaxPrecision, scale: 10, maxLength: 256}
	for field, value := range encoded.items() {
		switch field {
		case 1:
			t.kind = kind(value.number)
		case 3:
			if t.names = append(t.names, string(value.bytes)); len(t.names) > mostTypes {
				leaveToSpark("it has more than %d columns", mostTypes)
			}
		case 4:
			t.maxLength = int(value.size())
		case 5:
			t.precision = int(value.size())
		case 6:
			t.scale = int(value.size())
		case 7:
			if string(value.bytes.get(1).bytes) == "spark.sql.catalyst.type" {
				t.sparkType = string(value.bytes.get(2).bytes)
			}
		}
	}
	switch {
	case t.kind == unionKind || t.kind > charKind:
		leaveToSpark("it has a union, a timestamp with local time zone, or a type that is not known")
	case t.kind == decimalKind && (t.precision < 1 || t.precision > decimal.MaxPrecision || t.scale > t.precision):
		leaveToSpark("it has a decimal(%d,%d)", t.precision, t.scale)
	case slices.ContainsFunc(t.names, func(name string) bool { return name == "" || strings.Contains(name, "`") }):
		leaveToSpark("a name is empty, or has a backquote")
	case !slices.Contains([]string{"", "string", "timestamp", "timestamp_ntz"}, t.sparkType) && !strings.HasPrefix(t.sparkType, "interval "):
		leaveToSpark("it has a column that Spark wrote as %s", t.sparkType)
	}
	return t
}

func (t *storedType) String() string { return kindNames[t.kind] }
