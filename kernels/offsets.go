package kernels

var (
	offsetsInt32 = portable(func(values []int32, least int32, limit uint32, out []uint32) {
		for row, value := range values {
			out[row] = min(uint32(value-least), limit)
		}
	})
	offsetsInt64 = portable(func(values []int64, least int64, limit uint32, out []uint32) {
		for row, value := range values {
			out[row] = uint32(min(uint64(value-least), uint64(limit)))
		}
	})
	narrowTo8, narrowTo16 = portable(narrow[uint8]), portable(narrow[uint16])

	addBaseInt32To8, addBaseInt64To8   = portable(addBase[uint8, int32]), portable(addBase[uint8, int64])
	addBaseInt32To16, addBaseInt64To16 = portable(addBase[uint16, int32]), portable(addBase[uint16, int64])
	addBaseInt32To32, addBaseInt64To32 = portable(addBase[uint32, int32]), portable(addBase[uint32, int64])
)

// OffsetsInt32 sets out to each value's distance above least, which wraps, or to limit if that is less.
func OffsetsInt32(values []int32, least int32, limit uint32, out []uint32) {
	offsets(&offsetsInt32, values, least, limit, out)
}

// OffsetsInt64 is OffsetsInt32 for values of 64 bits.
func OffsetsInt64(values []int64, least int64, limit uint32, out []uint32) {
	offsets(&offsetsInt64, values, least, limit, out)
}

func offsets[T int32 | int64](kernel *variants[func([]T, T, uint32, []uint32)], values []T, least T, limit uint32, out []uint32) {
	out, whole := first(out, len(values)), blocks(len(values))
	kernel[current](values[:whole], least, limit, out)
	kernel[Portable](values[whole:], least, limit, out[whole:])
}

// NarrowTo8 copies values that all fit in out's type.
func NarrowTo8(values []uint32, out []uint8) { mapRows(&narrowTo8, values, out) }

// NarrowTo16 is NarrowTo8 for 16 bits.
func NarrowTo16(values []uint32, out []uint16) { mapRows(&narrowTo16, values, out) }

func narrow[T uint8 | uint16](values []uint32, out []T) {
	out = out[:len(values)]
	for row, value := range values {
		out[row] = T(value)
	}
}

// AddBase sets out, which must not overlap offsets, to least plus each offset. It wraps.
func AddBase[From uint8 | uint16 | uint32, To int32 | int64](offsets []From, least To, out []To) {
	for _, candidate := range addBases {
		if kernel, fits := candidate.(*variants[func([]From, To, []To)]); fits {
			out, whole := first(out, len(offsets)), blocks(len(offsets))
			kernel[current](offsets[:whole], least, out)
			kernel[Portable](offsets[whole:], least, out[whole:])
		}
	}
}

var addBases = []any{&addBaseInt32To8, &addBaseInt32To16, &addBaseInt32To32, &addBaseInt64To8, &addBaseInt64To16, &addBaseInt64To32}

func addBase[From uint8 | uint16 | uint32, To int32 | int64](offsets []From, least To, out []To) {
	out = out[:len(offsets)]
	for row, offset := range offsets {
		out[row] = To(offset) + least
	}
}
