package aggregate

import (
	"math"
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	// javaNaN is the bits of Double.NaN. Any number of up to 51 bits may be added to them.
	javaNaN = 0x7ff8 << 48
	// entriesAtOnce bounds the table's working memory when a state to merge is large.
	entriesAtOnce = 1 << 14
)

func init() {
	accumulators["set"] = func(state *columns, function *expr.Aggregate) accumulator {
		if !collects(function, wholeElement) {
			return nil
		}
		return newDistinct(state, function.State[0], function.State[0].Element(), false)
	}
	accumulators["frequencies"] = func(state *columns, function *expr.Aggregate) accumulator {
		if !collects(function, countedValue) || countedValue(function.State[0].Element()).Kind == 0 {
			return nil
		}
		return newDistinct(state, function.State[0], countedValue(function.State[0].Element()), true)
	}
}

func countedValue(element vector.Type) (value vector.Type) {
	if fields := element.Members(); element.Kind == vector.Struct && len(fields) == 2 && fields[1].Kind == vector.Int64 {
		value = fields[0]
	}
	return value
}

// distinct keeps each pair of a group and a value once, in one table for all groups.
type distinct struct {
	*arrays
	entries table
	counted bool
	// extra has for each entry its count or, in a set of doubles, the bits of the first value with its key.
	extra memory.Buffer[int64]
	nans  uint64

	values, doubles *vector.Storage
	lists           memory.Buffer[int32]
}

func newDistinct(state *columns, t, value vector.Type, counted bool) accumulator {
	account := state.account
	d := &distinct{
		arrays: newArrays(state, t), counted: counted, values: vector.NewStorage(account), doubles: vector.NewStorage(account),
		entries: table{account: account, keys: vector.NewBuilder(account, []vector.Type{groupType, value})},
	}
	state.all = append(state.all, &keptRows{d.entries.keys}, &d.entries.slots, &d.extra)
	return d
}

func (d *distinct) update(r *rows, args []*vector.Vector) error {
	d.add(d.activeRows(r), r.groups, args[0], nil)
	return nil
}

func (d *distinct) merge(r *rows, states []*vector.Vector) error {
	elements, groups := d.elementsOf(r, states[0])
	if entries := states[0].Elements(); d.counted {
		d.add(elements, groups, entries.Children[0], entries.Children[1].Int64)
	} else {
		d.add(elements, groups, entries, nil)
	}
	return nil
}

// add takes some rows of the values. Nil counts stand for ones.
func (d *distinct) add(rows, groups []int32, all *vector.Vector, counts []int64) {
	account := d.state.account
	for rows := range slices.Chunk(rows, entriesAtOnce) {
		n, known, values := len(rows), d.entries.keys.Len(), d.values.Gather(all, rows)
		lists := d.lists.Resize(account, 3*n)
		owners, places, found := lists[:n], lists[n:2*n], lists[2*n:]
		for i, row := range rows {
			owners[i], places[i] = groups[row], int32(i)
		}
		d.entries.assign(withGroups(owners, d.keys(values)), places, found)
		if !d.counted && values.Float64 == nil {
			continue
		}
		extra := d.extra.Grow(account, d.entries.keys.Len())
		for i, entry := range slices.Backward(found) {
			switch {
			case counts != nil:
				extra[entry] += counts[rows[i]]
			case d.counted:
				extra[entry]++
			case int(entry) >= known:
				extra[entry] = int64(math.Float64bits(values.Float64[i]))
			}
		}
	}
}

// keys makes the bits of doubles equal where Spark takes them for one value. Its counts have one NaN
// and two zeros. Its sets have one zero, and every NaN that came.
func (d *distinct) keys(values *vector.Vector) *vector.Vector {
	if values.Float64 == nil {
		return values
	}
	keys := d.doubles.Reset(values.Type, values.Len)
	for i, x := range values.Float64 {
		switch {
		case math.IsNaN(x) && d.counted:
			x = math.Float64frombits(javaNaN)
		case math.IsNaN(x):
			d.nans++
			x = math.Float64frombits(javaNaN + d.nans)
		case x == 0 && !d.counted:
			x = 0
		}
		keys.Float64[i] = x
	}
	return keys
}

func (d *distinct) emit(first, n int, out []*vector.Storage) {
	columns := d.entries.keys.Batch().Columns
	entries, elements := d.start(first, n, columns[0].Int32, out[0]), out[0].Child(0)
	var extra []int64
	if d.counted {
		elements.Reset(d.t.Element(), len(entries))
		elements.Child(0).Gather(columns[1], entries)
		extra = elements.Child(1).Reset(vector.Type{Kind: vector.Int64}, len(entries)).Int64
	} else {
		extra = memory.Cast[int64](elements.Gather(columns[1], entries).Float64)
	}
	if len(extra) > 0 {
		kernels.Gather64(d.extra.Slice(), entries, extra)
	}
}
