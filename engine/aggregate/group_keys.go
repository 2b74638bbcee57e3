package aggregate

import (
	"slices"

	"bellows.dev/bellows/engine/hash"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// Flat strings are interned when they seem to have fewer values than this, so that their table stays in the cache.
const fewStrings = 1 << 17

// groupKeys numbers the groups, and keeps their keys.
type groupKeys struct {
	account *memory.Account
	types   []vector.Type
	table   table
	codes   codeCache
	// interners has one for each key that the table holds as numbers. It is chosen by the first batch after a reset.
	interners, spare []*interner
	// apart has the keys of a batch in which each of apartRows is a group.
	apart     []*vector.Vector
	apartRows []int32

	stored               []*vector.Vector
	asked                []*vector.Storage
	rows, found, numbers memory.Buffer[int32]
}

func newGroupKeys(account *memory.Account, types []vector.Type) *groupKeys {
	k := &groupKeys{account: account, types: types, table: table{account: account, keys: vector.NewBuilder(account, types)}}
	k.interners, k.spare = make([]*interner, len(types)), make([]*interner, len(types))
	for range types {
		k.asked = append(k.asked, vector.NewStorage(account))
	}
	return k
}

func (k *groupKeys) len() int { return k.table.keys.Len() + len(k.apartRows) }

func (k *groupKeys) assign(keys []*vector.Vector, active vector.Bitmap, groups []int32) {
	rows := k.rows.Resize(k.account, len(groups))
	if k.len() == 0 {
		k.chooseInterners(keys, rows[:kernels.SelectIndexes(active, rows)])
	}
	k.stored = append(k.stored[:0], keys...)
	for i, n := range k.interners {
		if n != nil {
			k.stored[i] = n.number(keys[i], active)
		}
	}
	if unknown, cached := k.codes.lookUp(k.account, k.stored, active, groups, rows, k.len()); !cached {
		k.table.assign(k.stored, rows[:kernels.SelectIndexes(active, rows)], groups)
	} else if len(unknown) > 0 {
		k.codes.learn(unknown, k.ask(unknown), groups)
	}
}

// ask returns the groups of a few rows, without hashing the others.
func (k *groupKeys) ask(rows []int32) []int32 {
	for i, key := range k.stored {
		k.stored[i] = k.asked[i].Gather(key, rows)
	}
	found := k.found.Resize(k.account, len(rows))
	k.table.assign(k.stored, k.sequence(0, len(rows)), found)
	return found
}

func (k *groupKeys) sequence(first, n int) []int32 {
	return count(k.numbers.Resize(k.account, n), first)
}

func (k *groupKeys) chooseInterners(keys []*vector.Vector, rows []int32) {
	// The code cache serves small dictionaries by itself, and a lone key has its table already.
	codes := 1
	for _, key := range keys {
		size := freeCodes
		if key.Dictionary != nil {
			size = key.Dictionary.Len
		}
		codes = min(codes*(size+1), freeCodes+1)
	}
	types := slices.Clone(k.types)
	for i, key := range keys {
		k.interners[i] = nil
		if len(keys) == 1 || codes <= freeCodes || key.Type.Kind != vector.String || key.Dictionary == nil && !k.repeats(key, rows) {
			continue
		}
		if k.spare[i] == nil {
			k.spare[i] = newInterner(k.account, k.types[i])
		}
		k.interners[i], types[i] = k.spare[i], numberType
	}
	k.table.keys.Free()
	k.table.keys = vector.NewBuilder(k.account, types)
}

// repeats judges by the birthday problem: n rows of d values have about n²/2d repeats.
func (k *groupKeys) repeats(key *vector.Vector, rows []int32) bool {
	hashes := k.table.hashes.Resize(k.account, key.Len)
	hash.Bits([]*vector.Vector{key}, hashes)
	for i, row := range rows {
		hashes[i] = hashes[row]
	}
	slices.Sort(hashes[:len(rows)])
	repeats := len(rows) - len(slices.Compact(hashes[:len(rows)]))
	return 2*fewStrings*repeats > len(rows)*len(rows)
}

func (k *groupKeys) assignApart(keys []*vector.Vector, active vector.Bitmap, groups []int32) {
	rows := k.rows.Resize(k.account, len(groups))
	k.apart, k.apartRows = keys, rows[:kernels.SelectIndexes(active, rows)]
	for i, row := range k.apartRows {
		groups[row] = int32(i)
	}
}

// emit writes the keys of n groups from first on.
func (k *groupKeys) emit(first, n int, out []*vector.Storage) {
	columns, rows := k.table.keys.Batch().Columns, k.sequence(first, n)
	if k.apart != nil {
		columns, rows = k.apart, k.apartRows[first:][:n]
	}
	for i, key := range columns {
		if strings := k.interners[i]; strings != nil && k.apart == nil {
			strings.strings(key.Int32[first:][:n], out[i])
		} else {
			out[i].Gather(key, rows)
			out[i].Narrow()
		}
	}
}

// bytes returns the size of the strings in the keys of n groups from first on, unless they are those of one batch.
func (k *groupKeys) bytes(first, n int) (size int) {
	for i, key := range k.table.keys.Batch().Columns {
		switch {
		case k.apart != nil:
		case k.interners[i] != nil:
			size += k.interners[i].bytes(key.Int32[first:][:n])
		default:
			size += key.VariableBytes(first, first+n)
		}
	}
	return size
}

func (k *groupKeys) size() int64 {
	size := k.table.size() + k.codes.groups.Size()
	for _, n := range k.interners {
		if n != nil {
			size += n.size()
		}
	}
	return size
}

// largest bounds the size of any column.
func (k *groupKeys) largest() int64 {
	size := k.table.keys.Size()
	for _, n := range k.interners {
		if n != nil {
			size = max(size, n.table.keys.Size())
		}
	}
	return size
}

func (k *groupKeys) reset() {
	k.table.reset()
	k.codes.reset(k.account)
	k.apart, k.apartRows = nil, nil
	for _, n := range k.interners {
		if n != nil {
			n.reset()
		}
	}
}
