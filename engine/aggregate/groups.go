package aggregate

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/hash"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	// emittedBytes keeps batches small when the groups' strings are large.
	emittedBytes = 1 << 20
	// These keep group numbers and strings' offsets within 32 bits.
	maximumColumnBytes = 3 << 29
	maximumGroups      = 1 << 29
)

// Groups is the state of an aggregation. A batch is added by Assign, then Accumulate for each function.
type Groups struct {
	account      *memory.Account
	types        []vector.Type
	keyCount     int
	functions    []*expr.Aggregate
	accumulators []accumulator
	table        table
	state        columns

	codes             codeCache
	found, numbers    memory.Buffer[int32]
	indexes, assigned memory.Buffer[int32]
	rows, filtered    rows

	out   []*vector.Storage
	batch vector.Batch
}

// NewGroups returns an empty state.
func NewGroups(account *memory.Account, aggregation expr.Aggregation) (*Groups, error) {
	g := &Groups{
		account: account, types: aggregation.Output(), keyCount: len(aggregation.Keys), functions: aggregation.Functions,
		rows: rows{account: account}, filtered: rows{account: account},
		state: columns{account: account, ungrouped: len(aggregation.Keys) == 0, scratch: rows{account: account}},
	}
	g.table = table{account: account, keys: vector.NewBuilder(account, g.types[:g.keyCount])}
	for _, function := range aggregation.Functions {
		made, err := newAccumulator(&g.state, function)
		if err != nil {
			return nil, err
		}
		g.accumulators = append(g.accumulators, made)
	}
	for range g.types {
		storage := vector.NewStorage(account)
		g.out, g.batch.Columns = append(g.out, storage), append(g.batch.Columns, storage.Vector())
	}
	g.state.grow(g.Len())
	return g, nil
}

// Len returns the number of groups. With no keys there is always one.
func (g *Groups) Len() int {
	if g.keyCount == 0 {
		return 1
	}
	return g.table.keys.Len()
}

// Size returns the bytes that Reset would free.
func (g *Groups) Size() int64 { return g.table.size() + g.codes.groups.Size() + g.state.size() }

// Full reports whether the keys or the states are near what a column can hold, whatever the memory.
func (g *Groups) Full() bool {
	return g.table.keys.Size() > maximumColumnBytes || g.state.largest() > maximumColumnBytes || g.Len() > maximumGroups
}

// Reset forgets every group.
func (g *Groups) Reset() {
	g.table.reset()
	g.codes.reset(g.account)
	g.state.free()
	g.state.grow(g.Len())
}

// Assign finds the group of each active row of a batch of the given length.
func (g *Groups) Assign(keys []*vector.Vector, active vector.Bitmap, length int) {
	groups, rows := g.assigned.Resize(g.account, length), g.indexes.Resize(g.account, length)
	if g.keyCount == 0 {
		clear(groups)
	} else if unknown, cached := g.codes.lookUp(g.account, keys, active, groups, rows, g.Len()); !cached {
		g.table.assign(keys, rows[:kernels.SelectIndexes(active, rows)], groups)
	} else if len(unknown) > 0 {
		g.codes.learn(unknown, g.ask(keys, unknown), groups)
	}
	g.state.grow(g.Len())
	g.rows.set(active, groups, g.Len())
}

// ask returns the groups of a few rows, without hashing the others.
func (g *Groups) ask(keys []*vector.Vector, rows []int32) []int32 {
	for i, key := range keys {
		g.out[i].Gather(key, rows)
	}
	found := g.found.Resize(g.account, len(rows))
	g.table.assign(g.batch.Columns[:g.keyCount], g.sequence(0, len(rows)), found)
	return found
}

func (g *Groups) sequence(first, n int) []int32 {
	numbers := g.numbers.Resize(g.account, n)
	for i := range numbers {
		numbers[i] = int32(first + i)
	}
	return numbers
}

// AssignApart is Assign that makes a new group of each row, for keys that seldom repeat. It and
// Assign do not mix between resets.
func (g *Groups) AssignApart(keys []*vector.Vector, active vector.Bitmap, length int) {
	groups, rows := g.assigned.Resize(g.account, length), g.indexes.Resize(g.account, length)
	rows = rows[:kernels.SelectIndexes(active, rows)]
	for i, row := range rows {
		groups[row] = int32(g.Len() + i)
	}
	g.table.keys.AppendRows(keys, rows)
	g.state.grow(g.Len())
	g.rows.set(active, groups, g.Len())
}

// Accumulate adds the assigned rows to one function: values, or states when merge is set. A filter
// that is not nil has the rows to add.
func (g *Groups) Accumulate(function int, merge bool, args []*vector.Vector, filter vector.Bitmap) error {
	r := g.filtered.restrict(&g.rows, filter)
	if merge {
		return g.accumulators[function].merge(r, args)
	}
	for _, arg := range args {
		r = g.filtered.restrict(r, arg.Valid)
	}
	return g.accumulators[function].update(r, args)
}

// Emit returns the keys and states of up to limit groups from first on. They are in the order that
// they came, except that a key whose hash is another's follows the rest of its batch.
func (g *Groups) Emit(first, limit int) *vector.Batch {
	n := min(limit, g.Len()-first)
	if g.keyCount > 0 {
		n = min(n, 1+int(emittedBytes*int64(g.Len())/g.Size()))
		for n > 1 && g.table.keyBytes(first, n) > emittedBytes {
			n /= 2
		}
		groups := g.sequence(first, n)
		for i, key := range g.table.keys.Batch().Columns {
			g.out[i].Gather(key, groups)
			g.out[i].Narrow()
		}
	}
	out := g.out[g.keyCount:]
	for i, accumulator := range g.accumulators {
		accumulator.emit(first, n, out)
		out = out[len(g.functions[i].State):]
	}
	g.batch.Len = n
	return &g.batch
}

// Hashes returns a hash of each key that Emit last returned. Each seed gives unrelated ones.
func (g *Groups) Hashes(seed uint64) []uint64 {
	hashes := g.table.hashes.Resize(g.account, g.batch.Len)
	hash.Partitions(g.batch.Columns[:g.keyCount], seed, hashes)
	return hashes
}
