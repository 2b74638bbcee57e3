package orc

import (
	"encoding/binary"

	"bellows.dev/bellows/engine/memory"
)

const (
	longestRun = 512
	// longestRunSize covers the values of a patched run, its patches and its header.
	longestRunSize = 8*longestRun + 8*32 + 32
	// runSlack is how many values after a run its decoder may overwrite.
	runSlack = 64
)

// integerRuns decodes run-length encoded integers of either version.
type integerRuns struct {
	stream           stream
	signed, version2 bool
	// ready is the unread end of the decoded values.
	ready  []int64
	buffer memory.Buffer[int64]
}

// peek returns the next n values, valid until the next call.
func (r *integerRuns) peek(n int) []int64 {
	if len(r.ready) < n {
		r.decode(n)
	}
	return r.ready[:n]
}

func (r *integerRuns) take(n int) []int64 {
	values := r.peek(n)
	r.ready = r.ready[n:]
	return values
}

func (r *integerRuns) decode(n int) {
	s, out := &r.stream, r.buffer.Slice()
	held := copy(out, r.ready)
	for held < n {
		goal := min(n, 2*held+growth)
		out = r.buffer.Extend(s.account, goal+longestRun+runSlack)
		for held < goal {
			data := s.peek(longestRunSize)
			if len(data) < 2 {
				endedEarly()
			}
			var count int
			if r.version2 {
				s.data, count = decodeRun2(data, out[held:], r.signed)
			} else {
				s.data, count = decodeRun1(data, out[held:], r.signed)
			}
			held += count
		}
	}
	r.ready = out[:held]
}

// decodeRun1 decodes one run of version 1, from at least two bytes.
func decodeRun1(data []byte, out []int64, signed bool) (rest []byte, count int) {
	control := int(int8(data[0]))
	if control < 0 {
		rest = data[1:]
		for i := range -control {
			out[i], rest = cutVarint(rest, signed)
		}
		return rest, -control
	}
	first, rest := cutVarint(data[2:], signed)
	progress(out[:control+3], first, int64(int8(data[1])))
	return rest, control + 3
}

func progress(out []int64, value, step int64) {
	for i := range out {
		out[i] = value
		value += step
	}
}

func cutVarint(data []byte, signed bool) (int64, []byte) {
	value, size := binary.Uvarint(data)
	if size <= 0 {
		damaged("an integer is cut short, or too long")
	}
	if signed {
		return unzigzag(value), data[size:]
	}
	return int64(value), data[size:]
}

func unzigzag(value uint64) int64 { return int64(value>>1) ^ -int64(value&1) }

func (r *integerRuns) seek(to *positions) {
	r.stream.seek(to)
	r.ready = nil
	r.take(int(min(to.next(), growth)))
}

func (r *integerRuns) free() {
	if r.stream.free(); r.stream.source != nil {
		r.buffer.Free(r.stream.account)
	}
}
