package parquetwrite

import "encoding/binary"

// Values are packed in groups of 8, and this many groups have a header of one byte.
const mostPacked = 63 * 8

// hybridBound is at least what count values take, with a length or a width before them.
func hybridBound(count, width int) int { return (count/8+1)*(width+1) + 32 }

// appendHybrid encodes values of 1 to 32 bits as runs and packed groups. Out has the capacity of hybridBound.
func appendHybrid[T uint8 | int32](out []byte, values []T, width int) []byte {
	for len(values) > 0 {
		count := 0
		for count < min(len(values), mostPacked) && !startsRun(values[count:]) {
			count = min(count+8, len(values))
		}
		if count > 0 {
			out = appendPacked(append(out, byte((count+7)/8<<1|1)), values[:count], width)
		} else {
			for count = 8; count < len(values) && values[count] == values[0]; {
				count++
			}
			out = appendRun(out, uint32(values[0]), count, width)
		}
		values = values[count:]
	}
	return out
}

func startsRun[T uint8 | int32](v []T) bool {
	return len(v) >= 8 && (v[0]^v[1])|(v[0]^v[2])|(v[0]^v[3])|(v[0]^v[4])|(v[0]^v[5])|(v[0]^v[6])|(v[0]^v[7]) == 0
}

func appendRun(out []byte, value uint32, count, width int) []byte {
	out = binary.LittleEndian.AppendUint32(binary.AppendUvarint(out, uint64(count)<<1), value)
	return out[:len(out)-4+(width+7)/8]
}

// appendPacked pads the last group with zeros. It may overwrite 8 bytes of out's capacity past its result.
func appendPacked[T uint8 | int32 | int64](out []byte, values []T, width int) []byte {
	at, end := len(out), len(out)+(len(values)+7)/8*width
	out = out[:end+8]
	var word uint64
	filled := 0
	for _, value := range values {
		word |= uint64(value) << (filled & 63)
		if filled += width; filled >= 32 {
			binary.LittleEndian.PutUint32(out[at:], uint32(word))
			at, word, filled = at+4, word>>32, filled-32
		}
	}
	clear(out[at:end])
	binary.LittleEndian.PutUint32(out[at:], uint32(word))
	return out[:end]
}
