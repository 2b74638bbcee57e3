package orc

import (
	"bytes"
	"unicode/utf8"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// stringValues are strings or binaries. Each stripe has them either in a row or as codes into a dictionary.
type stringValues struct {
	*target
	text    stream
	lengths integerRuns
	offsets memory.Buffer[int32]
	// cut holds chars and varchars once they are cut to their length.
	cut  memory.Buffer[byte]
	flat vector.Vector

	// dictionary is nil in a stripe that has none. It has size strings, and the longest has so many bytes.
	dictionary    *vector.Dictionary
	size, longest int
	codes         integerRuns
}

func (t *stringValues) open(s *stripeStreams, id int) {
	s.openIntegers(&t.lengths, id, lengthStream, false)
	t.dictionary = nil
	if encoding := s.encoding(id); encoding.isDictionary {
		s.open(&t.text, id, dictionaryStream)
		s.openIntegers(&t.codes, id, dataStream, false)
		t.loadDictionary(encoding.dictionarySize)
	} else {
		s.open(&t.text, id, dataStream)
	}
}

func (t *stringValues) loadDictionary(size int) {
	// Even a stripe of NULLs needs an entry for its codes to point at.
	entries := allOf(size)
	if size == 0 {
		entries = presence{n: 1, valid: vector.Bitmap{0}}
	}
	strings := t.readFlat(entries)
	t.dictionary, t.size, t.longest = vector.NewDictionary(strings), size, 0
	for code := range size {
		t.longest = max(t.longest, int(strings.Offsets[code+1]-strings.Offsets[code]))
	}
	t.lengths.buffer.Free(t.account)
}

func (t *stringValues) seek(to *positions) {
	if t.dictionary != nil {
		t.codes.seek(to)
		return
	}
	t.text.seek(to)
	t.lengths.seek(to)
}

func (t *stringValues) fit(n int) int {
	if t.dictionary == nil {
		count, _ := within(t.lengths.peek(n), batchBytes)
		return count
	}
	// Codes are small, but other operators spell them out.
	if t.longest*n > batchBytes {
		offsets, size := t.dictionary.Offsets, 0
		for i, code := range t.codes.peek(n) {
			t.checkCode(uint64(code))
			if size += int(offsets[code+1] - offsets[code]); size > batchBytes {
				return i
			}
		}
	}
	return n
}

func (t *stringValues) checkCode(code uint64) {
	if code >= uint64(t.size) {
		damaged("a stripe refers to a string that its dictionary lacks")
	}
}

func (t *stringValues) read(rows presence) *vector.Vector {
	if t.dictionary == nil {
		return t.readFlat(rows)
	}
	codes := t.codes.take(rows.count)
	v := t.storage.ResetCodes(t.dictionary, rows.n)
	out, size := v.Codes[:len(codes)], uint64(t.size)
	for i, code := range codes {
		if out[i] = int32(code); uint64(code) >= size {
			t.checkCode(uint64(code))
		}
	}
	rows.spread32(v.Codes)
	return v
}

// readFlat returns a vector that points into the stream's buffer.
func (t *stringValues) readFlat(rows presence) *vector.Vector {
	lengths := t.lengths.take(rows.count)
	offsets := t.offsets.Resize(t.account, rows.n+1)
	t.flat = vector.Vector{Type: t.Type, Len: rows.n, Offsets: offsets, Bytes: t.text.take(setOffsets(lengths, rows, offsets))}
	if t.stored.kind == charKind || t.stored.kind == varcharKind {
		t.cutToLength()
	}
	return &t.flat
}

// cutToLength does what ORC's reader does: it truncates a char or a varchar, and drops a char's trailing spaces.
func (t *stringValues) cutToLength() {
	v, start := &t.flat, int32(0)
	kept := t.cut.Resize(t.account, len(v.Bytes))[:0]
	for row, end := range v.Offsets[1:] {
		value := firstCharacters(v.Bytes[start:end], t.stored.maxLength)
		if t.stored.kind == charKind {
			value = bytes.TrimRight(value, " ")
		}
		kept, start = append(kept, value...), end
		v.Offsets[row+1] = int32(len(kept))
	}
	v.Bytes = kept
}

func firstCharacters(text []byte, count int) []byte {
	if len(text) > count {
		for i, next := range text {
			if utf8.RuneStart(next) {
				if count--; count < 0 {
					return text[:i]
				}
			}
		}
	}
	return text
}

func (t *stringValues) free() {
	t.text.free()
	t.lengths.free()
	t.codes.free()
	t.offsets.Free(t.account)
	t.cut.Free(t.account)
}
