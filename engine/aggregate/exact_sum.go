package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	accumulators["exact_sum"] = func(state *columns, function *expr.Aggregate) accumulator {
		kind := function.State[0].Kind
		if !kind.IsInteger() || !hasState(function, kind) && !hasState(function, kind, vector.Bool) && !hasState(function, kind, vector.Int64) {
			return nil
		}
		return exactSum{function, newColumn[int64](state), newColumn[int64](state), newColumn[bool](state)}
	}
}

// exactSum never wraps around. It serves intervals and try_sum.
type exactSum struct {
	function     *expr.Aggregate
	sums, counts *column[int64]
	overflowed   *column[bool]
}

func (s exactSum) update(r *rows, args []*vector.Vector) error {
	r.count(s.counts.Slice())
	return s.add(r, args[0])
}

func (s exactSum) merge(r *rows, states []*vector.Vector) error {
	counts, overflowed := s.counts.Slice(), s.overflowed.Slice()
	for row := range r.active.Rows() {
		group, valid := r.groups[row], states[0].IsValid(row)
		switch {
		case len(states) == 1 && !valid:
			continue
		case len(states) == 1:
			counts[group]++
		case states[1].Type.Kind == vector.Bool:
			counts[group] += 1 - states[1].IntAt(row)
		default:
			counts[group] += states[1].Int64[row]
		}
		overflowed[group] = overflowed[group] || !valid
	}
	return s.add(r, states[0])
}

func (s exactSum) add(r *rows, values *vector.Vector) error {
	sums, overflowed := s.sums.Slice(), s.overflowed.Slice()
	for row := range r.active.Rows() {
		if !values.IsValid(row) {
			continue
		}
		group := r.groups[row]
		switch sum, fits := AddExactly(sums[group], values, row); {
		case fits:
			sums[group] = sum
		case s.function.Mode == expr.Try:
			overflowed[group] = true
		default:
			operands := []vector.Value{{Type: values.Type, Int: sums[group]}, values.Value(row)}
			return &expr.RowError{ID: s.function.ID, Function: s.function.Function, Operands: operands}
		}
	}
	return nil
}

// AddExactly adds a row of 32-bit or 64-bit integers to a sum, and reports whether the result fits their type.
func AddExactly(x int64, values *vector.Vector, row int) (sum int64, fits bool) {
	y := values.IntAt(row)
	sum = x + y
	return sum, (x^sum)&(y^sum) >= 0 && (values.Type.Kind == vector.Int64 || sum == int64(int32(sum)))
}

func (s exactSum) emit(first, n int, out []*vector.Storage) {
	types, counts := s.function.State, s.counts.Slice()[first:][:n]
	emitIntegers(s.sums.Slice()[first:][:n], out[0].Reset(types[0], n))
	for row, overflowed := range s.overflowed.Slice()[first:][:n] {
		if overflowed {
			out[0].Validity().Unset(row)
		}
	}
	switch {
	case len(types) == 1:
		nullWhereZero(counts, out[0])
	case types[1].Kind == vector.Bool:
		setWhereEmpty(counts, out[1])
	default:
		copy(out[1].Reset(types[1], n).Int64, counts)
	}
}

func setWhereEmpty(counts []int64, out *vector.Storage) {
	empty := out.Reset(vector.Type{Kind: vector.Bool}, len(counts)).Bits
	for row, count := range counts {
		if count == 0 {
			empty.Set(row)
		}
	}
}
