package orc

import (
	"encoding/binary"
	"math/bits"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// longestByteRun is also the most values in a run of version 1 integers.
const longestByteRun = 130

// growth bounds how far a decoder's buffer runs ahead of the values that the stream has really given.
const growth = 1 << 16

// byteRuns decodes run-length encoded bytes.
type byteRuns struct {
	stream stream
	// ready is the unread end of the decoded values.
	ready  []byte
	buffer memory.Buffer[byte]
}

func (r *byteRuns) peek(n int) []byte {
	if len(r.ready) < n {
		r.decode(n)
	}
	return r.ready[:n]
}

func (r *byteRuns) take(n int) []byte {
	values := r.peek(n)
	r.ready = r.ready[n:]
	return values
}

func (r *byteRuns) decode(n int) {
	s, out := &r.stream, r.buffer.Slice()
	held := copy(out, r.ready)
	for held < n {
		goal := min(n, 2*held+growth)
		out = r.buffer.Extend(s.account, goal+longestByteRun)
		for held < goal {
			if control := int8(s.take(1)[0]); control < 0 {
				held += copy(out[held:], s.take(-int(control)))
			} else {
				repeated := out[held:][:int(control)+3]
				fill(repeated, s.take(1)[0])
				held += len(repeated)
			}
		}
	}
	r.ready = out[:held]
}

func fill[T any](out []T, value T) {
	for i := range out {
		out[i] = value
	}
}

func (r *byteRuns) seek(to *positions) {
	r.stream.seek(to)
	r.ready = nil
	r.take(int(min(to.next(), growth)))
}

func (r *byteRuns) free() {
	if r.stream.free(); r.stream.source != nil {
		r.buffer.Free(r.stream.account)
	}
}

// bitRuns decodes booleans, which are packed into bytes from the highest bit on.
type bitRuns struct {
	bytes byteRuns
	// used bits of the next byte have been read.
	used int
}

// peek sets out to the next n bits.
func (r *bitRuns) peek(n int, out vector.Bitmap) {
	if n == 0 {
		return
	}
	packed := r.bytes.peek((r.used + n + 7) / 8)
	packed = packed[:len(packed)+9]
	for i := range vector.Words(n) {
		out[i] = bits.Reverse64(binary.BigEndian.Uint64(packed[8*i:])<<r.used | uint64(packed[8*i+8])>>(8-r.used))
	}
	out.Truncate(n)
}

// skip passes bits that were peeked at.
func (r *bitRuns) skip(n int) {
	r.bytes.take((r.used + n) / 8)
	r.used = (r.used + n) % 8
}

func (r *bitRuns) seek(to *positions) {
	r.bytes.seek(to)
	r.used = 0
	r.skip(int(min(to.next(), 8)))
}
