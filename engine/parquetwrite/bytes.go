package parquetwrite

import (
	"bytes"
	"encoding/binary"
	"math"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// byteArrays are strings and binaries. The page and the dictionary's entries are kept in plain encoding.
type byteArrays struct {
	*encoder
	page, entries memory.Buffer[byte]
	starts        memory.Buffer[int]
	table         memory.Buffer[stringSlot]
	origins       origins
}

// A plain value is its length and then its bytes.
const lengthBytes = 4

func plainString(plain []byte) []byte {
	return plain[lengthBytes:][:binary.LittleEndian.Uint32(plain)]
}

func (b *byteArrays) append(v *vector.Vector, rows []int32) error {
	b.origins.append(b.account, v, rows)
	if v.Dictionary != nil {
		entries := b.codes.Resize(b.account, len(rows))
		for i, row := range rows {
			entries[i] = v.Codes[row]
		}
		v, rows = &v.Dictionary.Vector, entries
	}
	offsets, text, size := v.Offsets, v.Bytes, lengthBytes*len(rows)
	for _, row := range rows {
		size += int(offsets[row+1] - offsets[row])
	}
	// Two words are copied faster than a call is made, and a buffer's padding takes the excess.
	const short = 16
	out := extend(b.account, &b.page, size)[:size+short]
	for _, row := range rows {
		from, length := text[offsets[row]:], int(offsets[row+1]-offsets[row])
		binary.LittleEndian.PutUint32(out, uint32(length))
		if out = out[lengthBytes:]; length <= short && len(from) >= short {
			*(*[short]byte)(out) = [short]byte(from)
		} else {
			copy(out, from[:length])
		}
		out = out[length:]
	}
	return nil
}

func (b *byteArrays) plainSize() int                  { return len(b.page.Slice()) }
func (b *byteArrays) appendPlain(out []byte) []byte   { return append(out, b.page.Slice()...) }
func (b *byteArrays) appendEntries(out []byte) []byte { return append(out, b.entries.Slice()...) }

func (b *byteArrays) bounds(codes []int32) bounds {
	page := b.page.Slice()
	least, most := plainString(page), plainString(page)
	widen := func(value []byte) {
		if bytes.Compare(value, least) < 0 {
			least = value
		} else if bytes.Compare(value, most) > 0 {
			most = value
		}
	}
	if codes == nil {
		low, high := leadingWord(least), leadingWord(most)
		for len(page) > 0 {
			value := plainString(page)
			if word := leadingWord(value); word <= low || word >= high {
				widen(value)
				low, high = min(low, word), max(high, word)
			}
			page = page[lengthBytes+len(value):]
		}
		return bounds{least, most, true}
	}
	entries, starts := b.entries.Slice(), b.starts.Slice()
	used := b.used.Resize(b.account, len(starts))
	clear(used)
	for _, code := range codes {
		used[code] = true
	}
	for code, start := range starts {
		if used[code] {
			widen(plainString(entries[start:]))
		}
	}
	return bounds{least, most, true}
}

// leadingWord orders values by their first 8 bytes. It takes one that has the capacity of a word.
func leadingWord(value []byte) uint64 {
	return binary.BigEndian.Uint64(value[:8]) &^ (math.MaxUint64 >> (8 * min(len(value), 8)))
}

func (b *byteArrays) clearPage() {
	truncate(b.account, &b.page, 0)
	b.origins.clear(b.account)
}

func (b *byteArrays) free() {
	b.page.Free(b.account)
	b.origins.free(b.account)
	b.seal(0)
}

// wideDecimals have more than 18 digits, and are stored big-endian in width bytes.
type wideDecimals struct {
	account *memory.Account
	width   int
	page    memory.Buffer[decimal.Int128]
}

func (w *wideDecimals) append(v *vector.Vector, rows []int32) error {
	out := extend(w.account, &w.page, len(rows))
	for i, row := range rows {
		out[i] = v.DecimalAt(int(row))
	}
	return nil
}

func (w *wideDecimals) plainSize() int { return len(w.page.Slice()) * w.width }

func (w *wideDecimals) appendPlain(out []byte) []byte {
	for _, value := range w.page.Slice() {
		out = w.appendValue(out, value)
	}
	return out
}

// appendValue writes the bytes of the upper word first in a word of their own, whose rest the lower word overwrites.
func (w *wideDecimals) appendValue(out []byte, value decimal.Int128) []byte {
	upper := w.width - 8
	out = binary.BigEndian.AppendUint64(out, uint64(value.Hi)<<(64-8*upper))
	return binary.BigEndian.AppendUint64(out[:len(out)-8+upper], value.Lo)
}

func (w *wideDecimals) bounds([]int32) bounds {
	page := w.page.Slice()
	least, most := page[0], page[0]
	for _, value := range page {
		if value.Compare(least) < 0 {
			least = value
		} else if value.Compare(most) > 0 {
			most = value
		}
	}
	return bounds{w.appendValue(nil, least), w.appendValue(nil, most), true}
}

func (w *wideDecimals) clearPage() { truncate(w.account, &w.page, 0) }
func (w *wideDecimals) free()      { w.page.Free(w.account) }
