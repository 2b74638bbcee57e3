package function

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// stringMeasurer runs a function from strings to an integer or a boolean, which is NULL where an argument is.
type stringMeasurer struct {
	compute  func(in *operands) int64
	operands operands
	// known has what has been computed for the strings of the dictionary whose ID is source.
	source uint64
	known  memory.Buffer[stringMeasure]
}

type stringMeasure struct {
	value   int64
	outcome rowOutcome
}

// measureStrings makes a kernel. When only one argument varies and it has a dictionary, each string is measured once.
func measureStrings(compute func(in *operands) int64) kernel {
	return (&stringMeasurer{compute: compute}).apply
}

// stringMeasureFunction defines such a function that keeps nothing from row to row.
func stringMeasureFunction(compute func(in *operands) int64, result vector.Kind, args ...vector.Kind) definition {
	return freshKernel(func() kernel { return measureStrings(compute) }, result, args...)
}

func measureOf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func (m *stringMeasurer) apply(c *call) *vector.Vector {
	m.operands.start(c)
	out, coded := c.result(), m.operands.coded()
	if coded != nil && m.source != coded.Dictionary.ID {
		m.source = coded.Dictionary.ID
		clear(m.known.Resize(c.account, coded.Dictionary.Len))
	}
	known := m.known.Slice()
	for row := range c.rows {
		measure := stringMeasure{outcome: rowComputed}
		switch {
		case !out.IsValid(row):
		case coded == nil:
			measure = m.measure(row)
		default:
			if measure = known[coded.Codes[row]]; measure.outcome == 0 {
				measure = m.measure(row)
				known[coded.Codes[row]] = measure
			}
		}
		switch c.Type.Kind {
		case vector.Bool:
			out.Bits[row>>6] |= uint64(measure.value) << (row & 63)
		case vector.Int64:
			out.Int64[row] = measure.value
		default:
			out.Int32[row] = int32(measure.value)
		}
		if measure.outcome != rowComputed {
			measure.outcome.settle(c, row)
		}
	}
	return out
}

func (m *stringMeasurer) measure(row int) stringMeasure {
	m.operands.moveTo(row)
	value := m.compute(&m.operands)
	return stringMeasure{value, m.operands.outcome}
}
