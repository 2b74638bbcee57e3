package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// arrays is what the states that are arrays share. Their entries are kept in the order that they
// came, each with its group, and are only put together by group to be emitted.
type arrays struct {
	state *columns
	t     vector.Type
	// order has the entries by group, and ends where each group's end in it.
	order        memory.Buffer[int32]
	ends         *column[int32]
	rows, owners memory.Buffer[int32]
}

func newArrays(state *columns, t vector.Type) *arrays {
	a := &arrays{state: state, t: t, ends: newColumn[int32](state)}
	state.all = append(state.all, &a.order)
	return a
}

// collects reports whether a function's state is one array, and its argument is what value finds in an element.
func collects(function *expr.Aggregate, value func(element vector.Type) vector.Type) bool {
	if !hasState(function, vector.Array) || len(function.Args) != 1 {
		return false
	}
	if function.Merge {
		return function.Args[0].Type == function.State[0]
	}
	return function.Args[0].Type == value(function.State[0].Element())
}

func wholeElement(element vector.Type) vector.Type { return element }

func (a *arrays) activeRows(r *rows) []int32 {
	rows := a.rows.Resize(a.state.account, len(r.groups))
	return rows[:kernels.SelectIndexes(r.active, rows)]
}

// elementsOf lists the elements of the active rows' arrays, and gives the group of each by its place among all elements.
func (a *arrays) elementsOf(r *rows, states *vector.Vector) (elements, groups []int32) {
	total := states.Elements().Len
	elements, groups = a.rows.Resize(a.state.account, total)[:0], a.owners.Resize(a.state.account, total)
	for row := range a.state.scratch.restrict(r, states.Valid).active.Rows() {
		for at, end := states.Span(row); at < end; at++ {
			elements, groups[at] = append(elements, int32(at)), r.groups[row]
		}
	}
	return elements, groups
}

// start begins the arrays of n groups from first on, and returns the entries that are their elements.
func (a *arrays) start(first, n int, owners []int32, out *vector.Storage) []int32 {
	if first == 0 {
		a.arrange(owners)
	}
	ends, start, offsets := a.ends.Slice(), int32(0), out.Reset(a.t, n).Offsets
	if first > 0 {
		start = ends[first-1]
	}
	for row, end := range ends[first:][:n] {
		offsets[row+1] = end - start
	}
	return a.order.Slice()[start:ends[first+n-1]]
}

// arrange is a counting sort, which keeps the order within a group.
func (a *arrays) arrange(owners []int32) {
	next, order, total := a.ends.Slice(), a.order.Resize(a.state.account, len(owners)), int32(0)
	clear(next)
	for _, group := range owners {
		next[group]++
	}
	for group, count := range next {
		next[group], total = total, total+count
	}
	for entry, group := range owners {
		order[next[group]] = int32(entry)
		next[group]++
	}
}
