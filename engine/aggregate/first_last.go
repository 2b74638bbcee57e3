package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	accumulators["first"] = newPicker(false)
	accumulators["last"] = newPicker(true)
}

// picker is first or last. It keeps its values in an extreme, which takes any value once it has forgotten the old one.
type picker struct {
	values *extreme
	last   bool
	// picked has, plus one, the row that last gave each group its value.
	picked *column[int32]
}

func newPicker(last bool) func(*columns, *expr.Aggregate) accumulator {
	return func(state *columns, function *expr.Aggregate) accumulator {
		if !hasState(function, function.State[0].Kind, vector.Bool) {
			return nil
		}
		if function.State[0].IsNested() {
			return nestedPicker{newChoice(state, function.State[:1]), last}
		}
		values := newExtreme(1)(state, &expr.Aggregate{State: function.State[:1]}).(*extreme)
		return &picker{values, last, newColumn[int32](state)}
	}
}

func (p *picker) update(r *rows, args []*vector.Vector) error {
	return p.pick(r, r.active, args)
}

func (p *picker) merge(r *rows, states []*vector.Vector) error {
	return p.pick(r, states[1].Bits, states)
}

func (p *picker) pick(r *rows, offered vector.Bitmap, args []*vector.Vector) error {
	winners := p.values.state.scratch.restrict(r, offered)
	picked, seen := p.picked.Slice(), p.values.seen.Slice()
	for row := range winners.active.Rows() {
		if group := r.groups[row]; p.last || picked[group] == 0 {
			picked[group], seen[group] = int32(row)+1, false
		} else {
			winners.active.Unset(row)
		}
	}
	for row := range winners.active.Rows() {
		if picked[r.groups[row]] != int32(row)+1 || !args[0].IsValid(row) {
			winners.active.Unset(row)
		}
	}
	return p.values.update(winners, args)
}

func (p *picker) emit(first, n int, out []*vector.Storage) {
	p.values.emit(first, n, out)
	setWhereNotZero(p.picked.Slice()[first:][:n], out[1])
}

// nestedPicker is first or last of arrays, maps or structs.
type nestedPicker struct {
	*choice
	last bool
}

func (p nestedPicker) update(r *rows, args []*vector.Vector) error {
	p.offer(r, args[:1], func(int, *vector.Vector, int) bool { return p.last })
	return nil
}

func (p nestedPicker) merge(r *rows, states []*vector.Vector) error {
	return p.update(p.state.scratch.restrict(r, states[1].Bits), states)
}

func (p nestedPicker) emit(first, n int, out []*vector.Storage) {
	p.choice.emit(first, n, out)
	setWhereNotZero(p.places.Slice()[first:][:n], out[1])
}

func setWhereNotZero(places []int32, out *vector.Storage) {
	isSet := out.Reset(vector.Type{Kind: vector.Bool}, len(places)).Bits
	for row, place := range places {
		if place != 0 {
			isSet.Set(row)
		}
	}
}
