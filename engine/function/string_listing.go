package function

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// stringList collects the elements of a batch of arrays, whose number is not known before.
type stringList struct {
	account *memory.Account
	// The vector's slices have room to spare until finish.
	vector  vector.Vector
	offsets memory.Buffer[int32]
	bytes   memory.Buffer[byte]
}

func (l *stringList) start(account *memory.Account, t vector.Type) {
	l.account = account
	l.vector = vector.Vector{
		Type:    t,
		Offsets: l.offsets.Resize(account, max(len(l.offsets.Slice()), 2)),
		Bytes:   l.bytes.Resize(account, len(l.bytes.Slice())),
	}
	l.vector.Offsets[0] = 0
}

func (l *stringList) add(element []byte) {
	v := &l.vector
	start := int(v.Offsets[v.Len])
	end := start + len(element)
	if v.Len++; v.Len == len(v.Offsets) {
		v.Offsets = l.offsets.Extend(l.account, 2*v.Len)
	}
	if v.Offsets[v.Len] = vector.CheckOffset(end); end > len(v.Bytes) {
		v.Bytes = l.bytes.Extend(l.account, end+end/2)
	}
	copy(v.Bytes[start:], element)
}

func (l *stringList) finish() *vector.Vector {
	l.vector.Offsets = l.vector.Offsets[:l.vector.Len+1]
	return &l.vector
}

// listStrings makes the kernel of a function that returns an array of strings, and is NULL where an argument is.
func listStrings(compute func(to *stringList, in *operands)) kernel {
	var list stringList
	var in operands
	return func(c *call) *vector.Vector {
		list.start(c.account, c.Type.Element())
		out := c.out.ResetNested(c.Type, c.rows, &list.vector)
		fillStringLists(c, &list, &in, compute)
		list.finish()
		return out
	}
}

// fillStringLists sets the NULLs and offsets of the output, which has an element for each string in the list.
func fillStringLists(c *call, list *stringList, in *operands, compute func(to *stringList, in *operands)) {
	in.start(c)
	out := c.inheritNulls()
	for row := range c.rows {
		if out.IsValid(row) {
			in.moveTo(row)
			compute(list, in)
			in.outcome.settle(c, row)
		}
		out.Offsets[row+1] = vector.CheckOffset(list.vector.Len)
	}
}
