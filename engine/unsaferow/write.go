package unsaferow

import (
	"encoding/binary"
	"math"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// Writer appends states to one buffer.
type Writer struct {
	account *memory.Account
	buffer  memory.Buffer[byte]
	// room is the whole buffer, of which size bytes are written.
	room []byte
	size int
}

// NewWriter returns an empty writer that allocates from an account.
func NewWriter(account *memory.Account) *Writer { return &Writer{account: account} }

// Reset drops what was written.
func (w *Writer) Reset() { w.size = 0 }

// Bytes returns what was written. It is valid until the writer next changes.
func (w *Writer) Bytes() []byte { return w.room[:w.size] }

// List appends a row whose only field is an array.
func (w *Writer) List(arrays *vector.Vector, row int) { w.row([]*vector.Vector{arrays}, row) }

// ByteLists is List for an array of binaries and no NULL, each of which it writes as an array of bytes.
func (w *Writer) ByteLists(arrays *vector.Vector, row int) {
	from, to := arrays.Span(row)
	outer := w.reserve(2 * word)
	start, slots := w.arrayHeader(to-from, word)
	for at := from; at < to; at++ {
		value := arrays.Elements().StringAt(at)
		inner, bytes := w.arrayHeader(len(value), 1)
		copy(w.room[bytes:], value)
		w.point(slots+word*(at-from), inner-start, w.size-inner)
	}
	w.point(outer+word, start-outer, w.size-start)
}

// Counts appends an array of structs as a row for each, after its big-endian size, and then a size of -1.
func (w *Writer) Counts(arrays *vector.Vector, row int) {
	for at, end := arrays.Span(row); at < end; at++ {
		size := w.reserve(4)
		w.row(arrays.Elements().Children, at)
		binary.BigEndian.PutUint32(w.room[size:], uint32(w.size-size-4))
	}
	last := w.reserve(4)
	binary.BigEndian.PutUint32(w.room[last:], endOfCounts)
}

// reserve appends zeros, and returns where they start.
func (w *Writer) reserve(n int) int {
	start := w.size
	if w.size += n; w.size > len(w.room) {
		vector.CheckOffset(w.size)
		w.room = w.buffer.Extend(w.account, w.size+w.size/4)
	}
	clear(w.room[start:w.size])
	return start
}

func (w *Writer) point(slot, offset, size int) {
	little.PutUint64(w.room[slot:], uint64(offset)<<32|uint64(size))
}

func (w *Writer) row(fields []*vector.Vector, row int) {
	start := w.reserve(bitmapBytes(len(fields)) + word*len(fields))
	for i, field := range fields {
		slot, end := start+bitmapBytes(len(fields))+word*i, w.size
		if field.IsValid(row) {
			w.value(field, row, start, slot)
		} else if w.room[start+i/8] |= 1 << (i % 8); isWide(field.Type) {
			w.point(slot, end-start, 0)
		}
		if isWide(field.Type) {
			w.reserve(end + wideBytes - w.size)
		}
	}
}

func (w *Writer) arrayHeader(n, width int) (start, slots int) {
	start = w.reserve(word + bitmapBytes(n) + padded(n*width))
	little.PutUint64(w.room[start:], uint64(n))
	return start, start + word + bitmapBytes(n)
}

func (w *Writer) array(elements *vector.Vector, from, to int) {
	width := slotBytes(elements.Type)
	start, slots := w.arrayHeader(to-from, width)
	for i := range to - from {
		if elements.IsValid(from + i) {
			w.value(elements, from+i, start, slots+width*i)
		} else {
			w.room[start+word+i/8] |= 1 << (i % 8)
		}
	}
}

// value fills a slot of the row or array that begins at base.
func (w *Writer) value(v *vector.Vector, row, base, slot int) {
	start := w.size
	switch {
	case fitsSlot(v.Type):
		var bits [word]byte
		little.PutUint64(bits[:], slotBits(v, row))
		copy(w.room[slot:], bits[:slotBytes(v.Type)])
		return
	case v.Type.Kind == vector.String:
		w.text(v.StringAt(row), base, slot)
		return
	case v.Type.Kind == vector.Decimal:
		var bytes [wideBytes]byte
		binary.BigEndian.PutUint64(bytes[:], uint64(v.DecimalAt(row).Hi))
		binary.BigEndian.PutUint64(bytes[word:], v.DecimalAt(row).Lo)
		shortest := bytes[:]
		for len(shortest) > 1 && int8(shortest[0]) == int8(shortest[1])>>7 {
			shortest = shortest[1:]
		}
		w.text(shortest, base, slot)
		return
	case v.Type.Kind == vector.Struct:
		w.row(v.Children, row)
	case v.Type.Meaning == vector.Map:
		from, to := v.Span(row)
		w.reserve(word)
		w.array(v.MapKeys(), from, to)
		little.PutUint64(w.room[start:], uint64(w.size-start-word))
		w.array(v.MapValues(), from, to)
	default:
		from, to := v.Span(row)
		w.array(v.Elements(), from, to)
	}
	w.point(slot, start-base, w.size-start)
}

func (w *Writer) text(text []byte, base, slot int) {
	start := w.reserve(padded(len(text)))
	copy(w.room[start:], text)
	w.point(slot, start-base, len(text))
}

func slotBits(v *vector.Vector, row int) uint64 {
	switch {
	case v.Type.Meaning == vector.Float:
		return uint64(math.Float32bits(float32(v.Float64[row])))
	case v.Type.Kind == vector.Float64:
		return math.Float64bits(v.Float64[row])
	case v.Type.Kind == vector.Decimal:
		return v.DecimalAt(row).Lo
	}
	return uint64(v.IntAt(row))
}
