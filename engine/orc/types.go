package orc

import (
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// columnMaker pairs requested fields with a file's types.
type columnMaker struct {
	account       *memory.Account
	tail          *tail
	calendar      *Calendar
	caseSensitive bool
	// made has the columns at every depth.
	made []*column
}

func (m *columnMaker) column(field vector.Field, stored *storedType) *column {
	c := &column{target: target{field.Type, m.account, vector.NewStorage(m.account), stored}}
	m.made = append(m.made, c)
	if stored == nil {
		c.absent = vector.Value{Type: field.Type, Null: true}
	} else if c.values = m.values(c, field); c.values == nil {
		leaveToSpark("reading %q, a stored %v, as %v is not native", field.Name, stored, field.Type)
	}
	return c
}

// values returns nil for a conversion that could change a value.
func (m *columnMaker) values(c *column, field vector.Field) values {
	t, stored := c.Type, c.stored
	switch kind := stored.kind; {
	case kind == booleanKind && t == booleanType:
		return &booleanValues{target: &c.target}
	case kind == byteKind && holdsIntegers(t, kind):
		return &byteValues{target: &c.target}
	case kind > byteKind && kind <= longKind && holdsIntegers(t, kind):
		return &integerValues{target: &c.target}
	case kind == floatKind && t.Meaning == vector.Float, kind == doubleKind && t == vector.Type{Kind: vector.Float64}:
		return &floatValues{target: &c.target}
	case stored.isText() && t == stringType, kind == binaryKind && t.Meaning == vector.Binary:
		return &stringValues{target: &c.target}
	case kind == decimalKind && t.Kind == vector.Decimal:
		return m.decimals(c)
	case kind == dateKind && t.Kind == vector.Date:
		return &dateValues{integerValues: integerValues{target: &c.target}, calendar: m.calendar, proleptic: m.tail.proleptic}
	case kind == timestampKind && t.Meaning == vector.Timestamp && m.calendar.Local != nil:
		return &timestampValues{target: &c.target, calendar: m.calendar, proleptic: m.tail.proleptic, zoneName: m.calendar.LocalName}
	case kind == listKind && t.Kind == vector.Array && t.Meaning == vector.Plain:
		return &listValues{target: &c.target, elements: m.column(field.Fields[0], stored.children[0])}
	case kind == mapKind && t.Meaning == vector.Map:
		entries := m.structOf(t.Element(), c.storage.Child(0), field.Fields[0].Fields, stored.children)
		return &listValues{target: &c.target, elements: entries}
	case kind == structKind && t.Kind == vector.Struct && t.Meaning == vector.Plain:
		matches, byName := make([]*storedType, len(field.Fields)), fieldsByName(stored, m.caseSensitive)
		for i, member := range field.Fields {
			matches[i] = byName(member.Name)
		}
		return m.structOf(t, c.storage, field.Fields, matches)
	}
	return nil
}

func (m *columnMaker) structOf(t vector.Type, storage *vector.Storage, fields []vector.Field, stored []*storedType) *structValues {
	s := &structValues{t: t, storage: storage}
	for i, field := range fields {
		s.fields = append(s.fields, m.column(field, stored[i]))
	}
	return s
}

func (m *columnMaker) decimals(c *column) values {
	t, stored := c.Type, c.stored
	if m.tail.shortDecimals && stored.precision <= decimal.MaxNarrowPrecision {
		if t.Precision == stored.precision && t.Scale == stored.scale {
			return &integerValues{target: &c.target}
		}
	} else if t.Scale >= stored.scale && t.Precision-t.Scale >= stored.precision-stored.scale {
		return newDecimalValues(c)
	}
	return nil
}

// holdsIntegers also covers the intervals and the timestamps without a zone, which Spark stores as integers.
func holdsIntegers(t vector.Type, stored kind) bool {
	switch t.Meaning {
	case vector.Plain, vector.YearMonth, vector.DayTime, vector.TimestampNTZ:
		return t.Kind.IsInteger() && kind(t.Kind-vector.Int8) >= stored-byteKind
	}
	return false
}

func (t *storedType) isText() bool {
	return t.kind == stringKind || t.kind == charKind || t.kind == varcharKind
}
