package function

import (
	"math"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// A map, and a lambda of a key and a value that gives the new key.
	defineMapMaker("transform_keys", entryTransform(0))
	// The same for the new value.
	definitions["transform_values"] = entryTransform(1)
	// Two maps, and a lambda of each key of either and its two values.
	definitions["map_zip_with"] = definition{arity: variadic, bind: bindMapZipWith}
}

// entryTransform replaces one field of each entry.
func entryTransform(field int) definition {
	return definition{arity: variadic, bind: func(e *expr.Expr) kernel {
		if e.Type.Meaning != vector.Map || e.Args[0].Type.Meaning != vector.Map {
			return nil
		}
		types := e.Type.Element().Members()
		body := bindElementLambda(e, types[field])
		return kernelIf(body != nil && types[1-field] == e.Args[0].Type.Element().Members()[1-field], func(c *call) *vector.Vector {
			maps := c.args[0]
			out := c.arraysLike(maps, c.entriesOf(maps.MapKeys(), maps.MapValues()))
			out.Elements().Children[field] = body.onEveryElement(c, maps, lambdaOperands(maps)...)
			return out
		})
	}}
}

func bindMapZipWith(e *expr.Expr) kernel {
	if len(e.Args) < 2 || e.Type.Meaning != vector.Map || e.Args[0].Type.Meaning != vector.Map || e.Args[1].Type.Meaning != vector.Map {
		return nil
	}
	entry, left, right := e.Type.Element().Members(), e.Args[0].Type.Element().Members(), e.Args[1].Type.Element().Members()
	body := bindLambda(e, 0, entry[1], entry[0], left[1], right[1])
	var zipper mapZipper
	return kernelIf(body != nil && left[0] == entry[0] && right[0] == entry[0], func(c *call) *vector.Vector {
		out, columns := c.resultOver(c.args[:2]...), zipper.zip(c, c.args[:2])
		c.entriesOf(columns[0], body.onEveryElement(c, out, columns...))
		return out
	})
}

type mapZipper struct {
	set    elementSet
	keys   elementPicks
	values [2]elementPicks
}

// zip sets the offsets of c.out, and returns the keys of both maps with the value that each has for them.
func (z *mapZipper) zip(c *call, maps []*vector.Vector) []*vector.Vector {
	keys := []*vector.Vector{maps[0].MapKeys(), maps[1].MapKeys()}
	total := keys[0].Len + keys[1].Len
	z.set.load(c, maps, keys)
	z.values[0].reset(c, total)
	z.values[1].reset(c, total)
	z.keys.list(c, total, func(row int) {
		z.set.startRow(row)
		for side, source := range maps {
			for at, end := source.Span(row); at < end; at++ {
				// What Spark makes of these keys depends on its settings.
				if doubles := keys[side].Float64; doubles != nil && (isNegativeZeroAt(keys[side], at) || math.IsNaN(doubles[at])) {
					c.out.Validity().Unset(row)
					c.ask(row)
				}
				z.add(side, at)
			}
		}
	})
	storage := c.out.Child(0)
	return []*vector.Vector{
		z.keys.copyTo(storage.Child(0), keys[0].Type, keys...),
		z.values[0].copyTo(storage.Child(1), maps[0].MapValues().Type, maps[0].MapValues()),
		z.values[1].copyTo(storage.Child(2), maps[1].MapValues().Type, maps[1].MapValues()),
	}
}

func (z *mapZipper) add(side, at int) {
	slot, isNew := z.set.add(side, at)
	if isNew {
		slot.note = int32(len(z.keys.indexes))
		z.keys.add(side, at)
		z.values[0].addNulls(1)
		z.values[1].addNulls(1)
	}
	if value := &z.values[side].indexes[slot.note]; *value == noElement {
		*value = int32(at)
	}
}
