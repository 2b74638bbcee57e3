package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// A map of the arguments, which are all its keys and then all its values. The keys are known to be distinct and not NULL.
	definitions["map_of_distinct_keys"] = definition{arity: anyArity, reaches: always, bind: bindMapOfArguments}
	// The same for any keys.
	defineMapMaker("map", definitions["map_of_distinct_keys"])
	// An array of keys and one of values. It is an error if their sizes differ.
	defineMapMaker("map_from_arrays", definition{arity: 2, bind: bindMapFromArrays})
	// An array of structs. It is NULL if one of them is.
	defineMapMaker("map_from_entries", definition{arity: 1, bind: bindMapFromEntries})
	// The entries of each map in turn.
	defineMapMaker("map_concat", definition{arity: variadic, bind: bindArrayConcat})
	// A map as an array of structs.
	definitions["map_entries"] = definition{arity: 1, bind: func(e *expr.Expr) kernel {
		return kernelIf(areArrays(e, e.Args[0]) && e.Type.Element() == e.Args[0].Type.Element(), func(c *call) *vector.Vector {
			return c.arraysLike(c.args[0], c.args[0].Elements())
		})
	}}
}

// entriesOf returns the entries of the maps in c.out.
func (c *call) entriesOf(keys, values *vector.Vector) *vector.Vector {
	return c.out.Child(0).ResetNested(c.Type.Element(), keys.Len, keys, values)
}

func bindMapOfArguments(e *expr.Expr) kernel {
	if e.Type.Meaning != vector.Map {
		return nil
	}
	var picks elementPicks
	types, size := e.Type.Element().Members(), len(e.Args)/2
	fits := len(e.Args)%2 == 0 && allOfType(types[0], e.Args[:size]...) && allOfType(types[1], e.Args[size:]...)
	return kernelIf(fits, func(c *call) *vector.Vector {
		keys := picks.alternate(c, c.out.Child(0).Child(0), types[0], c.args[:size])
		values := picks.alternate(c, c.out.Child(0).Child(1), types[1], c.args[size:])
		return c.arraysOfSize(size, c.entriesOf(keys, values))
	})
}

func bindMapFromArrays(e *expr.Expr) kernel {
	zip := bindArraysZip(e)
	return kernelIf(zip != nil, func(c *call) *vector.Vector {
		out, keys, values := zip(c), c.args[0].Offsets, c.args[1].Offsets
		for row := range c.validRows() {
			if keys[row+1]-keys[row] != values[row+1]-values[row] {
				c.failAsNull(row)
			}
		}
		return out
	})
}

func bindMapFromEntries(e *expr.Expr) kernel {
	return kernelIf(e.Args[0].Type == vector.ArrayOf(e.Type.Element()), func(c *call) *vector.Vector {
		arrays, structs := c.args[0], c.args[0].Elements()
		out := c.arraysLike(arrays, c.entriesOf(structs.Children[0], structs.Children[1]))
		for row := range c.validRows() {
			if start, end := arrays.Span(row); hasNullElement(structs, start, end) {
				c.out.Validity().Unset(row)
			}
		}
		return out
	})
}
