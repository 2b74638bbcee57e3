package kernels

import "math/bits"

var (
	selectIndexes = portable(func(mask []uint64, out []int32) int { return selectFrom(0, mask, out) })
	gather32      = portable(gather[int32])
	gather64      = portable(gather[int64])

	overwriteInt32 = portable(overwrite[int32])
	overwriteInt64 = portable(overwrite[int64])
)

// SelectIndexes writes the positions of mask's set bits to out, and returns their number. out has
// an element for each row, and those after the positions may be overwritten.
func SelectIndexes(mask []uint64, out []int32) int {
	whole := min(len(mask), len(out)/64)
	count := selectIndexes[current](mask[:whole], out)
	return count + selectFrom(64*whole, mask[whole:], out[count:])
}

func selectFrom(row int, mask []uint64, out []int32) (count int) {
	for i, word := range mask {
		for ; word != 0; word &= word - 1 {
			out[count] = int32(row + i<<6 + bits.TrailingZeros64(word))
			count++
		}
	}
	return count
}

// Gather32 sets out[i] to values[indexes[i]]. The caller guarantees that each index is in range, and
// out must not overlap values.
func Gather32(values, indexes, out []int32) { gatherRows(&gather32, values, indexes, out) }

// Gather64 is Gather32 for values of 64 bits.
func Gather64(values []int64, indexes []int32, out []int64) {
	gatherRows(&gather64, values, indexes, out)
}

func gatherRows[T any](kernel *variants[func([]T, []int32, []T)], values []T, indexes []int32, out []T) {
	out, whole := first(out, len(indexes)), blocks(len(indexes))
	kernel[current](values, indexes[:whole], out)
	gather(values, indexes[whole:], out[whole:])
}

func gather[T any](values []T, indexes []int32, out []T) {
	out = out[:len(indexes)]
	for i, index := range indexes {
		out[i] = values[index]
	}
}

// OverwriteInt32 copies to out the rows of values that mask selects.
func OverwriteInt32(values []int32, mask []uint64, out []int32) {
	overwriteRows(&overwriteInt32, values, mask, out)
}

// OverwriteInt64 is OverwriteInt32 for values of 64 bits.
func OverwriteInt64(values []int64, mask []uint64, out []int64) {
	overwriteRows(&overwriteInt64, values, mask, out)
}

func overwriteRows[T any](kernel *variants[func([]T, []uint64, []T)], values []T, mask []uint64, out []T) {
	mask, out = first(mask, words(len(values))), first(out, len(values))
	whole := blocks(len(values))
	kernel[current](values[:whole], mask[:whole/64], out)
	overwrite(values[whole:], mask[whole/64:], out[whole:])
}

func overwrite[T any](values []T, mask []uint64, out []T) {
	for i, word := range mask {
		for ; word != 0; word &= word - 1 {
			row := i<<6 + bits.TrailingZeros64(word)
			out[row] = values[row]
		}
	}
}
