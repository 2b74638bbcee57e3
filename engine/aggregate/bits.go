package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	for _, name := range []string{"bit_and", "bit_or", "bit_xor"} {
		accumulators[name] = func(state *columns, function *expr.Aggregate) accumulator {
			if len(function.State) != 1 || !function.State[0].Kind.IsInteger() {
				return nil
			}
			return bitwise{function, state, newColumn[int64](state), newColumn[int64](state)}
		}
	}
}

type bitwise struct {
	function     *expr.Aggregate
	state        *columns
	bits, counts *column[int64]
}

func (b bitwise) update(r *rows, args []*vector.Vector) error {
	bits, counts := b.bits.Slice(), b.counts.Slice()
	and, or := b.function.Function == "bit_and", b.function.Function == "bit_or"
	for row := range r.active.Rows() {
		group, value := r.groups[row], args[0].IntAt(row)
		switch {
		case or || counts[group] == 0:
			bits[group] |= value
		case and:
			bits[group] &= value
		default:
			bits[group] ^= value
		}
		counts[group]++
	}
	return nil
}

func (b bitwise) merge(r *rows, states []*vector.Vector) error {
	return b.update(b.state.scratch.restrict(r, states[0].Valid), states)
}

func (b bitwise) emit(first, n int, out []*vector.Storage) {
	emitIntegers(b.bits.Slice()[first:][:n], out[0].Reset(b.function.State[0], n))
	nullWhereZero(b.counts.Slice()[first:][:n], out[0])
}
