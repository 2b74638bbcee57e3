package aggregate

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	nullNumber = -1
	// A dictionary's string has this number until it has come, and askedNumber while it is being looked up.
	unknownNumber = -2
	askedNumber   = -3
	// The strings of a larger dictionary are looked up as flat ones are.
	mostKnownCodes = 1 << 22
)

var numberType = vector.Type{Kind: vector.Int32}

// interner numbers the strings of one of several keys. Groups are then found by integers alone, which
// take less room and fewer cache misses, and a dictionary's string is hashed only once.
type interner struct {
	account *memory.Account
	table   table
	// known has the number of each code of one dictionary.
	known      memory.Buffer[int32]
	dictionary uint64
	// all is the table's strings, or nil if it has grown since.
	all *vector.Dictionary

	numbers, asked *vector.Storage
	lists          memory.Buffer[int32]
	marks          memory.Buffer[uint64]
}

func newInterner(account *memory.Account, t vector.Type) *interner {
	return &interner{
		account: account, table: table{account: account, keys: vector.NewBuilder(account, []vector.Type{t})},
		numbers: vector.NewStorage(account), asked: vector.NewStorage(account),
	}
}

// number returns the numbers of a key's active rows, which are valid until the next call.
func (n *interner) number(key *vector.Vector, active vector.Bitmap) *vector.Vector {
	out, rows := n.numbers.Reset(numberType, key.Len), n.lists.Resize(n.account, 3*key.Len)
	marks := vector.Bitmap(n.marks.Resize(n.account, len(active)))
	if d := key.Dictionary; d != nil && d.Len <= mostKnownCodes {
		n.numberCodes(key, active, out.Int32, rows, marks)
	} else {
		copy(marks, active)
		marks.And(key.Valid)
		n.all = nil
		n.table.assign([]*vector.Vector{key}, rows[:kernels.SelectIndexes(marks, rows[:key.Len])], out.Int32)
	}
	if key.Valid != nil {
		copy(marks, active)
		marks.AndNot(key.Valid)
		for _, row := range rows[:kernels.SelectIndexes(marks, rows[:key.Len])] {
			out.Int32[row] = nullNumber
		}
	}
	return out
}

func (n *interner) numberCodes(key *vector.Vector, active vector.Bitmap, numbers, lists []int32, marks vector.Bitmap) {
	if n.dictionary != key.Dictionary.ID {
		n.dictionary = key.Dictionary.ID
		fill(n.known.Resize(n.account, key.Dictionary.Len), unknownNumber)
	}
	known := n.known.Slice()
	kernels.Gather32(known, key.Codes, numbers)
	kernels.CompareInt32Scalar(kernels.Eq, numbers, unknownNumber, marks)
	marks.And(active)
	marks.And(key.Valid)
	rows, codes := lists[:kernels.SelectIndexes(marks, lists[:key.Len])], lists[key.Len:key.Len]
	if len(rows) == 0 {
		return
	}
	for _, row := range rows {
		if code := key.Codes[row]; known[code] == unknownNumber {
			known[code], codes = askedNumber, append(codes, code)
		}
	}
	found := lists[2*key.Len:][:len(codes)]
	n.all = nil
	n.table.assign([]*vector.Vector{n.asked.Gather(&key.Dictionary.Vector, codes)}, count(rows[:len(codes)], 0), found)
	for i, code := range codes {
		known[code] = found[i]
	}
	kernels.Gather32(known, key.Codes, numbers)
}

// strings turns numbers back. The result is valid until more are numbered.
func (n *interner) strings(numbers []int32, out *vector.Storage) {
	stored := n.table.keys.Batch().Columns[0]
	if stored.Len == 0 {
		out.Free()
		out.Repeat(vector.Value{Type: stored.Type, Null: true}, len(numbers))
		return
	}
	if n.all == nil {
		n.all = vector.NewDictionary(stored)
	}
	codes := out.ResetCodes(n.all, len(numbers)).Codes
	for row, number := range numbers {
		codes[row] = max(number, 0)
	}
	if kernels.MaxUnsigned32(numbers) >= uint32(stored.Len) {
		kernels.CompareInt32Scalar(kernels.Ne, numbers, nullNumber, out.Validity())
	}
}

// bytes returns the size of some numbers' strings.
func (n *interner) bytes(numbers []int32) (size int) {
	offsets := n.table.keys.Batch().Columns[0].Offsets
	for _, number := range numbers {
		if number != nullNumber {
			size += int(offsets[number+1] - offsets[number])
		}
	}
	return size
}

func (n *interner) size() int64 { return n.table.size() + n.known.Size() }

func (n *interner) reset() {
	n.table.reset()
	n.known.Free(n.account)
	n.dictionary, n.all = 0, nil
}

func fill(values []int32, value int32) {
	values[0] = value
	for filled := 1; filled < len(values); filled *= 2 {
		copy(values[filled:], values[:filled])
	}
}

// count fills numbers with those from first on.
func count(numbers []int32, first int) []int32 {
	for i := range numbers {
		numbers[i] = int32(first + i)
	}
	return numbers
}
