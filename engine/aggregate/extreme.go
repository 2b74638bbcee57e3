package aggregate

import (
	"bytes"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	accumulators["min"] = newExtreme(-1)
	accumulators["max"] = newExtreme(1)
}

// extreme is min or max. A value replaces the best so far when comparing them gives direction.
type extreme struct {
	state     *columns
	t         vector.Type
	direction int
	seen      *column[bool]

	// One of these holds the best values.
	integers *column[int64]
	doubles  *column[float64]
	decimals *column[decimal.Int128]
	strings  *column[span]
	text     memory.Buffer[byte]
}

// span is a string's place in text, which a shorter string can take over.
type span struct{ start, length, capacity int }

func newExtreme(direction int) func(*columns, *expr.Aggregate) accumulator {
	return func(state *columns, function *expr.Aggregate) accumulator {
		if len(function.State) > 1 || function.State[0].IsNested() {
			return newChoiceByKey(state, function, func(order int) bool { return order == direction })
		}
		e := &extreme{state: state, t: function.State[0], direction: direction, seen: newColumn[bool](state)}
		switch e.t.Kind {
		case vector.Float64:
			e.doubles = newColumn[float64](state)
		case vector.Decimal:
			e.decimals = newColumn[decimal.Int128](state)
		case vector.String:
			e.strings = newColumn[span](state)
			state.all = append(state.all, &e.text)
		default:
			e.integers = newColumn[int64](state)
		}
		return e
	}
}

func (e *extreme) update(r *rows, args []*vector.Vector) error {
	switch v := args[0]; e.t.Kind {
	case vector.Float64:
		e.updateDoubles(r, v.Float64)
	case vector.Decimal:
		e.updateDecimals(r, v)
	case vector.String:
		e.updateStrings(r, v)
	default:
		e.updateIntegers(r, v)
	}
	return nil
}

func (e *extreme) merge(r *rows, states []*vector.Vector) error {
	return e.update(e.state.scratch.restrict(r, states[0].Valid), states)
}

func (e *extreme) updateIntegers(r *rows, v *vector.Vector) {
	best, seen, larger := e.integers.Slice(), e.seen.Slice(), e.direction > 0
	for row := range r.active.Rows() {
		if group, value := r.groups[row], v.IntAt(row); !seen[group] || value > best[group] == larger {
			best[group], seen[group] = value, true
		}
	}
}

func (e *extreme) updateDoubles(r *rows, values []float64) {
	best, seen := e.doubles.Slice(), e.seen.Slice()
	for row := range r.active.Rows() {
		if group := r.groups[row]; !seen[group] || vector.CompareFloats(values[row], best[group]) == e.direction {
			best[group], seen[group] = values[row], true
		}
	}
}

func (e *extreme) updateDecimals(r *rows, v *vector.Vector) {
	best, seen := e.decimals.Slice(), e.seen.Slice()
	for row := range r.active.Rows() {
		if group, value := r.groups[row], v.DecimalAt(row); !seen[group] || value.Compare(best[group]) == e.direction {
			best[group], seen[group] = value, true
		}
	}
}

func (e *extreme) updateStrings(r *rows, v *vector.Vector) {
	spans, seen, text := e.strings.Slice(), e.seen.Slice(), e.text.Slice()
	for row := range r.active.Rows() {
		group, value := r.groups[row], v.StringAt(row)
		best := &spans[group]
		if seen[group] && bytes.Compare(value, text[best.start:][:best.length]) != e.direction {
			continue
		}
		if len(value) > best.capacity {
			best.start, best.capacity = len(text), max(len(value), 2*best.capacity)
			text = e.text.Grow(e.state.account, best.start+best.capacity)
		}
		best.length, seen[group] = copy(text[best.start:][:best.capacity], value), true
	}
}

func (e *extreme) emit(first, n int, out []*vector.Storage) {
	switch e.t.Kind {
	case vector.Float64:
		copy(out[0].Reset(e.t, n).Float64, e.doubles.Slice()[first:])
	case vector.Decimal:
		copy(out[0].ResetWide(e.t, n).Wide, e.decimals.Slice()[first:])
		out[0].Narrow()
	case vector.String:
		out[0].Reset(e.t, n)
		for row, best := range e.strings.Slice()[first:][:n] {
			out[0].SetString(row, e.text.Slice()[best.start:][:best.length])
		}
	default:
		emitIntegers(e.integers.Slice()[first:][:n], out[0].Reset(e.t, n))
	}
	for row, seen := range e.seen.Slice()[first:][:n] {
		if !seen {
			out[0].Validity().Unset(row)
		}
	}
}

func emitIntegers(values []int64, out *vector.Vector) {
	for row, value := range values {
		switch out.Type.Kind {
		case vector.Int64:
			out.Int64[row] = value
		case vector.Bool:
			out.Bits[row>>6] |= uint64(value) << (row & 63)
		default:
			out.Int32[row] = int32(value)
		}
	}
}
