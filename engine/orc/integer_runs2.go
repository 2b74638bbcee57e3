package orc

import (
	"encoding/binary"
	"slices"
)

// The kinds of run in version 2.
const (
	shortRepeat = iota
	directRun
	patchedRun
	deltaRun
)

// widths are the numbers of bits that values can be packed in, by their codes.
var widths = [32]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64}

// decodeRun2 decodes one run of version 2, from at least two bytes of a stream's data.
func decodeRun2(data []byte, out []int64, signed bool) (rest []byte, count int) {
	header := data[0]
	if header>>6 == shortRepeat {
		var value uint64
		if value, rest = cutBigEndian(data[1:], int(header>>3)+1); signed {
			value = uint64(unzigzag(value))
		}
		// Writing the most that such a run has beats a loop of an unpredictable length.
		v, most := int64(value), (*[10]int64)(out)
		most[0], most[1], most[2], most[3], most[4], most[5], most[6], most[7], most[8], most[9] = v, v, v, v, v, v, v, v, v, v
		return rest, int(header&7) + 3
	}
	widthCode, count := header>>1&31, int(header&1)<<8+int(data[1])+1
	switch out = out[:count]; header >> 6 {
	case directRun:
		if rest = unpack(data[2:], widths[widthCode], out); signed {
			for i, value := range out {
				out[i] = unzigzag(uint64(value))
			}
		}
	case patchedRun:
		rest = decodePatched(data[2:], widths[widthCode], out)
	case deltaRun:
		rest = decodeDeltas(data[2:], widthCode, out, signed)
	}
	return rest, count
}

func cutBigEndian(data []byte, size int) (uint64, []byte) {
	if len(data) < size {
		endedEarly()
	}
	return binary.BigEndian.Uint64(data[:8]) >> ((64 - 8*size) & 63), data[size:]
}

func decodeDeltas(data []byte, widthCode byte, out []int64, signed bool) []byte {
	first, data := cutVarint(data, signed)
	step, data := cutVarint(data, true)
	if widthCode == 0 {
		progress(out, first, step)
		return data
	}
	if len(out) < 2 {
		damaged("a run of deltas has one value")
	}
	value, later := first+step, out[2:]
	out[0], out[1] = first, value
	data = unpack(data, widths[widthCode], later)
	// The first step gives the sign of all.
	sign := step>>63 | 1
	for i, delta := range later {
		value += sign * delta
		later[i] = value
	}
	return data
}

// decodePatched reads a base, the low bits of each value above it, and the high bits of the few that have any.
func decodePatched(data []byte, width int, out []int64) []byte {
	header, data := cutBigEndian(data, 2)
	baseSize, patchWidth, gapWidth, count := int(header>>13)+1, widths[header>>8&31], int(header>>5&7)+1, header&31
	if patchWidth+gapWidth > 64 || count == 0 {
		damaged("a run has impossible patches")
	}
	magnitude, data := cutBigEndian(data, baseSize)
	base, signBit := int64(magnitude), uint64(1)<<(8*baseSize-1)
	if magnitude&signBit != 0 {
		base = -int64(magnitude &^ signBit)
	}
	var patches [32 + runSlack]int64
	code, _ := slices.BinarySearch(widths[:], patchWidth+gapWidth)
	data = unpack(unpack(data, width, out), widths[code], patches[:count])
	at := uint64(0)
	for _, patch := range patches[:count] {
		if at += uint64(patch) >> patchWidth; at >= uint64(len(out)) {
			damaged("a patch lies beyond its run")
		}
		out[at] |= patch & (1<<patchWidth - 1) << width
	}
	for i := range out {
		out[i] += base
	}
	return data
}

// unpack fills out with values that are packed from the highest bit on, and returns the bytes after them.
// It loads whole words beyond the data, and may overwrite runSlack values beyond out.
func unpack(data []byte, width int, out []int64) []byte {
	size := (len(out)*width + 7) / 8
	if len(data) < size {
		endedEarly()
	}
	big, padded := binary.BigEndian, data[:size+40]
	w, unused := uint(width)&63, uint(64-width)&63
	switch {
	case width <= 8:
		// Eight values take a whole number of bytes.
		for i := 0; i < len(out); i, padded = i+8, padded[width:] {
			word, eight := big.Uint64(padded), (*[8]int64)(out[i:i+8])
			eight[0], word = int64(word>>unused), word<<w
			eight[1], word = int64(word>>unused), word<<w
			eight[2], word = int64(word>>unused), word<<w
			eight[3], word = int64(word>>unused), word<<w
			eight[4], word = int64(word>>unused), word<<w
			eight[5], word = int64(word>>unused), word<<w
			eight[6], eight[7] = int64(word>>unused), int64(word<<w>>unused)
		}
	case width == 16:
		for i := 0; i < len(out); i, padded = i+4, padded[8:] {
			word, four := big.Uint64(padded), (*[4]int64)(out[i:i+4])
			four[0], four[1], four[2], four[3] = int64(word>>48), int64(word>>32&0xffff), int64(word>>16&0xffff), int64(word&0xffff)
		}
	case width%4 == 0 && width <= 32:
		for i := 0; i < len(out); i, padded = i+2, padded[width/4:] {
			word, two := big.Uint64(padded), (*[2]int64)(out[i:i+2])
			two[0], two[1] = int64(word>>unused), int64(word<<w>>unused)
		}
	default:
		// Values of more than 32 bits start on a byte, so one word always holds a value.
		bit := uint(0)
		for i := range out {
			out[i] = int64(big.Uint64(padded[bit>>3:bit>>3+8]) << (bit & 7) >> unused)
			bit += uint(width)
		}
	}
	return data[size:]
}
