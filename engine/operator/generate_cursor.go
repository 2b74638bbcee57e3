package operator

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// padding is the position of the row that an outer generator makes of no elements.
const padding = -1

// generatedRows has each output row's input row, and its position among that row's elements.
type generatedRows struct {
	parents, positions []int32
	padded             bool
}

// elementCursor walks the elements of one batch, and can stop within an array.
type elementCursor struct {
	account         *memory.Account
	outer           bool
	source          *vector.Vector
	live            vector.Bitmap
	row, end        int
	position        int64
	parentsBuffer   memory.Buffer[int32]
	positionsBuffer memory.Buffer[int32]
}

func (c *elementCursor) start(source *vector.Vector, live vector.Bitmap) {
	c.source, c.live, c.row, c.end, c.position = source, live, 0, source.Len, 0
}

// next lists at most limit rows, and none once the batch is done.
func (c *elementCursor) next(limit int) generatedRows {
	parents, positions := c.parentsBuffer.Resize(c.account, limit), c.positionsBuffer.Resize(c.account, limit)
	n, padded := 0, false
	for ; c.row < c.end && n < limit; c.row++ {
		if !c.live.Has(c.row) {
			continue
		}
		size := c.size()
		if size == 0 && c.outer {
			parents[n], positions[n], padded = int32(c.row), padding, true
			n++
			continue
		}
		count, row, first := int(min(size-c.position, int64(limit-n))), int32(c.row), int32(c.position)
		for i := range count {
			parents[n+i], positions[n+i] = row, first+int32(i)
		}
		n += count
		if c.position += int64(count); c.position < size {
			break
		}
		c.position = 0
	}
	return generatedRows{parents[:n], positions[:n], padded}
}

func (c *elementCursor) size() int64 {
	switch {
	case !c.source.IsValid(c.row):
		return 0
	case c.source.Type.Kind == vector.Array:
		return int64(c.source.Offsets[c.row+1] - c.source.Offsets[c.row])
	}
	return max(c.source.IntAt(c.row), 0)
}
