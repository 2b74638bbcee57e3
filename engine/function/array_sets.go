package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// Here NULL equals NULL, and 0.0 differs from -0.0 unless they are members of an element.
func init() {
	// The first of each value.
	definitions["array_distinct"] = arraySetOperation(1, unionOfArrays)
	// The same over two arrays.
	definitions["array_union"] = arraySetOperation(2, unionOfArrays)
	// The first of each value that the second array has too.
	definitions["array_intersect"] = arraySetOperation(2, intersectionOfArrays)
	// The first of each value that it lacks.
	definitions["array_except"] = arraySetOperation(2, differenceOfArrays)
	// Whether two arrays share a value other than NULL. It is NULL if they do not, neither is empty, and one has a NULL.
	definitions["arrays_overlap"] = definition{arity: 2, bind: bindArraysOverlap}
}

func arraySetOperation(arity int, pick func(set *elementSet, picks *elementPicks, row int)) definition {
	return definition{arity: arity, bind: func(e *expr.Expr) kernel {
		var picks elementPicks
		set := &elementSet{zerosDiffer: true}
		return kernelIf(areArrays(e) && allOfType(e.Type, e.Args...), func(c *call) *vector.Vector {
			c.result()
			elements, total := elementsOf(c.args...)
			set.load(c, c.args, elements)
			return picks.fill(c, total, elements, func(row int) {
				set.startRow(row)
				pick(set, &picks, row)
			})
		})
	}}
}

func unionOfArrays(set *elementSet, picks *elementPicks, row int) {
	for side := range set.arrays {
		pickNewElements(set, picks, side, row)
	}
}

func differenceOfArrays(set *elementSet, picks *elementPicks, row int) {
	set.addAll(1, row)
	pickNewElements(set, picks, 0, row)
}

func pickNewElements(set *elementSet, picks *elementPicks, side, row int) {
	for at, end := set.arrays[side].Span(row); at < end; at++ {
		if _, isNew := set.add(side, at); isNew {
			picks.add(side, at)
		}
	}
}

func intersectionOfArrays(set *elementSet, picks *elementPicks, row int) {
	set.addAll(1, row)
	for at, end := set.arrays[0].Span(row); at < end; at++ {
		if member := set.find(0, at); member.used && member.note == 0 {
			member.note = 1
			picks.add(0, at)
		}
	}
}

func bindArraysOverlap(e *expr.Expr) kernel {
	set := &elementSet{zerosDiffer: true}
	return kernelIf(e.Type.Kind == vector.Bool && areArrays(e.Args...) && e.Args[0].Type == e.Args[1].Type, func(c *call) *vector.Vector {
		out := c.result()
		elements, _ := elementsOf(c.args...)
		set.load(c, c.args, elements)
		for row := range c.validRows() {
			set.startRow(row)
			set.addAll(1, row)
			start, end := c.args[0].Span(row)
			otherStart, otherEnd := c.args[1].Span(row)
			for at := start; at < end && !out.Bits.Has(row); at++ {
				if elements[0].IsValid(at) && set.find(0, at).used {
					out.Bits.Set(row)
				}
			}
			if !out.Bits.Has(row) && start < end && otherStart < otherEnd &&
				(hasNullElement(elements[0], start, end) || hasNullElement(elements[1], otherStart, otherEnd)) {
				c.out.Validity().Unset(row)
			}
		}
		return out
	})
}
