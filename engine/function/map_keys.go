package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// defineMapMaker defines a function whose kernel leaves maps with unchecked keys in c.out. A NULL key is an error, and
// so is one that repeats. Under its name with "_last_wins", such a key keeps its first place and takes its last value.
func defineMapMaker(name string, unchecked definition) {
	for suffix, lastWins := range map[string]bool{"": false, "_last_wins": true} {
		checked := unchecked
		checked.bind = func(e *expr.Expr) kernel {
			if e.Type.Meaning != vector.Map {
				return nil
			}
			body, checker := unchecked.bind(e), &mapKeyChecker{lastWins: lastWins}
			return kernelIf(body != nil, func(c *call) *vector.Vector { return checker.check(c, body(c)) })
		}
		definitions[name+suffix] = checked
	}
}

type mapKeyChecker struct {
	lastWins     bool
	set          elementSet
	keys, values elementPicks
	merged       *vector.Storage
}

// check fails rows itself, since Spark's builder of maps is of no more use once it has thrown.
func (m *mapKeyChecker) check(c *call, maps *vector.Vector) *vector.Vector {
	keys, repeats := maps.MapKeys(), false
	m.set.load(c, []*vector.Vector{maps}, []*vector.Vector{keys})
	for row := range c.validRows() {
		start, end := maps.Span(row)
		m.set.startRow(row)
		distinct, negativeZero := true, false
		for at := start; at < end; at++ {
			_, isNew := m.set.add(0, at)
			distinct, negativeZero = distinct && isNew, negativeZero || keys.Float64 != nil && isNegativeZeroAt(keys, at)
		}
		switch {
		case hasNullElement(keys, start, end) || !distinct && !m.lastWins:
			c.failAsNull(row)
		case negativeZero:
			// Whether Spark makes it 0.0 depends on the function, and on the other keys.
			c.ask(row)
		case !distinct:
			repeats = true
		}
	}
	if !repeats {
		return maps
	}
	return m.merge(c, maps)
}

// merge returns the maps with one entry for each key.
func (m *mapKeyChecker) merge(c *call, maps *vector.Vector) *vector.Vector {
	if m.merged == nil {
		m.merged = vector.NewStorage(c.account)
	}
	out, entries := m.merged.Reset(c.Type, c.rows), m.merged.Child(0)
	out.Valid = maps.Valid
	m.keys.reset(c, maps.Elements().Len)
	m.values.reset(c, maps.Elements().Len)
	for row := range c.rows {
		m.set.startRow(row)
		for at, end := maps.Span(row); at < end && maps.IsValid(row); at++ {
			if slot, isNew := m.set.add(0, at); isNew {
				slot.note = int32(len(m.keys.indexes))
				m.keys.add(0, at)
				m.values.add(0, at)
			} else {
				m.values.indexes[slot.note] = int32(at)
			}
		}
		out.Offsets[row+1] = int32(len(m.keys.indexes))
	}
	keys, values := entries.Child(0).Gather(maps.MapKeys(), m.keys.indexes), entries.Child(1).Gather(maps.MapValues(), m.values.indexes)
	entries.ResetNested(c.Type.Element(), keys.Len, keys, values)
	return out
}
