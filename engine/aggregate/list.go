package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	accumulators["list"] = func(state *columns, function *expr.Aggregate) accumulator {
		if !collects(function, wholeElement) {
			return nil
		}
		return list{newArrays(state, function.State[0]), newKeptRows(state, groupType, function.State[0].Element())}
	}
}

var groupType = vector.Type{Kind: vector.Int32}

// withGroups returns the columns of entries: the group of each value, and the value.
func withGroups(groups []int32, values *vector.Vector) []*vector.Vector {
	return []*vector.Vector{{Type: groupType, Len: len(groups), Int32: groups}, values}
}

type list struct {
	*arrays
	entries *keptRows
}

func (l list) update(r *rows, args []*vector.Vector) error {
	l.entries.AppendRows(withGroups(r.groups, args[0]), l.activeRows(r))
	return nil
}

func (l list) merge(r *rows, states []*vector.Vector) error {
	elements, groups := l.elementsOf(r, states[0])
	l.entries.AppendRows(withGroups(groups, states[0].Elements()), elements)
	return nil
}

func (l list) emit(first, n int, out []*vector.Storage) {
	columns := l.entries.Batch().Columns
	out[0].Child(0).Gather(columns[1], l.start(first, n, columns[0].Int32, out[0]))
}
