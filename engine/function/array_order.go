package function

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The first of the least elements that are not NULL.
	definitions["array_min"] = extremeElement(-1)
	// The first of the greatest.
	definitions["array_max"] = extremeElement(1)
	// A stable sort. After the array come whether it ascends, whether NULLs come first, and whether -0.0 is less
	// than 0.0. If the place of NULLs is itself NULL, Spark sorts the arrays that have one.
	definitions["sort_array"] = definition{arity: 4, bind: bindSortArray}
	// A map in the order of its keys.
	definitions["map_sort"] = definition{arity: 1, bind: bindMapSort}
}

// elementOrder compares two elements that are not NULL.
func elementOrder(v *vector.Vector) func(i, j int32) int {
	switch {
	case v.Int32 != nil:
		return func(i, j int32) int { return cmp.Compare(v.Int32[i], v.Int32[j]) }
	case v.Int64 != nil:
		return func(i, j int32) int { return cmp.Compare(v.Int64[i], v.Int64[j]) }
	case v.Float64 != nil:
		return func(i, j int32) int { return vector.CompareFloats(v.Float64[i], v.Float64[j]) }
	case v.Type.Kind == vector.String:
		return func(i, j int32) int { return bytes.Compare(v.StringAt(int(i)), v.StringAt(int(j))) }
	}
	return func(i, j int32) int { return vector.Compare(v, int(i), v, int(j)) }
}

func extremeElement(sign int) definition {
	return definition{arity: 1, bind: func(e *expr.Expr) kernel {
		var picks elementPicks
		return kernelIf(areArrays(e.Args[0]) && e.Args[0].Type.Element() == e.Type, func(c *call) *vector.Vector {
			arrays, elements := c.args[0], c.args[0].Elements()
			compare := elementOrder(elements)
			picks.reset(c, c.rows)
			for row := range c.rows {
				best := noElement
				for at, end := arrays.Span(row); at < end && arrays.IsValid(row); at++ {
					if elements.IsValid(at) && (best == noElement || sign*compare(int32(at), int32(best)) > 0) {
						best = at
					}
				}
				picks.add(0, best)
			}
			return picks.copyTo(c.out, c.Type, elements)
		})
	}}
}

func bindSortArray(e *expr.Expr) kernel {
	var picks elementPicks
	fits := areArrays(e) && e.Args[0].Type == e.Type && allOfType(vector.Type{Kind: vector.Bool}, e.Args[1:]...)
	return kernelIf(fits, func(c *call) *vector.Vector {
		arrays, ascending, nullsFirst := c.args[0], c.args[1], c.args[2]
		elements, total := elementsOf(arrays)
		sorter := elementSorter{picks: &picks, elements: elements[0], compare: elementOrder(elements[0])}
		if v, compare := elements[0], sorter.compare; v.Type.Kind == vector.Float64 && isTrue(c.args[3], 0) {
			sorter.compare = func(i, j int32) int {
				if v.Float64[i] == 0 && v.Float64[j] == 0 {
					return cmp.Compare(math.Float64bits(v.Float64[j]), math.Float64bits(v.Float64[i]))
				}
				return compare(i, j)
			}
		}
		c.resultOver(arrays, ascending)
		return picks.fill(c, total, elements, func(row int) {
			start, end := arrays.Span(row)
			if !nullsFirst.IsValid(row) && hasNullElement(sorter.elements, start, end) {
				c.ask(row)
			}
			sorter.add(start, end, ascending.Bits.Has(row), nullsFirst.Bits.Has(row))
		})
	})
}

func bindMapSort(e *expr.Expr) kernel {
	var picks elementPicks
	return kernelIf(e.Type.Meaning == vector.Map && e.Args[0].Type == e.Type, func(c *call) *vector.Vector {
		maps := c.args[0]
		entries, total := elementsOf(maps)
		sorter := elementSorter{picks: &picks, elements: maps.MapKeys(), compare: elementOrder(maps.MapKeys())}
		c.result()
		return picks.fill(c, total, entries, func(row int) {
			start, end := maps.Span(row)
			sorter.add(start, end, true, true)
		})
	})
}

type elementSorter struct {
	picks    *elementPicks
	elements *vector.Vector
	compare  func(i, j int32) int
}

// add picks the elements from start to end, in order.
func (s *elementSorter) add(start, end int, ascending, nullsFirst bool) {
	if nullsFirst {
		s.addWhere(start, end, false)
	}
	first, sign := len(s.picks.indexes), -1
	if s.addWhere(start, end, true); ascending {
		sign = 1
	}
	slices.SortFunc(s.picks.indexes[first:], func(i, j int32) int {
		if order := s.compare(i, j); order != 0 {
			return sign * order
		}
		return int(i - j)
	})
	if !nullsFirst {
		s.addWhere(start, end, false)
	}
}

func (s *elementSorter) addWhere(start, end int, valid bool) {
	for at := start; at < end && (valid || s.elements.Valid != nil); at++ {
		if s.elements.IsValid(at) == valid {
			s.picks.add(0, at)
		}
	}
}
