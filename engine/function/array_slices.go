package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The elements of each array in turn.
	definitions["array_concat"] = definition{arity: variadic, bind: bindArrayConcat}
	// The elements from last to first.
	definitions["array_reverse"] = rearrangement(1, func(*expr.Expr) bool { return true }, pickReversed)
	// An array, a start as for element_at, and a length. A start of 0 or a negative length is rejected.
	definitions["slice"] = rearrangement(3, func(e *expr.Expr) bool { return allOfType(vector.Type{Kind: vector.Int32}, e.Args[1:]...) }, pickSlice)
	// The elements that do not equal a value.
	definitions["array_remove"] = rearrangement(2, func(e *expr.Expr) bool { return e.Args[1].Type == e.Type.Element() }, pickOthers)
	// The elements of an array's arrays. It is NULL if one of them is.
	definitions["flatten"] = definition{arity: 1, bind: func(e *expr.Expr) kernel {
		return kernelIf(areArrays(e) && e.Args[0].Type == vector.ArrayOf(e.Type), flattenArrays)
	}}
}

// rearrangement defines a function that picks elements of its first argument. picker is called once a batch.
func rearrangement(arity int, fits func(e *expr.Expr) bool, picker func(c *call, picks *elementPicks) func(row int)) definition {
	return definition{arity: arity, bind: func(e *expr.Expr) kernel {
		var picks elementPicks
		return kernelIf(areArrays(e) && e.Args[0].Type == e.Type && fits(e), func(c *call) *vector.Vector {
			c.result()
			elements, total := elementsOf(c.args[0])
			return picks.fill(c, total, elements, picker(c, &picks))
		})
	}}
}

func bindArrayConcat(e *expr.Expr) kernel {
	var picks elementPicks
	return kernelIf(areArrays(e) && allOfType(e.Type, e.Args...), func(c *call) *vector.Vector {
		c.result()
		elements, total := elementsOf(c.args...)
		return picks.fill(c, total, elements, func(row int) {
			for source, arrays := range c.args {
				start, end := arrays.Span(row)
				picks.addRange(source, start, end)
			}
		})
	})
}

func pickReversed(c *call, picks *elementPicks) func(row int) {
	return func(row int) {
		for start, end := c.args[0].Span(row); start < end; end-- {
			picks.add(0, end-1)
		}
	}
}

func pickSlice(c *call, picks *elementPicks) func(row int) {
	return func(row int) {
		start, end := c.args[0].Span(row)
		from, length := int(c.args[1].Int32[row]), int(c.args[2].Int32[row])
		first := start + from - 1
		if from < 0 {
			first = end + from
		}
		if from == 0 || length < 0 {
			c.reject(row)
		} else if first >= start {
			picks.addRange(0, first, min(first+length, end))
		}
	}
}

func pickOthers(c *call, picks *elementPicks) func(row int) {
	find := elementFinder(c.args[0].Elements(), c.args[1])
	return func(row int) {
		start, end := c.args[0].Span(row)
		for at := find(start, end, row); at != noElement; at = find(start, end, row) {
			picks.addRange(0, start, at)
			start = at + 1
		}
		picks.addRange(0, start, end)
	}
}

func flattenArrays(c *call) *vector.Vector {
	out, outer, inner := c.result(), c.args[0], c.args[0].Elements()
	out.Children[0] = inner.Elements()
	for row := range c.rows {
		start, end := outer.Span(row)
		if out.Offsets[row+1] = inner.Offsets[end]; hasNullElement(inner, start, end) {
			c.out.Validity().Unset(row)
		}
	}
	return out
}
