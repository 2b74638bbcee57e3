package vector

import "unsafe"

// chunk is copied as one vector, which beats a call for short strings.
type chunk = [16]byte

const (
	stepBytes   = 2 * len(chunk{})
	shortString = 4 * stepBytes
	cachedBytes = 1 << 20
	touchedRows = 256
)

// MeasureStrings sets the offsets after the first for rows of a flat vector, and returns the last, unwrapped.
// The string of rows[i] counts as empty unless valid is nil or has i.
func MeasureStrings(source *Vector, rows []int32, valid Bitmap, offsets []int32) int {
	end, from, ends := int(offsets[0]), source.Offsets, offsets[1:][:len(rows)]
	if valid == nil {
		for i, row := range rows {
			end += int(from[row+1] - from[row])
			ends[i] = int32(end)
		}
		return end
	}
	for i, row := range rows {
		end += int(from[row+1]-from[row]) & -int(valid[i>>6]>>(i&63)&1)
		ends[i] = int32(end)
	}
	return end
}

// CopyStrings copies rows of a flat vector to their offsets. It may overwrite the rest of target's capacity.
func CopyStrings(source *Vector, rows, offsets []int32, target []byte) {
	for len(rows) > 0 {
		n := min(len(rows), touchedRows)
		if len(source.Bytes) > cachedBytes {
			touch(source, rows[:n])
		}
		copyStrings(source, rows[:n], offsets, target)
		rows, offsets = rows[n:], offsets[n:]
	}
}

// touch brings strings into the cache. With no branch on the data, its misses overlap, which those of a copy do not.
//
//go:noinline
func touch(source *Vector, rows []int32) (mixed byte) {
	text, offsets := source.Bytes, source.Offsets
	last := int32(len(text) - 1)
	for _, row := range rows {
		mixed ^= text[min(offsets[row], last)] ^ text[min(offsets[row+1], last)]
	}
	return mixed
}

func copyStrings(source *Vector, rows, offsets []int32, target []byte) {
	text, starts, ends := source.Bytes[:cap(source.Bytes)], source.Offsets, offsets[1:][:len(rows)]
	target = target[:cap(target)]
	to := int(offsets[0])
	for i, row := range rows {
		from, end := int(starts[row]), int(ends[i])
		if length := end - to; length > shortString || from+length+stepBytes > len(text) || end+stepBytes > len(target) {
			copy(target[to:end], text[from:])
		} else {
			for at := 0; at == 0 || at < length; at += stepBytes {
				into, out := (*[2]chunk)(unsafe.Pointer(&target[to+at])), (*[2]chunk)(unsafe.Pointer(&text[from+at]))
				into[0] = out[0]
				into[1] = out[1]
			}
		}
		to = end
	}
}
