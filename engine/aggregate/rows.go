package aggregate

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// With this many groups or fewer, a masked SIMD pass for each beats one scattering pass.
const fewGroups = 8

// rows says which rows of a batch count, and in which group.
type rows struct {
	active vector.Bitmap
	// groups has the group of each active row.
	groups []int32
	// byGroup has each group's active rows. It is empty unless the groups are few.
	byGroup []vector.Bitmap

	account *memory.Account
	words   memory.Buffer[uint64]
	// listed has the active rows, once they have been asked for.
	listed  []int32
	indexes memory.Buffer[int32]
}

// allocate makes active, and a bitmap for each group if they are few. Their content is unspecified.
func (r *rows) allocate(length, groups int) {
	if groups > fewGroups {
		groups = 0
	}
	size := vector.Words(length)
	words := r.words.Resize(r.account, (1+groups)*size)
	r.active, r.byGroup, r.listed = words[:size], r.byGroup[:0], nil
	for group := range groups {
		r.byGroup = append(r.byGroup, words[(1+group)*size:][:size])
	}
}

func (r *rows) set(active vector.Bitmap, groups []int32, groupCount int) {
	r.groups = groups
	r.allocate(len(groups), groupCount)
	copy(r.active, active)
	for group, members := range r.byGroup {
		kernels.CompareInt32Scalar(kernels.Eq, groups, int32(group), members)
		members.And(active)
	}
}

// restrict returns the rows of from that keep has, using r as space. A nil keep stands for all rows.
func (r *rows) restrict(from *rows, keep vector.Bitmap) *rows {
	if keep == nil {
		return from
	}
	if from != r {
		r.groups = from.groups
		r.allocate(len(from.groups), len(from.byGroup))
		copy(r.words.Slice(), from.words.Slice())
	}
	r.active.And(keep)
	r.listed = nil
	for _, members := range r.byGroup {
		members.And(keep)
	}
	return r
}

// list returns the active rows. A loop over them is faster than one over bits.
func (r *rows) list() []int32 {
	if r.listed == nil {
		all := r.indexes.Resize(r.account, len(r.groups))
		r.listed = all[:kernels.SelectIndexes(r.active, all)]
	}
	return r.listed
}

// count adds each group's number of rows to counts.
func (r *rows) count(counts []int64) {
	for group, members := range r.byGroup {
		counts[group] += int64(members.Count())
	}
	if len(r.byGroup) == 0 {
		groups := r.groups
		for _, row := range r.list() {
			counts[groups[row]]++
		}
	}
}

// sum adds each group's values to sums, wrapping on overflow.
func (r *rows) sum(values, sums []int64) {
	for group, members := range r.byGroup {
		sums[group] += kernels.SumInt64(values, members)
	}
	if len(r.byGroup) == 0 {
		groups := r.groups
		for _, row := range r.list() {
			sums[groups[row]] += values[row]
		}
	}
}
