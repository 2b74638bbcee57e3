package parquet

import (
	"encoding/binary"
	"errors"

	"bellows.dev/bellows/kernels"
)

var errDelta = errors.New("a page's deltas are corrupt")

// deltaDecoder reads DELTA_BINARY_PACKED: blocks, each of a least delta and of miniblocks packed at their own widths.
type deltaDecoder struct {
	// data follows the current miniblock.
	data                      []byte
	miniblocks, miniblockSize int
	// left counts the values that are not unpacked yet, and miniblockLeft those of them in packed.
	left, miniblockLeft int
	widths, packed      []byte
	width               int
	leastDelta, last    int64
	// The unpacked values that are not read yet are those from next to end.
	unpacked  [128]int64
	next, end int
}

// start reads the header of at most so many values.
func (d *deltaDecoder) start(data []byte, most int) error {
	var header [4]uint64
	for i := range header {
		value, size := binary.Uvarint(data)
		if size <= 0 {
			return errDelta
		}
		header[i], data = value, data[size:]
	}
	blockSize, miniblocks, count := header[0], header[1], header[2]
	if blockSize == 0 || blockSize >= 1<<31 || miniblocks == 0 || miniblocks > blockSize || blockSize%(8*miniblocks) != 0 || count > uint64(most) {
		return errDelta
	}
	*d = deltaDecoder{data: data, miniblocks: int(miniblocks), miniblockSize: int(blockSize / miniblocks)}
	if count > 0 {
		d.last = int64(header[3]>>1) ^ -int64(header[3]&1)
		d.unpacked[0], d.end, d.left = d.last, 1, int(count)-1
	}
	return nil
}

func (d *deltaDecoder) remaining() int { return d.left + d.end - d.next }

// readDeltas fills out. Sums wrap, in 32 bits as in 64.
func readDeltas[T int32 | int64](d *deltaDecoder, out []T) error {
	for len(out) > 0 {
		if d.next == d.end {
			if err := d.unpack(); err != nil {
				return err
			}
		}
		n := min(len(out), d.end-d.next)
		for i, value := range d.unpacked[d.next:][:n] {
			out[i] = T(value)
		}
		d.next, out = d.next+n, out[n:]
	}
	return nil
}

func (d *deltaDecoder) unpack() error {
	if d.left == 0 {
		return errShortPage
	}
	if d.miniblockLeft == 0 {
		if err := d.startMiniblock(); err != nil {
			return err
		}
	}
	values, last, least := d.unpacked[:min(d.miniblockLeft, len(d.unpacked))], d.last, d.leastDelta
	if d.width <= 32 {
		var deltas [len(d.unpacked)]int32
		kernels.UnpackBits(d.packed, d.width, deltas[:len(values)])
		for i := range values {
			last += least + int64(uint32(deltas[i]))
			values[i] = last
		}
	} else {
		for i := range values {
			last += least + int64(loadBits(d.packed, i*d.width, 32)|loadBits(d.packed, i*d.width+32, d.width-32)<<32)
			values[i] = last
		}
	}
	d.packed, d.last = d.packed[len(values)*d.width/8:], last
	d.left, d.miniblockLeft, d.next, d.end = d.left-len(values), d.miniblockLeft-len(values), 0, len(values)
	return nil
}

func (d *deltaDecoder) startMiniblock() error {
	if len(d.widths) == 0 {
		least, size := binary.Varint(d.data)
		if size <= 0 || len(d.data)-size < d.miniblocks {
			return errDelta
		}
		d.leastDelta, d.widths, d.data = least, d.data[size:][:d.miniblocks], d.data[size+d.miniblocks:]
	}
	d.width, d.widths, d.miniblockLeft = int(d.widths[0]), d.widths[1:], min(d.miniblockSize, d.left)
	if d.width > 64 || d.miniblockLeft*d.width > 8*len(d.data) {
		return errDelta
	}
	// Some writers leave out the padding of the last miniblock.
	d.packed, d.data = d.data, d.data[min(d.miniblockSize*d.width/8, len(d.data)):]
	return nil
}
