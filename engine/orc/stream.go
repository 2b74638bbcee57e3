package orc

import "bellows.dev/bellows/engine/memory"

const (
	chunkHeaderSize = 3
	// plainChunkSize is how much of an uncompressed stream is taken at once.
	plainChunkSize = 128 << 10
	// localReadAhead saves calls when chunks are tiny. The kernel reads ahead already.
	localReadAhead = 4 << 10
)

// stream gives a range of the file as one run of decompressed bytes.
type stream struct {
	*source
	extent
	// next is where the first chunk that is not in the buffer starts.
	next int64
	// A remote stream reads so far ahead, into a window of its own.
	readAhead int64
	own       window

	// data is the unread end of the buffer. memory.Padding bytes after it may be loaded too.
	data   []byte
	buffer memory.Buffer[byte]
	// The buffer ends with the chunk that is stored at lastChunk.
	lastChunk int64
	lastSize  int
}

func (s *stream) open(source *source, stored extent, readAhead int64) {
	s.source, s.extent, s.next, s.readAhead = source, stored, stored.start, readAhead
	s.data, s.lastChunk = nil, -1
}

// peek returns the unread bytes: at least n, unless the stream ends first.
func (s *stream) peek(n int) []byte {
	if len(s.data) < n && s.next < s.end {
		s.fill(n)
	}
	return s.data
}

// take returns the next n bytes, valid until the stream's next use.
func (s *stream) take(n int) []byte {
	data := s.peek(n)
	if len(data) < n {
		endedEarly()
	}
	s.data = data[n:]
	return data[:n]
}

func endedEarly() { damaged("a stream ends before its last value") }

// fill grows the buffer only by what the file really has, whatever n a damaged length asks for.
func (s *stream) fill(n int) {
	held := copy(s.buffer.Slice(), s.data)
	for held < n && s.next < s.end {
		s.lastChunk = s.next
		chunk := s.nextChunk()
		s.lastSize = copy(s.buffer.Extend(s.account, held+len(chunk))[held:], chunk)
		held += len(chunk)
	}
	s.data = s.buffer.Slice()
}

func (s *stream) nextChunk() []byte {
	if s.codec == nil {
		return s.stored(min(plainChunkSize, s.end-s.next))
	}
	header := s.stored(chunkHeaderSize)
	size, isPlain := int64(header[0])>>1|int64(header[1])<<7|int64(header[2])<<15, header[0]&1 != 0
	if size > int64(s.blockSize) {
		damaged("a chunk has %d bytes, and its block size is %d", size, s.blockSize)
	}
	if isPlain {
		return s.stored(size)
	}
	return s.decompress(s.stored(size))
}

func (s *stream) stored(size int64) []byte {
	wanted := extent{s.next, s.next + size}
	if s.next = wanted.end; wanted.end > s.end {
		damaged("a chunk runs over the end of its stream")
	}
	if s.readAhead == 0 || s.window.holds(wanted) {
		return s.read(&s.window, wanted, min(wanted.start+localReadAhead, s.end))
	}
	return s.read(&s.own, wanted, min(wanted.start+s.readAhead, s.end))
}

// positions are those of a row group in the streams of one column. Each decoder takes its own from the front.
type positions []int64

func (p *positions) next() int64 {
	if len(*p) == 0 {
		damaged("its row index lacks a position")
	}
	position := (*p)[0]
	*p = (*p)[1:]
	return position
}

func (s *stream) seek(to *positions) {
	chunk := s.start + to.next()
	if chunk > s.end {
		damaged("its row index points beyond a stream")
	}
	// Many row groups may share a chunk.
	if held := s.buffer.Slice(); chunk == s.lastChunk {
		s.data = held[len(held)-s.lastSize:]
	} else {
		s.next, s.data, s.lastChunk = chunk, nil, -1
	}
	if s.codec != nil {
		s.take(int(min(to.next(), int64(s.blockSize)+1)))
	}
}

// largestMetadata bounds a footer, the stripes' statistics, and one column's row index.
const largestMetadata = 64 << 20

// metadata returns a whole range, valid until the stream's next use, or false if it is too large.
func (s *stream) metadata(source *source, stored extent) (message, bool) {
	s.open(source, stored, 0)
	if size := stored.end - stored.start; size > 0 && size <= largestMetadata {
		s.read(&s.window, stored, 0)
	}
	all := s.peek(largestMetadata + 1)
	return all, len(all) <= largestMetadata
}

func (s *stream) free() {
	if s.source != nil {
		s.buffer.Free(s.account)
		s.own.buffer.Free(s.account)
	}
}
