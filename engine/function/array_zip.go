package function

import (
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// A struct for each index of the longest array, with NULL for the arrays that have ended.
	definitions["arrays_zip"] = definition{arity: variadic, bind: bindArraysZip}
}

func bindArraysZip(e *expr.Expr) kernel {
	var zipper arrayZipper
	fits := areArrays(e) && areArrays(e.Args...) && e.Type.Element() == vector.StructOf(elementTypesOf(e.Args)...)
	return kernelIf(fits, func(c *call) *vector.Vector {
		columns := zipper.zip(c, c.args)
		c.out.Child(0).ResetNested(c.Type.Element(), columns[0].Len, columns...)
		return c.out.Vector()
	})
}

func elementTypesOf(arrays []*expr.Expr) (types []vector.Type) {
	for _, array := range arrays {
		types = append(types, array.Type.Element())
	}
	return types
}

type arrayZipper struct {
	picks   elementPicks
	columns *vector.Storage
}

// zip starts c.out as arrays of the longest size in each row, and returns each vector's elements padded to that.
func (z *arrayZipper) zip(c *call, arrays []*vector.Vector) []*vector.Vector {
	out := c.resultOver(arrays...)
	elements, _ := elementsOf(arrays...)
	if !slices.ContainsFunc(arrays[1:], func(v *vector.Vector) bool { return !slices.Equal(v.Offsets, arrays[0].Offsets) }) {
		out.Offsets = arrays[0].Offsets
		return elements
	}
	for row := range c.rows {
		longest := int32(0)
		for i := 0; i < len(arrays) && out.IsValid(row); i++ {
			longest = max(longest, arrays[i].Offsets[row+1]-arrays[i].Offsets[row])
		}
		out.Offsets[row+1] = vector.CheckOffset(int(out.Offsets[row]) + int(longest))
	}
	if z.columns == nil {
		z.columns = vector.NewStorage(c.account)
	}
	for i, source := range arrays {
		z.picks.reset(c, int(out.Offsets[c.rows]))
		for row := range c.validRows() {
			start, end := source.Span(row)
			z.picks.addRange(0, start, end)
			z.picks.addNulls(int(out.Offsets[row+1]) - len(z.picks.indexes))
		}
		elements[i] = z.picks.copyTo(z.columns.Child(i), elements[i].Type, elements[i])
	}
	return elements
}
