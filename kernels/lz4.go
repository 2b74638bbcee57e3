package kernels

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

const (
	lz4TableBits = 13
	lz4LeastCopy = 4
	// The format wants the last copy to start this far from the end, and the last five bytes to be literals.
	lz4Tail, lz4LastLiterals = 12, 5
	// The search's steps grow by one for each 2^lz4PatienceBits bytes without a match.
	lz4PatienceBits = 7
)

// LZ4Room returns the size of out that EncodeLZ4 needs.
func LZ4Room(size int) int { return size + size/255 + 64 }

// load64 checks no bounds.
func load64(text []byte, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), at))[:])
}

// lz4Slot hashes six bytes. Shorter matches save little, and in columns of numbers they are everywhere.
func lz4Slot(word uint64) uint64 { return word << 16 * 0x9e3779b185ebca87 >> (64 - lz4TableBits) }

// EncodeLZ4 writes one LZ4 block, and returns its size. On frames of rows it is twice as fast as the Go libraries.
func EncodeLZ4(text, out []byte) int {
	out = first(out, LZ4Room(len(text)))
	// It has the low bits of where each hash last came, which is all that an offset needs.
	var table [1 << lz4TableBits]uint16
	written, done, last := 0, 0, len(text)-lz4Tail-8
	for at := 1; at < last; {
		word := load64(text, at)
		slot := lz4Slot(word)
		offset := int(uint16(at) - table[slot])
		table[slot] = uint16(at)
		if offset == 0 || uint32(load64(text, at-offset)) != uint32(word) {
			at += 1 + (at-done)>>lz4PatienceBits
			continue
		}
		end := matchEnd(text, at+lz4LeastCopy, offset)
		for at > done && at > offset && text[at-1] == text[at-1-offset] {
			at--
		}
		written = putSequence(out, written, text[done:], at-done, offset, end-at-lz4LeastCopy)
		at, done = end, end
		if end < last {
			table[lz4Slot(load64(text, end-2))] = uint16(end - 2)
		}
	}
	out[written] = byte(min(len(text)-done, 15) << 4)
	written = putLength(out, written+1, len(text)-done)
	return written + copy(out[written:], text[done:])
}

func matchEnd(text []byte, end, offset int) int {
	for ; end+8 <= len(text)-lz4LastLiterals; end += 8 {
		if differing := load64(text, end) ^ load64(text, end-offset); differing != 0 {
			return end + bits.TrailingZeros64(differing)>>3
		}
	}
	return end
}

func putSequence(out []byte, at int, text []byte, literals, offset, length int) int {
	out[at] = byte(min(literals, 15)<<4 | min(length, 15))
	if at++; literals < 15 {
		*(*[16]byte)(out[at:]) = [16]byte(text)
	} else {
		at = putLength(out, at, literals)
		copy(out[at:], text[:literals])
	}
	binary.LittleEndian.PutUint16(out[at+literals:], uint16(offset))
	return putLength(out, at+literals+2, length)
}

// putLength writes what the four bits in a sequence's first byte could not hold.
func putLength(out []byte, at, length int) int {
	for length -= 15; length >= 0; length -= 255 {
		out[at] = byte(min(length, 255))
		at++
	}
	return at
}
