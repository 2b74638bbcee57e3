package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// A value, NULL or not, a number of times.
	definitions["array_repeat"] = definition{arity: 2, reaches: always, bind: bindArrayRepeat}
	// An array, an index as for element_at, a value, and whether a negative index puts it before that element
	// and not after. NULLs fill any gap, and an index of 0 is rejected.
	definitions["array_insert"] = definition{arity: 4, bind: bindArrayInsert}
}

const (
	// longestSparkArray is where Spark raises an error.
	longestSparkArray = 1<<31 - 16
	// madeElementBytes is about what an element costs: its pick, its value, and a copy of that further on.
	madeElementBytes = 32
	// Arrays of up to shortMadeArray elements are always made.
	shortMadeArray = 1 << 10
)

// admitGrowth returns how many elements the rows of c.out that are not NULL will gain. If memory cannot hold
// them, the long ones fail instead, which raises nothing if Spark would not have come to them.
func admitGrowth(c *call, gain func(row int) int) (total int) {
	most := int(min(c.account.Budget()/madeElementBytes, longestSparkArray))
	for row := range c.validRows() {
		if count := gain(row); count > most {
			c.failAsNull(row)
		} else {
			total += count
		}
	}
	if total <= most {
		return total
	}
	for row := range c.validRows() {
		if gain(row) > shortMadeArray {
			total -= gain(row)
			c.failAsNull(row)
		}
	}
	return total
}

// failAsNull is reject for a row that raises an error in any mode.
func (c *call) failAsNull(row int) {
	c.out.Validity().Unset(row)
	c.fail(row)
}

func bindArrayRepeat(e *expr.Expr) kernel {
	var picks elementPicks
	return kernelIf(e.Type == vector.ArrayOf(e.Args[0].Type) && e.Args[1].Type.Kind == vector.Int32, func(c *call) *vector.Vector {
		c.resultOver(c.args[1])
		count := func(row int) int { return max(int(c.args[1].Int32[row]), 0) }
		return picks.fill(c, admitGrowth(c, count), c.args[:1], func(row int) {
			for range count(row) {
				picks.add(0, row)
			}
		})
	})
}

func bindArrayInsert(e *expr.Expr) kernel {
	var picks elementPicks
	fits := hasKinds(e, vector.Array, []vector.Kind{vector.Array, vector.Int32, e.Args[2].Type.Kind, vector.Bool})
	return kernelIf(fits && e.Args[0].Type == e.Type && e.Args[2].Type == e.Type.Element(), func(c *call) *vector.Vector {
		arrays, indexes := c.args[0], c.args[1]
		c.resultOver(arrays, indexes)
		// place returns the element that the value goes before, which may be beyond either end.
		place := func(row int) (start, at, end int) {
			start, end = arrays.Span(row)
			index := int(indexes.Int32[row])
			if index > 0 {
				return start, start + index - 1, end
			}
			return start, end + index + 1 - int(c.args[3].IntAt(row)), end
		}
		gained := admitGrowth(c, func(row int) int {
			start, at, end := place(row)
			return 1 + max(0, start-at, at-end)
		})
		return picks.fill(c, arrays.Elements().Len+gained, []*vector.Vector{arrays.Elements(), c.args[2]}, func(row int) {
			if indexes.Int32[row] == 0 {
				c.reject(row)
				return
			}
			start, at, end := place(row)
			picks.addRange(0, start, min(at, end))
			picks.addNulls(at - end)
			picks.add(1, row)
			picks.addNulls(start - at)
			picks.addRange(0, max(at, start), end)
		})
	})
}
