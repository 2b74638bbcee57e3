package kernels

var (
	gatherBits    = portable(func(values []uint64, indexes []int32, out []uint64) { gatherWords(values, 6, indexes, out) })
	gatherLowBits = portable(func(values []uint64, indexes []int32, out []uint64) { gatherWords(values, 5, indexes, out) })
)

// GatherBits sets bit i of out to bit indexes[i] of values. The caller guarantees that each index, read as
// unsigned, is in range.
func GatherBits(values []uint64, indexes []int32, out []uint64) {
	gatherBitRows(&gatherBits, values, indexes, out)
}

// GatherLowBits is GatherBits for a bitmap that has only the lower 32 bits of each word.
func GatherLowBits(values []uint64, indexes []int32, out []uint64) {
	gatherBitRows(&gatherLowBits, values, indexes, out)
}

func gatherBitRows(kernel *variants[func([]uint64, []int32, []uint64)], values []uint64, indexes []int32, out []uint64) {
	out, whole := first(out, words(len(indexes))), blocks(len(indexes))
	kernel[current](values, indexes[:whole], out)
	kernel[Portable](values, indexes[whole:], out[whole/64:])
}

// gatherWords keeps each word in a register. Setting its bits in memory would make each wait for the last.
func gatherWords(values []uint64, shift uint, indexes []int32, out []uint64) {
	for i := range words(len(indexes)) {
		var word uint64
		block := indexes[64*i : min(64*i+64, len(indexes))]
		for row := len(block) - 1; row >= 0; row-- {
			index := uint32(block[row])
			word = word<<1 | values[index>>(shift&7)]>>(index&(1<<(shift&7)-1)&63)&1
		}
		out[i] = word
	}
}
