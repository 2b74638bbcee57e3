package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// An array and a first state. One lambda merges a state and an element, and another finishes the last state.
	definitions["aggregate"] = definition{arity: variadic, bind: bindArrayFold}
}

// A step costs about as much as Spark takes for this many elements. So Spark gets the rows when
// fewer are left, if they have longFold elements or more still to go.
const fewFolds, longFold = 8, 1000

// arrayFold merges the first element of every row at once, then the second, and so on.
type arrayFold struct {
	merge, finish *lambdaBody
	// states has those of the rows that go on, and next takes turns with it. Last has those of the rows that have ended.
	states, next, last *vector.Builder
	scratch            *vector.Storage
	lists              memory.Buffer[int32]
	result             maskedVector
}

func bindArrayFold(e *expr.Expr) kernel {
	if len(e.Args) < 2 || !areArrays(e.Args[0]) {
		return nil
	}
	state := e.Args[1].Type
	f := &arrayFold{merge: bindLambda(e, 0, state, state, e.Args[0].Type.Element()), finish: bindLambda(e, 1, e.Type, state)}
	return kernelIf(f.merge != nil && f.finish != nil, f.evaluate)
}

func (f *arrayFold) evaluate(c *call) *vector.Vector {
	if types := []vector.Type{c.Args[1].Type}; f.scratch == nil {
		f.states, f.next, f.last = vector.NewBuilder(c.account, types), vector.NewBuilder(c.account, types), vector.NewBuilder(c.account, types)
		f.scratch = vector.NewStorage(c.account)
	}
	lists := f.lists.Resize(c.account, 4*c.rows)
	rows, places, scratch := lists[:c.rows], lists[c.rows:][:c.rows], lists[2*c.rows:]
	for row := range rows {
		rows[row], places[row] = int32(row), noElement
	}
	f.last.Reset()
	f.fold(c, rows, places, scratch)

	// Only the validity of c.out is used.
	c.out.Reset(vector.Type{Kind: vector.Bool}, c.rows)
	for row, place := range places {
		if rows[row] = int32(row); place == noElement {
			c.out.Validity().Unset(row)
		}
	}
	states, ended := f.scratch.Child(1).Take(f.last.Batch().Columns[0], places), c.out.Vector()
	values := f.finish.apply(c, rows, ended.Valid, []*vector.Vector{states})
	for row := range f.finish.failed.Rows() {
		if ended.IsValid(row) {
			c.fail(row)
		}
	}
	return f.result.of(c, values, ended.Valid)
}

// fold sets each row's place in last, unless it is NULL, fails or is left to Spark.
func (f *arrayFold) fold(c *call, rows, places, scratch []int32) {
	arrays, states, failed := c.args[0], c.args[1], vector.Bitmap(nil)
	for step := int32(0); ; step++ {
		going, ending := scratch[:0:c.rows], scratch[c.rows:][:0]
		for i, row := range rows {
			switch remaining := arrays.Offsets[row+1] - arrays.Offsets[row] - step; {
			case !arrays.IsValid(int(row)):
			case failed != nil && failed.Has(i):
				c.fail(int(row))
			case remaining == 0:
				places[row] = int32(f.last.Len() + len(ending))
				ending = append(ending, int32(i))
			case len(rows) < fewFolds && remaining >= longFold:
				c.ask(int(row))
			default:
				rows[len(going)] = row
				going = append(going, int32(i))
			}
		}
		f.last.AppendRows([]*vector.Vector{states}, ending)
		if rows = rows[:len(going)]; len(rows) == 0 {
			return
		}
		// The states may be in the body's own memory, or in the other builder's.
		f.states, f.next = f.next, f.states
		f.states.Reset()
		f.states.AppendRows([]*vector.Vector{states}, going)
		for i, row := range rows {
			going[i] = arrays.Offsets[row] + step
		}
		elements := f.scratch.Child(0).Gather(arrays.Elements(), going)
		states = f.merge.apply(c, rows, nil, []*vector.Vector{f.states.Batch().Columns[0], elements})
		failed = f.merge.failed
	}
}
