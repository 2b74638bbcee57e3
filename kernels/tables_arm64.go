package kernels

// The tables that the NEON assembly reads.
var (
	// rowBits32 and rowBits64 have, for each lane of four vectors, its row's bit of a mask.
	rowBits32 [16]uint32
	rowBits64 [8]uint64
	// groupLanes numbers the values of a bit-packed group.
	groupLanes [8]uint32
	// bitPositions lists each byte's set bits.
	bitPositions [256][8]uint16
	snappyTags   [256]uint64
)

// An entry of snappyTags has, from its lowest bit: a mask for the offset in the four bytes after the
// tag, the offset's bits in the tag itself, and the length.
const (
	tagOffsetShift = 32
	tagLengthShift = 48
)

func init() {
	for row := range rowBits32 {
		rowBits32[row] = 1 << row
	}
	for row := range 8 {
		rowBits64[row], groupLanes[row] = 1<<row, uint32(row)
	}
	for value := range uint64(256) {
		var positions [8]int32
		selectFrom(0, []uint64{value}, positions[:])
		for i, position := range positions {
			bitPositions[value][i] = uint16(position)
		}
		snappyTags[value] = snappyEntry(value)
	}
}

func snappyEntry(tag uint64) uint64 {
	kind, length, offset := tag&3, tag>>2+1, uint64(0)
	switch {
	case kind == 0 && length <= 60:
		// This offset says that nothing overlaps. A longer literal keeps zero, which stops the assembly.
		offset = length
	case kind == 1:
		length, offset = tag>>2&7+4, tag>>5<<8
	}
	return [...]uint64{0, 0xff, 0xffff, 0xffffffff}[kind] | offset<<tagOffsetShift | length<<tagLengthShift
}
