package aggregate

import (
	"bytes"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// comparer checks rows against the keys of their groups, a column at a time. Gathering first lets the cache
// misses overlap.
type comparer struct {
	given, kept  *vector.Storage
	lists        memory.Buffer[int32]
	bits         memory.Buffer[uint64]
	rows, groups []int32
}

// different returns those of the rows whose keys are not their group's.
func (c *comparer) different(account *memory.Account, keys, stored []*vector.Vector, rows, groupOf []int32) []int32 {
	n := len(rows)
	if n == 0 {
		return nil
	}
	if c.given == nil {
		c.given, c.kept = vector.NewStorage(account), vector.NewStorage(account)
	}
	lists, bits := c.lists.Resize(account, 3*n), vector.Bitmap(c.bits.Resize(account, 2*vector.Words(n)))
	c.rows, c.groups = rows, lists[:n]
	kernels.Gather32(groupOf, rows, c.groups)
	differs, unequal := bits[:len(bits)/2], bits[len(bits)/2:]
	clear(differs)
	for i, key := range keys {
		given, kept := c.compare(key, stored[i], unequal, lists[n:])
		// NULLs equal each other, whatever lies under them.
		for word := range differs {
			a, b := given.Word(word), kept.Word(word)
			differs[word] |= unequal[word]&a | (a ^ b)
		}
	}
	differs.Truncate(n)
	found := lists[:kernels.SelectIndexes(differs, lists[:n])]
	for i, at := range found {
		found[i] = rows[at]
	}
	return found
}

// compare marks the values that differ, and returns the validity of both sides.
func (c *comparer) compare(key, stored *vector.Vector, unequal vector.Bitmap, scratch []int32) (given, kept vector.Bitmap) {
	if key.Int32 != nil || key.Int64 != nil && stored.Int64 != nil {
		if len(c.rows) < key.Len {
			key = c.given.Gather(key, c.rows)
		}
		if stored = c.kept.Gather(stored, c.groups); key.Int32 != nil {
			kernels.CompareInt32(kernels.Ne, key.Int32, stored.Int32, unequal)
		} else {
			kernels.CompareInt64(kernels.Ne, key.Int64, stored.Int64, unequal)
		}
		return key.Valid, stored.Valid
	}
	clear(unequal)
	if key.Type.Kind == vector.String {
		c.compareStrings(key, stored, unequal, scratch)
		return c.given.GatherValidity(key, c.rows), c.kept.GatherValidity(stored, c.groups)
	}
	for i, row := range c.rows {
		if !sameValue(key, int(row), stored, int(c.groups[i])) {
			unequal.Set(i)
		}
	}
	return nil, nil
}

// compareStrings skips a row that has the code and the group of the last one that it found equal.
func (c *comparer) compareStrings(key, stored *vector.Vector, unequal vector.Bitmap, scratch []int32) {
	starts, ends := scratch[:len(c.rows)], scratch[len(c.rows):]
	kernels.Gather32(stored.Offsets, c.groups, starts)
	kernels.Gather32(stored.Offsets[1:], c.groups, ends)
	equalCode, equalGroup := int32(0), int32(-1)
	for i, row := range c.rows {
		if key.Dictionary != nil && key.Codes[row] == equalCode && c.groups[i] == equalGroup {
			continue
		}
		if !bytes.Equal(key.StringAt(int(row)), stored.Bytes[starts[i]:ends[i]]) {
			unequal.Set(i)
		} else if key.Dictionary != nil {
			equalCode, equalGroup = key.Codes[row], c.groups[i]
		}
	}
}
