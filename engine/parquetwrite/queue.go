package parquetwrite

import "bellows.dev/bellows/engine/memory"

// Blocks start small, since a file may have thousands of columns, and double.
const (
	smallestBlock = 4 << 10
	largestBlock  = 256 << 10
)

// queue holds bytes in blocks, so that it grows and joins another without copying.
type queue struct {
	account *memory.Account
	blocks  []block
	size    int
}

type block struct {
	buffer memory.Buffer[byte]
	// unread has the rest of the block as its capacity.
	unread []byte
}

func (q *queue) write(bytes []byte) {
	for q.size += len(bytes); len(bytes) > 0; {
		if n := len(q.blocks); n == 0 || len(q.blocks[n-1].unread) == cap(q.blocks[n-1].unread) {
			var fresh block
			size := min(smallestBlock<<min(n, 8), largestBlock) - memory.Padding
			fresh.unread = fresh.buffer.Resize(q.account, size)[:0:size]
			q.blocks = append(q.blocks, fresh)
		}
		last := &q.blocks[len(q.blocks)-1]
		count := min(len(bytes), cap(last.unread)-len(last.unread))
		last.unread, bytes = append(last.unread, bytes[:count]...), bytes[count:]
	}
}

// take moves all of another queue to the end.
func (q *queue) take(other *queue) {
	q.blocks, q.size = append(q.blocks, other.blocks...), q.size+other.size
	other.blocks, other.size = other.blocks[:0], 0
}

// read fills out, which is no longer than the queue, and frees the blocks that it empties.
func (q *queue) read(out []byte) {
	for q.size -= len(out); len(out) > 0; {
		first := &q.blocks[0]
		count := copy(out, first.unread)
		if first.unread, out = first.unread[count:], out[count:]; len(first.unread) == 0 {
			first.buffer.Free(q.account)
			q.blocks = q.blocks[1:]
		}
	}
}

// extend makes a buffer n elements longer, and returns those.
func extend[T any](account *memory.Account, buffer *memory.Buffer[T], n int) []T {
	length := len(buffer.Slice())
	return buffer.Extend(account, length+n)[length:]
}

// truncate keeps a buffer's first n elements, and its memory.
func truncate[T any](account *memory.Account, buffer *memory.Buffer[T], n int) {
	if n < len(buffer.Slice()) {
		buffer.Resize(account, n)
	}
}
