package aggregate

import (
	"math"
	"math/bits"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

func init() {
	accumulators["sum"] = func(state *columns, function *expr.Aggregate) accumulator {
		switch {
		case hasState(function, vector.Int64):
			return &integerSum{function, state, newColumn[int64](state), newColumn[int64](state)}
		case hasState(function, vector.Float64):
			return newDoubleSum(state, false)
		case hasState(function, vector.Decimal, vector.Bool):
			return newDecimalSum(state, function)
		}
		return nil
	}
	accumulators["avg"] = func(state *columns, function *expr.Aggregate) accumulator {
		switch {
		case hasState(function, vector.Float64, vector.Int64):
			return newDoubleSum(state, true)
		case hasState(function, vector.Decimal, vector.Int64):
			return newDecimalSum(state, function)
		}
		return nil
	}
}

// partialSumBound bounds the sum of any of the values. It returns false when that may not fit 63 bits.
func partialSumBound(values []int64) (int64, bool) {
	magnitude := bits.Len64(kernels.MagnitudeInt64(values)) + bits.Len(uint(len(values)))
	return 1 << min(magnitude, 62), magnitude <= 62
}

type integerSum struct {
	function     *expr.Aggregate
	state        *columns
	sums, counts *column[int64]
}

func (s *integerSum) update(r *rows, args []*vector.Vector) error {
	values, sums := args[0].Int64, s.sums.Slice()
	r.count(s.counts.Slice())
	if s.function.Mode == expr.Legacy || len(r.byGroup) > 0 && cannotOverflow(values, sums) {
		r.sum(values, sums)
		return nil
	}
	for _, row := range r.list() {
		x, y := sums[r.groups[row]], values[row]
		if sum := x + y; (x^sum)&(y^sum) < 0 {
			operands := []vector.Value{{Type: args[0].Type, Int: x}, {Type: args[0].Type, Int: y}}
			return &expr.RowError{ID: s.function.ID, Function: s.function.Function, Operands: operands}
		}
		sums[r.groups[row]] = x + y
	}
	return nil
}

func cannotOverflow(values, sums []int64) bool {
	bound, narrow := partialSumBound(values)
	return narrow && kernels.MagnitudeInt64(sums) < uint64(math.MaxInt64-bound)
}

func (s *integerSum) merge(r *rows, states []*vector.Vector) error {
	return s.update(s.state.scratch.restrict(r, states[0].Valid), states)
}

func (s *integerSum) emit(first, n int, out []*vector.Storage) {
	copy(out[0].Reset(s.function.State[0], n).Int64, s.sums.Slice()[first:])
	nullWhereZero(s.counts.Slice()[first:][:n], out[0])
}

// doubleSum adds in row order, as Spark does, since the order shows in the last digits.
type doubleSum struct {
	counter
	state   *columns
	sums    *column[float64]
	average bool
}

func newDoubleSum(state *columns, average bool) accumulator {
	return &doubleSum{counter{newColumn[int64](state)}, state, newColumn[float64](state), average}
}

func (s *doubleSum) add(r *rows, values []float64) {
	sums := s.sums.Slice()
	for _, row := range r.list() {
		sums[r.groups[row]] += values[row]
	}
}

func (s *doubleSum) update(r *rows, args []*vector.Vector) error {
	s.add(r, args[0].Float64)
	return s.counter.update(r, args)
}

func (s *doubleSum) merge(r *rows, states []*vector.Vector) error {
	r = s.state.scratch.restrict(r, states[0].Valid)
	if !s.average {
		return s.update(r, states)
	}
	s.add(r, states[0].Float64)
	return s.counter.merge(r, states[1:])
}

func (s *doubleSum) emit(first, n int, out []*vector.Storage) {
	copy(out[0].Reset(vector.Type{Kind: vector.Float64}, n).Float64, s.sums.Slice()[first:])
	if s.average {
		s.counter.emit(first, n, out[1:])
	} else {
		nullWhereZero(s.counts.Slice()[first:][:n], out[0])
	}
}
