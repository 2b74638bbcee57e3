package aggregate

import (
	"slices"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	// The cache may always have freeCodes codes, and up to maximumCodes when there are groups to match.
	freeCodes     = 1 << 16
	maximumCodes  = 1 << 24
	codesPerGroup = 8
	// Each row that comes pays for clearing this many codes, so that keys that keep moving cost little.
	codesPerRow = 4
	// After keys turn out too wide for the cache, they are not measured again for this many batches.
	restingBatches = 8

	unknownGroup = -1
	askedGroup   = -2
)

// codeCache finds groups without hashing when every key has a dictionary or is an integer in a small
// range. It packs a row's keys into one code, and remembers each code's group in an array.
type codeCache struct {
	// digits is nil while the cache is off.
	digits []digit
	// groups has one more element than there are codes, for the rows outside the ranges.
	groups         memory.Buffer[int32]
	spent, resting int

	codes   memory.Buffer[int32]
	unknown memory.Buffer[uint64]
}

// lookUp sets the group of each wanted row that the cache knows, and lists in rows those that the
// table must be asked about. It returns false when the cache does not serve these keys.
func (c *codeCache) lookUp(account *memory.Account, keys []*vector.Vector, wanted vector.Bitmap, groups, rows []int32, groupCount int) ([]int32, bool) {
	c.spent = max(0, c.spent-codesPerRow*len(groups))
	c.resting--
	if slices.EqualFunc(c.digits, keys, digit.serves) {
		unknown, outside := c.find(account, keys, wanted, groups, rows)
		if active := wanted.Count(); outside <= active/8 {
			return c.firstOfEach(unknown), true
		} else if outside > active-active/8 {
			// The keys have moved on, as sorted ones do, so the earlier ranges are not worth covering.
			c.digits = nil
		}
	}
	if c.resting > 0 {
		return nil, false
	}
	if !c.arrange(account, keys, wanted, min(max(freeCodes, codesPerGroup*groupCount), maximumCodes)) {
		c.resting = restingBatches
		c.reset(account)
		return nil, false
	}
	unknown, _ := c.find(account, keys, wanted, groups, rows)
	return c.firstOfEach(unknown), true
}

// arrange empties the cache and fits it to a batch: with room to grow if it can, else tightly.
func (c *codeCache) arrange(account *memory.Account, keys []*vector.Vector, wanted vector.Bitmap, limit int) bool {
	var tight, roomy []digit
	present := vector.Bitmap(c.unknown.Resize(account, len(wanted)))
	for i, key := range keys {
		copy(present, wanted)
		present.And(key.Valid)
		d, packs := digitOf(key, present)
		if !packs {
			return false
		}
		if tight = append(tight, d); c.digits != nil {
			d = d.widen(c.digits[i])
		}
		roomy = append(roomy, d)
	}
	for _, digits := range [][]digit{roomy, tight} {
		if count := countCodes(digits); c.spent+count <= limit {
			c.digits, c.spent = digits, c.spent+count
			fill(c.groups.Resize(account, count+1), unknownGroup)
			return true
		}
	}
	return false
}

// find returns the wanted rows whose group is unknown, and how many of them are outside the ranges.
func (c *codeCache) find(account *memory.Account, keys []*vector.Vector, wanted vector.Bitmap, groups, rows []int32) ([]int32, int) {
	codes, outside := c.codes.Resize(account, len(groups)), int32(len(c.groups.Slice())-1)
	clear(codes)
	for i, key := range keys {
		c.digits[i].pack(key, codes, outside)
	}
	kernels.Gather32(c.groups.Slice(), codes, groups)
	marks := vector.Bitmap(c.unknown.Resize(account, len(wanted)))
	kernels.CompareInt32Scalar(kernels.Eq, groups, unknownGroup, marks)
	marks.And(wanted)
	if rows = rows[:kernels.SelectIndexes(marks, rows)]; len(rows) == 0 {
		return rows, 0
	}
	kernels.CompareInt32Scalar(kernels.Eq, codes, outside, marks)
	marks.And(wanted)
	return rows, marks.Count()
}

// firstOfEach keeps one row of each code, and all that are outside the ranges.
func (c *codeCache) firstOfEach(rows []int32) []int32 {
	known, codes, kept := c.groups.Slice(), c.codes.Slice(), 0
	for _, row := range rows {
		rows[kept] = row
		kept += int(known[codes[row]] - askedGroup)
		known[codes[row]] = askedGroup
		known[len(known)-1] = unknownGroup
	}
	return rows[:kept]
}

// learn records the groups that the table gave to the rows of the last lookUp, and sets all others'.
func (c *codeCache) learn(rows, found, groups []int32) {
	known, codes := c.groups.Slice(), c.codes.Slice()
	for i, row := range rows {
		known[codes[row]] = found[i]
	}
	known[len(known)-1] = unknownGroup
	kernels.Gather32(known, codes, groups)
	for i, row := range rows {
		groups[row] = found[i]
	}
}

func (c *codeCache) reset(account *memory.Account) {
	c.digits = nil
	c.groups.Free(account)
}
