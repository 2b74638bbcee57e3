package parquet

import (
	"encoding/binary"
	"errors"

	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

var errShortPage = errors.New("a page has fewer values than its header gives")

// hybridDecoder reads Parquet's mix of repeated values and bit-packed runs.
type hybridDecoder struct {
	// data follows the current run.
	data  []byte
	width int
	// left counts the current run's unread values.
	left int
	// A repeating run has a value. Any other starts at packed, which goes on to the page's end.
	repeating bool
	value     int32
	packed    []byte
	position  int
}

// newBitDecoder reads plain booleans, which are one packed run without a header.
func newBitDecoder(data []byte) hybridDecoder {
	return hybridDecoder{width: 1, packed: data, left: 8 * len(data)}
}

// available moves to a run that has values, and returns how many of those wanted it has.
func (d *hybridDecoder) available(wanted int) (int, error) {
	for d.left == 0 {
		header, size := binary.Uvarint(d.data)
		if size <= 0 || header >= 1<<32 {
			return 0, errShortPage
		}
		d.data = d.data[size:]
		count := int(header >> 1)
		if d.repeating = header&1 == 0; d.repeating {
			var value [4]byte
			if size = (d.width + 7) / 8; copy(value[:size], d.data) < size {
				return 0, errShortPage
			}
			d.left, d.value = count, int32(binary.LittleEndian.Uint32(value[:]))
		} else {
			d.left, d.packed, d.position = 8*count, d.data, 0
			// Some writers leave out the padding of a page's last run.
			if size = count * d.width; size > len(d.data) {
				size, d.left = len(d.data), 8*len(d.data)/d.width
			}
		}
		d.data = d.data[size:]
	}
	return min(d.left, wanted), nil
}

func (d *hybridDecoder) advance(n int) {
	d.left -= n
	d.position += n
}

func (d *hybridDecoder) readIntegers(out []int32) error {
	for len(out) > 0 {
		if d.left == 0 {
			// This always leaves values for the code below.
			read, written := kernels.UnpackRuns(d.data, d.width, out)
			d.data, out = d.data[read:], out[written:]
		}
		n, err := d.available(len(out))
		if err != nil {
			return err
		}
		// Only every eighth value is sure to start on a byte.
		skipped := d.position % 8
		switch {
		case d.repeating:
			for i := range out[:n] {
				out[i] = d.value
			}
		case skipped == 0:
			kernels.UnpackBits(d.packed[d.position/8*d.width:], d.width, out[:n])
		default:
			n = min(n, 8-skipped)
			for i := range n {
				out[i] = int32(loadBits(d.packed, (d.position+i)*d.width, d.width))
			}
		}
		d.advance(n)
		out = out[n:]
	}
	return nil
}

// readBits decodes n values of width 1 into an empty bitmap.
func (d *hybridDecoder) readBits(out vector.Bitmap, n int) error {
	for row := 0; row < n; {
		if d.left == 0 {
			// This always leaves rows for the code below.
			row = d.readShortRuns(out, row, n)
		}
		count, err := d.available(min(n-row, 64-row%64, maxLoadedBits))
		if err != nil {
			return err
		}
		switch {
		case !d.repeating:
			out[row/64] |= loadBits(d.packed, d.position, count) << (row % 64)
		case d.value == 1:
			out[row/64] |= (1<<count - 1) << (row % 64)
		case d.value != 0:
			return errors.New("a page has a bit that is neither 0 nor 1")
		}
		d.advance(count)
		row += count
	}
	return nil
}

// readShortRuns decodes whole runs of fewer than 64 bits, which scattered NULLs make, while they
// are far from the ends of the page and of the n rows. It returns the next row.
func (d *hybridDecoder) readShortRuns(out vector.Bitmap, row, n int) int {
	data := d.data
	for len(data) > 8 && row+64 < n {
		header, word := uint(data[0]), binary.LittleEndian.Uint64(data[1:])
		count, size := header>>1, uint(1)
		if header&1 != 0 {
			count, size = 8*count, count
		} else if word&0xff <= 1 {
			word = -(word & 1)
		} else {
			break
		}
		if count >= 64 {
			break
		}
		word &= 1<<count - 1
		out[row>>6] |= word << (row & 63)
		out[row>>6+1] |= word >> 1 >> (63 - row&63)
		data, row = data[1+size:], row+int(count)
	}
	d.data = data
	return row
}

// skipRun skips n values if they are all in one run of a value, as the levels of a page without NULLs are.
func (d *hybridDecoder) skipRun(n int, value int32) bool {
	count, err := d.available(n)
	if err != nil || count < n || !d.repeating || d.value != value {
		return false
	}
	d.advance(n)
	return true
}

// maxLoadedBits is how many bits one word is sure to hold, wherever in a byte they start.
const maxLoadedBits = 57

func loadBits(data []byte, start, count int) uint64 {
	var word [8]byte
	copy(word[:], data[start/8:])
	return binary.LittleEndian.Uint64(word[:]) >> (start % 8) & (1<<count - 1)
}
