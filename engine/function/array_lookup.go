package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The element at an index from 0. Outside the array it is rejected.
	defineLookup("array_item", isIndexing, func() lookupKernel { return pickByIndex(indexFromZero, true) })
	// The element at an index from 1, or from the end if it is negative. 0 is rejected, and outside the array it is NULL.
	defineLookup("element_at", isIndexing, func() lookupKernel { return pickByIndex(indexFromOne, false) })
	// The same, but outside the array it is rejected too.
	defineLookup("element_at_strict", isIndexing, func() lookupKernel { return pickByIndex(indexFromOne, true) })
	// The value of a map's key.
	defineLookup("map_value", func(result, entry, key vector.Type) bool { return entry == vector.StructOf(key, result) }, mapValue)
	// Whether an element equals a value. It is NULL if none does and one is NULL.
	defineLookup("array_contains", isSearchFor(vector.Bool), func() lookupKernel { return arrayContains })
	// The index from 1 of the first that does, or 0.
	defineLookup("array_position", isSearchFor(vector.Int64), func() lookupKernel { return arrayPosition })
}

func isIndexing(result, element, index vector.Type) bool {
	return result == element && index.Kind.IsInteger()
}

func isSearchFor(kind vector.Kind) func(result, element, value vector.Type) bool {
	return func(result, element, value vector.Type) bool { return result.Kind == kind && element == value }
}

// searchedArrays has an array for each row, or with a stride of 0 one for all.
type searchedArrays struct {
	*vector.Vector
	stride int
}

func (a searchedArrays) spanOf(row int) (start, end int) { return a.Span(row * a.stride) }

type lookupKernel func(c *call, arrays searchedArrays, operand *vector.Vector) *vector.Vector

// defineLookup defines a function of an array and an operand. Under its name with "_of_literal" it takes the
// operand and then a literal array, which is not copied for each row.
func defineLookup(name string, fits func(result, element, operand vector.Type) bool, newKernel func() lookupKernel) {
	accepts := func(e, arrays, operand *expr.Expr) bool {
		return areArrays(arrays) && fits(e.Type, arrays.Type.Element(), operand.Type)
	}
	definitions[name] = definition{arity: 2, bind: func(e *expr.Expr) kernel {
		lookup := newKernel()
		return kernelIf(accepts(e, e.Args[0], e.Args[1]), func(c *call) *vector.Vector {
			return lookup(c, searchedArrays{c.args[0], 1}, c.args[1])
		})
	}}
	definitions[name+"_of_literal"] = definition{arity: 1, literalTail: true, bind: func(e *expr.Expr) kernel {
		var array *vector.Vector
		lookup := newKernel()
		fits := len(e.Args) == 2 && !varies(e.Args[1]) && !e.Args[1].Literal.Null && accepts(e, e.Args[1], e.Args[0])
		return kernelIf(fits, func(c *call) *vector.Vector {
			if array == nil {
				array = vector.NewStorage(c.account).Repeat(e.Args[1].Literal, 1)
			}
			return lookup(c, searchedArrays{array, 0}, c.args[0])
		})
	}}
}

type indexOrigin bool

const indexFromZero, indexFromOne indexOrigin = false, true

func pickByIndex(origin indexOrigin, strict bool) lookupKernel {
	var picks elementPicks
	return func(c *call, arrays searchedArrays, indexes *vector.Vector) *vector.Vector {
		picks.reset(c, c.rows)
		for row := range c.rows {
			start, end := arrays.spanOf(row)
			index := int(int32(indexes.IntAt(row)))
			at, isZero := start+index, origin == indexFromOne && index == 0
			if origin == indexFromOne {
				if at--; index < 0 {
					at = end + index
				}
			}
			isNull := !arrays.IsValid(row*arrays.stride) || !indexes.IsValid(row)
			if isNull || at < start || at >= end {
				if at = noElement; !isNull && c.Mode == expr.ANSI && (strict || isZero) {
					c.fail(row)
				}
			}
			picks.add(0, at)
		}
		return picks.copyTo(c.out, c.Type, arrays.Elements())
	}
}

func mapValue() lookupKernel {
	var picks elementPicks
	return func(c *call, maps searchedArrays, keys *vector.Vector) *vector.Vector {
		picks.reset(c, c.rows)
		find := elementFinder(maps.MapKeys(), keys)
		for row := range c.rows {
			at := noElement
			if start, end := maps.spanOf(row); maps.IsValid(row*maps.stride) && keys.IsValid(row) {
				at = find(start, end, row)
			}
			picks.add(0, at)
		}
		return picks.copyTo(c.out, c.Type, maps.MapValues())
	}
}

func arrayContains(c *call, arrays searchedArrays, values *vector.Vector) *vector.Vector {
	out, find := c.result(), elementFinder(arrays.Elements(), values)
	for row := range c.validRows() {
		if start, end := arrays.spanOf(row); find(start, end, row) != noElement {
			out.Bits.Set(row)
		} else if hasNullElement(arrays.Elements(), start, end) {
			c.out.Validity().Unset(row)
		}
	}
	return out
}

func arrayPosition(c *call, arrays searchedArrays, values *vector.Vector) *vector.Vector {
	out, find := c.result(), elementFinder(arrays.Elements(), values)
	for row := range c.validRows() {
		start, end := arrays.spanOf(row)
		out.Int64[row] = int64(max(find(start, end, row)-start+1, 0))
	}
	return out
}
