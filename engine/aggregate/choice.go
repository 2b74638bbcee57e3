package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	accumulators["min_by"] = func(state *columns, function *expr.Aggregate) accumulator {
		return newChoiceByKey(state, function, func(order int) bool { return order <= 0 })
	}
	accumulators["max_by"] = func(state *columns, function *expr.Aggregate) accumulator {
		return newChoiceByKey(state, function, func(order int) bool { return order >= 0 })
	}
}

// Replaced rows are not worth dropping while they take less than this.
const idleBytes = 1 << 18

// choice keeps one row of any types for each group. A replaced row stays until such rows are about half of all.
type choice struct {
	state *columns
	types []vector.Type
	kept  *keptRows
	// places has each group's row in kept, plus one. During offer, a row of the batch is negative.
	places *column[int32]
	// compacted is the size of kept when it last held no replaced row.
	compacted int64
	lists     memory.Buffer[int32]
}

func newChoice(state *columns, types []vector.Type) *choice {
	return &choice{state: state, types: types, kept: newKeptRows(state, types...), places: newColumn[int32](state)}
}

// offer gives each row to its group if that has none, or if it beats the last column of the one that it has.
func (c *choice) offer(r *rows, args []*vector.Vector, beats func(row int, holder *vector.Vector, held int) bool) {
	if c.kept.Len() == 0 {
		c.compacted = 0
	}
	key, keptKey := args[len(args)-1], c.kept.Batch().Columns[len(args)-1]
	places, changed := c.places.Slice(), c.lists.Resize(c.state.account, len(r.groups))[:0]
	for row := range r.active.Rows() {
		group := r.groups[row]
		switch place := int(places[group]); {
		case place == 0 || place > 0 && beats(row, keptKey, place-1):
			changed = append(changed, group)
		case place > 0 || !beats(row, key, ^place):
			continue
		}
		places[group] = ^int32(row)
	}
	for i, group := range changed {
		changed[i], places[group] = ^places[group], int32(c.kept.Len()+i+1)
	}
	c.kept.AppendRows(args, changed)
	if c.kept.Len() > len(places) && c.kept.Size() > 2*c.compacted+idleBytes {
		c.compact()
	}
}

func (c *choice) compact() {
	var list memory.Buffer[int32]
	defer list.Free(c.state.account)
	places := c.places.Slice()
	live := list.Resize(c.state.account, len(places))[:0]
	for group, place := range places {
		if place != 0 {
			live = append(live, place-1)
			places[group] = int32(len(live))
		}
	}
	smaller := vector.NewBuilder(c.state.account, c.types)
	smaller.AppendRows(c.kept.Batch().Columns, live)
	c.kept.Builder.Free()
	c.kept.Builder, c.compacted = smaller, smaller.Size()
}

func (c *choice) emit(first, n int, out []*vector.Storage) {
	held := c.lists.Resize(c.state.account, n)
	for row, place := range c.places.Slice()[first:][:n] {
		held[row] = place - 1
	}
	for i, column := range c.kept.Batch().Columns {
		out[i].Take(column, held)
		out[i].Narrow()
	}
}

// choiceByKey chooses by the last column, and leaves out the rows where that is NULL.
type choiceByKey struct {
	*choice
	replaces func(order int) bool
}

func newChoiceByKey(state *columns, function *expr.Aggregate, replaces func(order int) bool) accumulator {
	if len(function.Args) != len(function.State) {
		return nil
	}
	return choiceByKey{newChoice(state, function.State), replaces}
}

func (c choiceByKey) update(r *rows, args []*vector.Vector) error {
	key := args[len(args)-1]
	c.offer(r, args, func(row int, holder *vector.Vector, held int) bool {
		return c.replaces(vector.Compare(key, row, holder, held))
	})
	return nil
}

func (c choiceByKey) merge(r *rows, states []*vector.Vector) error {
	return c.update(c.state.scratch.restrict(r, states[len(states)-1].Valid), states)
}
