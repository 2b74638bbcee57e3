package function

import (
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// A sequence of integers or dates is given by a start, a stop and perhaps a step, which is otherwise 1 or -1.
// One that steps away from its stop, or is longer than Spark allows, is an error.
func init() {
	// Its elements.
	definitions["sequence"] = definition{arity: variadic, bind: func(e *expr.Expr) kernel {
		return kernelIf(describesSequence(e.Args) && e.Type == vector.ArrayOf(e.Args[0].Type), makeSequences)
	}}
	// Their number.
	definitions["sequence_size"] = definition{arity: variadic, bind: func(e *expr.Expr) kernel {
		return kernelIf(describesSequence(e.Args) && e.Type.Kind == vector.Int32, measureSequences)
	}}
	// The one at an index from 0, which is the first argument. It checks nothing.
	definitions["sequence_element"] = definition{arity: variadic, bind: func(e *expr.Expr) kernel {
		return kernelIf(describesSequence(e.Args[1:]) && e.Args[0].Type.Kind == vector.Int32 && e.Type == e.Args[1].Type, sequenceElements)
	}}
}

func describesSequence(args []*expr.Expr) bool {
	return (len(args) == 2 || len(args) == 3) &&
		!slices.ContainsFunc(args, func(arg *expr.Expr) bool { return !arg.Type.Kind.IsInteger() && arg.Type.Kind != vector.Date })
}

type integerSequence struct{ start, stop, step int64 }

func sequenceAt(args []*vector.Vector, row int) integerSequence {
	s := integerSequence{args[0].IntAt(row), args[1].IntAt(row), 1}
	if len(args) == 3 {
		s.step = args[2].IntAt(row)
	} else if s.start > s.stop {
		s.step = -1
	}
	return s
}

// size is 0 where Spark raises an error, as it does whenever the distance overflows.
func (s integerSequence) size() int {
	distance := s.stop - s.start
	if distance == 0 {
		return 1
	}
	if ascends := s.stop > s.start; s.step == 0 || ascends != (s.step > 0) || ascends != (distance > 0) {
		return 0
	}
	if steps := distance / s.step; steps >= 0 && steps < longestSparkArray {
		return int(steps) + 1
	}
	return 0
}

func measureSequences(c *call) *vector.Vector {
	out := c.result()
	for row := range c.validRows() {
		if out.Int32[row] = int32(sequenceAt(c.args, row).size()); out.Int32[row] == 0 {
			c.failAsNull(row)
		}
	}
	return out
}

func makeSequences(c *call) *vector.Vector {
	out := c.result()
	total := admitGrowth(c, func(row int) int { return sequenceAt(c.args, row).size() })
	elements, at := c.out.Child(0).Reset(c.Type.Element(), total), 0
	for row := range c.rows {
		if s := sequenceAt(c.args, row); out.IsValid(row) {
			size := s.size()
			if size == 0 {
				c.failAsNull(row)
			}
			for i := range size {
				s.store(elements, at+i, int64(i))
			}
			at += size
		}
		out.Offsets[row+1] = int32(at)
	}
	return out
}

func sequenceElements(c *call) *vector.Vector {
	out := c.result()
	for row, index := range c.args[0].Int32 {
		sequenceAt(c.args[1:], row).store(out, row, int64(index))
	}
	return out
}

func (s integerSequence) store(target *vector.Vector, at int, index int64) {
	if value := s.start + index*s.step; target.Type.Kind == vector.Int64 {
		target.Int64[at] = value
	} else {
		target.Int32[at] = int32(value)
	}
}
