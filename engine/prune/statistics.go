package prune

import (
	"cmp"
	"math"
	"strings"

	"bellows.dev/bellows/engine/vector"
)

// Statistics is what can be trusted about some values.
type Statistics struct {
	MayHaveNull, MayHaveValue, MayHaveNaN bool
	// When Bounded, every value but NaN lies from Min to Max. Neither need occur.
	Bounded  bool
	Min, Max vector.Value
	// MayHold, if not nil, is false only when no value equals the given one, as Spark compares them.
	MayHold func(vector.Value) bool
}

// Unknown rules nothing out.
func Unknown() Statistics { return Statistics{MayHaveNull: true, MayHaveValue: true, MayHaveNaN: true} }

func (s Statistics) orderingsWith(literal vector.Value) (possible orderings) {
	if !s.MayHaveValue {
		return 0
	}
	if !s.comparesWith(literal.Type) {
		return less | equal | greater
	}
	for order := Compare(s.Min, literal); order <= Compare(s.Max, literal); order++ {
		possible |= less << (order + 1)
	}
	if s.MayHaveNaN && literal.Type.Kind == vector.Float64 {
		possible |= less << (Compare(vector.Value{Type: literal.Type, Float: math.NaN()}, literal) + 1)
	}
	return possible
}

func (s Statistics) comparesWith(t vector.Type) bool {
	own := s.Min.Type
	return s.Bounded && t.Kind == own.Kind && t.Scale == own.Scale && t.Meaning == own.Meaning && t.Meaning != vector.Collated
}

func (s Statistics) mayStartWith(prefix vector.Value) bool {
	return s.MayHaveValue && (!s.comparesWith(prefix.Type) ||
		s.Max.Text >= prefix.Text && (s.Min.Text <= prefix.Text || strings.HasPrefix(s.Min.Text, prefix.Text)))
}

// Compare orders two values of one kind as Spark does. Neither is NULL or nested.
func Compare(a, b vector.Value) int {
	switch a.Type.Kind {
	case vector.Float64:
		// cmp puts NaN first, and Spark puts it last.
		return cmp.Compare(-b.Float, -a.Float)
	case vector.Decimal:
		return a.Decimal.Compare(b.Decimal)
	case vector.String:
		return cmp.Compare(a.Text, b.Text)
	default:
		return cmp.Compare(a.Int, b.Int)
	}
}
