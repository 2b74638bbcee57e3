package parquet

import (
	"encoding/binary"
	"fmt"

	format "github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/memory"
)

// transcoder turns the delta encodings and BYTE_STREAM_SPLIT into plain values, a batch at a time.
type transcoder struct {
	account  *memory.Account
	field    *field
	encoding format.Encoding
	plain    memory.Buffer[byte]
	deltas   deltaDecoder
	// data has a page's split streams, or the suffixes of its byte arrays. next counts the values read.
	data []byte
	next int
	// A byte array is a prefix of the one before it, and a suffix.
	prefixes, suffixes memory.Buffer[int32]
	previous           memory.Buffer[byte]
	longest            int
}

// start begins a page of at most so many values.
func (t *transcoder) start(encoding format.Encoding, data []byte, most int) error {
	t.encoding, t.data, t.next, t.longest = encoding, data, 0, t.field.width()
	physical := t.field.stored.PhysicalType()
	switch {
	case encoding == format.Encodings.ByteStreamSplit && physical != format.Types.ByteArray && physical != format.Types.Int96:
		return nil
	case encoding == format.Encodings.DeltaBinaryPacked && (physical == format.Types.Int32 || physical == format.Types.Int64):
		return t.deltas.start(data, most)
	case encoding == format.Encodings.DeltaLengthByteArray && physical == format.Types.ByteArray,
		encoding == format.Encodings.DeltaByteArray && t.field.isBinary():
		return t.startByteArrays(most)
	}
	return fmt.Errorf("a page of %s has the encoding %s", physical, encoding)
}

func (t *transcoder) startByteArrays(most int) error {
	if t.encoding == format.Encodings.DeltaByteArray {
		if err := t.readLengths(&t.prefixes, most); err != nil {
			return err
		}
	}
	if err := t.readLengths(&t.suffixes, most); err != nil {
		return err
	}
	suffixes := t.suffixes.Slice()
	if t.encoding == format.Encodings.DeltaLengthByteArray {
		clear(t.prefixes.Resize(t.account, len(suffixes)))
	} else if len(t.prefixes.Slice()) != len(suffixes) {
		return errDelta
	}
	// parquet-mr before 1.8 let a page's first prefix refer to the page before.
	length, total, isFixed := len(t.previous.Slice()), 0, t.field.stored.PhysicalType() == format.Types.FixedLenByteArray
	for i, prefix := range t.prefixes.Slice() {
		if prefix < 0 || int(prefix) > length || suffixes[i] < 0 {
			return errDelta
		}
		if length = int(prefix) + int(suffixes[i]); isFixed && length != t.field.width() {
			return errDelta
		}
		total, t.longest = total+int(suffixes[i]), max(t.longest, length)
	}
	if total > len(t.data) {
		return errShortPage
	}
	return nil
}

func (t *transcoder) readLengths(into *memory.Buffer[int32], most int) error {
	if err := t.deltas.start(t.data, most); err != nil {
		return err
	}
	err := readDeltas(&t.deltas, into.Resize(t.account, t.deltas.remaining()))
	t.data = t.deltas.data
	return err
}

// read returns the next values, which are valid until the next call.
func (t *transcoder) read(count int) ([]byte, error) {
	if t.encoding == format.Encodings.DeltaByteArray || t.encoding == format.Encodings.DeltaLengthByteArray {
		return t.readByteArrays(count)
	}
	width := t.field.width()
	if t.encoding == format.Encodings.ByteStreamSplit {
		return t.joinStreams(count, width)
	}
	plain := t.plain.Resize(t.account, count*width)
	if width == 4 {
		return plain, readDeltas(&t.deltas, memory.Cast[int32](plain))
	}
	return plain, readDeltas(&t.deltas, memory.Cast[int64](plain))
}

func (t *transcoder) joinStreams(count, width int) ([]byte, error) {
	total := len(t.data) / width
	if count > total-t.next {
		return nil, errShortPage
	}
	plain := t.plain.Resize(t.account, count*width)
	for stream := 0; stream < width && count > 0; stream++ {
		for i, b := range t.data[stream*total+t.next:][:count] {
			plain[i*width+stream] = b
		}
	}
	t.next += count
	return plain, nil
}

func (t *transcoder) readByteArrays(count int) ([]byte, error) {
	prefixes, suffixes := t.prefixes.Slice()[t.next:], t.suffixes.Slice()[t.next:]
	if count > len(suffixes) {
		return nil, errShortPage
	}
	lengthSize := 0
	if t.field.stored.PhysicalType() == format.Types.ByteArray {
		lengthSize = 4
	}
	size := 0
	for i, suffix := range suffixes[:count] {
		size += lengthSize + int(prefixes[i]) + int(suffix)
	}
	plain, previous, data := t.plain.Resize(t.account, size)[:0], t.previous.Slice(), t.data
	for i, suffix := range suffixes[:count] {
		if lengthSize > 0 {
			plain = binary.LittleEndian.AppendUint32(plain, uint32(prefixes[i]+suffix))
		}
		start := len(plain)
		plain = append(append(plain, previous[:prefixes[i]]...), data[:suffix]...)
		previous, data = plain[start:], data[suffix:]
	}
	copy(t.previous.Resize(t.account, len(previous)), previous)
	t.data, t.next = data, t.next+count
	return plain, nil
}

func (t *transcoder) free() {
	t.plain.Free(t.account)
	t.prefixes.Free(t.account)
	t.suffixes.Free(t.account)
	t.previous.Free(t.account)
}
