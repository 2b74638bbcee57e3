package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

const (
	// stringHeadroom lets most results be built where they will stay.
	stringHeadroom = 256
	// largestMappedDictionary is in bytes.
	largestMappedDictionary = 4 << 20
)

// stringMapper runs a function that returns a string.
type stringMapper struct {
	// compute returns one result, which it appends to an empty buffer or cuts from an argument.
	compute func(to []byte, in *operands) []byte
	// takesNulls says that compute sees rows with NULL arguments. Otherwise they are NULL.
	takesNulls bool
	operands   operands

	// source is the ID of the last dictionary that came, and seen counts its rows so far.
	source  uint64
	seen    int
	tried   bool
	mapped  *vector.Dictionary
	entries *vector.Storage
	// outcomes has one for each entry. They are looked at only if some entry is unusual.
	outcomes memory.Buffer[rowOutcome]
	unusual  bool
}

// mapToString makes a kernel. When only one argument varies and it has a dictionary, the result has a
// dictionary too, whose strings are computed once.
func mapToString(compute func(to []byte, in *operands) []byte) kernel {
	return (&stringMapper{compute: compute}).apply
}

func mapNullsToString(compute func(to []byte, in *operands) []byte) kernel {
	return (&stringMapper{compute: compute, takesNulls: true}).apply
}

// stringFunction defines a function to a string that keeps nothing from row to row.
func stringFunction(compute func(to []byte, in *operands) []byte, args ...vector.Kind) definition {
	return freshKernel(func() kernel { return mapToString(compute) }, vector.String, args...)
}

// freshKernel is signature for a kernel that has a state, so that each call needs its own.
func freshKernel(create func() kernel, result vector.Kind, args ...vector.Kind) definition {
	return definition{arity: len(args), bind: func(e *expr.Expr) kernel { return signature(create(), result, args...).bind(e) }}
}

func (m *stringMapper) apply(c *call) *vector.Vector {
	m.operands.start(c)
	if coded := m.operands.coded(); coded != nil && !m.takesNulls && m.mapDictionary(c, coded.Dictionary) {
		return m.recode(c, coded.Codes)
	}
	out := c.out.Reset(c.Type, c.rows)
	if !m.takesNulls {
		c.inheritNulls()
	}
	for row := range c.rows {
		if !out.IsValid(row) {
			out.Offsets[row+1] = out.Offsets[row]
		} else if outcome := m.set(c.out, row); outcome != rowComputed {
			outcome.settle(c, row)
		} else if len(m.operands.varying) == 0 {
			return c.out.Repeat(out.Value(0), c.rows)
		}
	}
	return out
}

func (m *stringMapper) set(to *vector.Storage, row int) rowOutcome {
	out := to.Vector()
	start := int(out.Offsets[row])
	to.ReserveBytes(start + stringHeadroom)
	m.operands.moveTo(row)
	to.SetString(row, m.compute(out.Bytes[start:start:len(out.Bytes)], &m.operands))
	return m.operands.outcome
}

func (m *stringMapper) recode(c *call, codes []int32) *vector.Vector {
	copy(c.out.ResetCodes(m.mapped, c.rows).Codes, codes)
	out := c.inheritNulls()
	if outcomes := m.outcomes.Slice(); m.unusual {
		for row := range c.validRows() {
			outcomes[codes[row]].settle(c, row)
		}
	}
	return out
}

// mapDictionary returns false until as many rows have come as the dictionary has strings, so that
// mapping it never costs much more than it saves.
func (m *stringMapper) mapDictionary(c *call, source *vector.Dictionary) bool {
	if m.source != source.ID {
		m.source, m.seen, m.tried, m.mapped = source.ID, 0, false, nil
	}
	if m.seen += c.rows; m.tried || m.seen < source.Len {
		return m.mapped != nil
	}
	if m.entries == nil {
		m.entries = vector.NewStorage(c.account)
	}
	m.tried, m.unusual = true, false
	m.operands.vectors[m.operands.varying[0]] = &source.Vector
	defer m.operands.start(c)
	entries, outcomes := m.entries.Reset(c.Type, source.Len), m.outcomes.Resize(c.account, source.Len)
	for entry := range source.Len {
		outcomes[entry] = m.set(m.entries, entry)
		m.unusual = m.unusual || outcomes[entry] != rowComputed
		if entries.Offsets[entry+1] > largestMappedDictionary {
			m.entries.Free()
			return false
		}
	}
	m.mapped = vector.NewDictionary(entries)
	return true
}
