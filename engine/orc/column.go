package orc

import (
	"math/bits"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// A batch of more than one row has at most so many bytes in a column of strings, and elements in one of arrays.
const (
	batchBytes    = 4 << 20
	batchElements = 1 << 18
)

// values decodes a column's values. Its streams have nothing for a NULL.
type values interface {
	// open starts a stripe.
	open(s *stripeStreams, id int)
	seek(to *positions)
	// read returns a vector that has the next values in its valid rows. It need not set Valid.
	read(rows presence) *vector.Vector
	free()
}

// sizedValues vary in size.
type sizedValues interface {
	// fit returns how many of the next n values a batch can take, which may be none.
	fit(n int) int
}

// presence says which count of n rows have a value. Its bitmap is nil when all do.
type presence struct {
	n, count int
	valid    vector.Bitmap
}

func allOf(n int) presence { return presence{n: n, count: n} }

// target is what values are read as, and into.
type target struct {
	Type    vector.Type
	account *memory.Account
	storage *vector.Storage
	stored  *storedType
}

// column reads one field of the request.
type column struct {
	target
	// If the file lacks the field, stored and values are nil, and every row has the value absent.
	values values
	absent vector.Value

	hasNulls bool
	present  bitRuns
	// own has a bit for each row in which the parent is not NULL, and valid for each row.
	own, valid memory.Buffer[uint64]
}

func (c *column) open(s *stripeStreams) {
	c.hasNulls = s.has(c.stored.id, presentStream)
	s.openBits(&c.present, c.stored.id, presentStream)
	c.values.open(s, c.stored.id)
}

func (c *column) seek(to *positions) {
	if c.hasNulls {
		c.present.seek(to)
	}
	c.values.seek(to)
}

func (c *column) peekPresence(n int) presence {
	if !c.hasNulls {
		return allOf(n)
	}
	c.present.bytes.peek(n / 8)
	valid := vector.Bitmap(c.own.Resize(c.account, vector.Words(n)))
	c.present.peek(n, valid)
	if count := valid.Count(); count < n {
		return presence{n, count, valid}
	}
	return allOf(n)
}

// fit returns how many of the next n rows, not counting those under a NULL parent, a batch can take.
func (c *column) fit(n int) int {
	sized, varies := c.values.(sizedValues)
	if !varies {
		return n
	}
	rows := c.peekPresence(n)
	count := sized.fit(rows.count)
	if rows.valid == nil {
		return count
	}
	if count < rows.count {
		for row := range rows.valid.Rows() {
			if count--; count < 0 {
				return row
			}
		}
	}
	return n
}

func (c *column) read(parent presence) *vector.Vector {
	if c.values == nil {
		if parent.n == 0 {
			return c.storage.ResetEmpty(c.Type)
		}
		return c.storage.Repeat(c.absent, parent.n)
	}
	rows := c.peekPresence(parent.count)
	if c.hasNulls {
		c.present.skip(parent.count)
	}
	if rows.valid == nil {
		rows = parent
	} else if parent.valid != nil {
		valid := c.valid.Resize(c.account, len(parent.valid))
		spreadBits(rows.valid, parent, valid)
		rows = presence{parent.n, rows.count, valid}
	}
	v := c.values.read(rows)
	v.Valid = rows.valid
	return v
}

// spreadBits moves the first bits to the valid rows. It works from the end, so out may be the same bitmap.
func spreadBits(packed vector.Bitmap, rows presence, out vector.Bitmap) {
	count := rows.count
	for i := len(rows.valid) - 1; i >= 0; i-- {
		var block uint64
		word := rows.valid[i]
		count -= bits.OnesCount64(word)
		for next := count; word != 0; word, next = word&(word-1), next+1 {
			block |= packed[next>>6] >> (next & 63) & 1 << bits.TrailingZeros64(word)
		}
		out[i] = block
	}
}

func (p presence) spread32(values []int32) {
	if p.valid != nil {
		kernels.Spread32(values, p.valid, p.count)
	}
}

func (p presence) spread64(values []int64) {
	if p.valid != nil {
		kernels.Spread64(values, p.valid, p.count)
	}
}

func (c *column) free() {
	if c.values != nil {
		c.values.free()
	}
	c.storage.Free()
	c.present.bytes.free()
	c.own.Free(c.account)
	c.valid.Free(c.account)
}
