package join

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// mergeJoin cuts both sorted inputs at the last key of each build batch, and joins the rows between
// two cuts by hash. Such a table is small, unless one key has many rows, and then it spills as any does.
type mergeJoin struct {
	spec         *Spec
	probe, build keyRange
	ranges       *hashJoin
	joining      bool
}

// NewMergeJoin joins inputs that ascend by their keys, NULLs first. Types that emit no build row
// alone keep the probe's order.
func NewMergeJoin(task *operator.Task, probe, build operator.Operator, spec *Spec, metrics operator.Metrics) (operator.Operator, error) {
	ranges, err := newHashJoin(task, spec, Options{KeepOrder: !spec.Type.EmitsBuildRows()}, metrics)
	ranges.tuning.NewestFirst = false
	return &mergeJoin{
		spec: spec, ranges: ranges,
		probe: keyRange{account: task.Memory, input: probe, keys: spec.Probe.Keys},
		build: keyRange{account: task.Memory, input: build, keys: spec.Build.Keys},
	}, err
}

func (m *mergeJoin) Next() (*vector.Batch, error) {
	for {
		if m.joining {
			if batch, err := m.ranges.Next(); batch != nil || err != nil {
				return batch, err
			}
		}
		var err error
		if m.joining, err = m.nextRange(); !m.joining {
			return nil, err
		}
	}
}

// nextRange starts on the next range of keys, and reports whether any output can still come.
func (m *mergeJoin) nextRange() (bool, error) {
	// A range with no build rows may have left its probe rows unread.
	for m.joining {
		if batch, err := m.probe.Next(); err != nil {
			return false, err
		} else if batch == nil {
			break
		}
	}
	probing, err := m.probe.load()
	if err != nil || !probing && !m.spec.Type.KeepsLoneBuild() {
		return false, err
	}
	building, err := m.build.load()
	if err != nil || !building && (!probing || !m.spec.Type.KeepsLoneProbe()) {
		return false, err
	}
	var last []vector.Value
	if building {
		last = m.build.lastKey()
	}
	m.probe.last, m.build.last = last, last
	m.ranges.start(&m.probe, &m.build)
	return true, nil
}

// keyRange gives a sorted input's rows up to a key, and can then be given a later one.
type keyRange struct {
	account *memory.Account
	input   operator.Operator
	keys    []int
	// last is nil when there is no limit.
	last []vector.Value

	batch *vector.Batch
	// rows has those of the batch that are yet to be given.
	rows  []int32
	ended bool

	indexes   memory.Buffer[int32]
	selection memory.Buffer[uint64]
	part      vector.Batch
}

// load reports whether any rows are left, in or beyond the range.
func (r *keyRange) load() (left bool, err error) {
	if len(r.rows) == 0 && !r.ended {
		if r.batch, err = r.input.Next(); r.batch == nil {
			r.ended = true
			return false, err
		}
		selection := r.selected()
		r.rows = r.indexes.Resize(r.account, r.batch.Len)
		r.rows = r.rows[:kernels.SelectIndexes(selection, r.rows)]
	}
	return len(r.rows) > 0, nil
}

func (r *keyRange) selected() vector.Bitmap {
	selection := vector.Bitmap(r.selection.Resize(r.account, vector.Words(r.batch.Len)))
	selection.Fill(r.batch.Len)
	selection.And(r.batch.Selection)
	return selection
}

func (r *keyRange) lastKey() (key []vector.Value) {
	for _, column := range r.keys {
		key = append(key, r.batch.Columns[column].Value(int(r.rows[len(r.rows)-1])))
	}
	return key
}

func (r *keyRange) Next() (*vector.Batch, error) {
	if left, err := r.load(); !left {
		return nil, err
	}
	n := sort.Search(len(r.rows), func(i int) bool { return r.isBeyond(int(r.rows[i])) })
	if n == 0 {
		return nil, nil
	}
	first, end := int(r.rows[0]), int(r.rows[n-1])+1
	if r.rows = r.rows[n:]; n == r.batch.Len {
		return r.batch, nil
	}
	selection := r.selected()
	selection.Truncate(end)
	clear(selection[:first>>6])
	selection[first>>6] &= ^uint64(0) << (first & 63)
	r.part = vector.Batch{Len: r.batch.Len, Columns: r.batch.Columns, Selection: selection}
	return &r.part, nil
}

func (r *keyRange) isBeyond(row int) bool {
	for i, last := range r.last {
		if order := compareKeys(r.batch.Columns[r.keys[i]].Value(row), last); order != 0 {
			return order > 0
		}
	}
	return false
}

func compareKeys(a, b vector.Value) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null:
		return -1
	case b.Null:
		return 1
	}
	// The fields that a type does not use are zero.
	return cmp.Or(cmp.Compare(a.Int, b.Int), vector.CompareFloats(a.Float, b.Float), a.Decimal.Compare(b.Decimal), strings.Compare(a.Text, b.Text),
		slices.CompareFunc(a.Items(), b.Items(), compareKeys))
}
