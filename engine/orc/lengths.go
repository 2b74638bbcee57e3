package orc

import "math"

// within returns how many of the first lengths add up to no more than a limit, and their sum.
func within(lengths []int64, limit int) (count, sum int) {
	for i, length := range lengths {
		if uint64(length) > uint64(limit-sum) {
			return i, sum
		}
		sum += int(length)
	}
	return len(lengths), sum
}

// setOffsets gives the valid rows their lengths and the others none, and returns the last offset.
func setOffsets(lengths []int64, rows presence, offsets []int32) int {
	var end, all uint64
	offsets[0] = 0
	ends := offsets[1:][:len(lengths)]
	for i, length := range lengths {
		end, all = end+uint64(length), all|uint64(length)
		ends[i] = int32(end)
	}
	if end|all > math.MaxInt32 {
		damaged("a row or a dictionary claims more than 2 GiB of strings, or 2^31 elements")
	}
	if rows.valid != nil {
		for row, count := rows.n-1, rows.count; row >= 0; row-- {
			offsets[row+1] = offsets[count]
			count -= int(rows.valid[row>>6] >> (row & 63) & 1)
		}
	}
	return int(end)
}
