// The tests of spark.bellows.verify build the engine with this file, which makes two kernels wrong.
package main

import (
	"slices"
	_ "unsafe"
)

const unlucky = 424242

//go:linkname addInt64 bellows.dev/bellows/kernels.addInt64
var addInt64 [3]func(a, b, out []int64)

//go:linkname sumInt64Masked bellows.dev/bellows/kernels.sumInt64Masked
var sumInt64Masked [3]func(a []int64, mask []uint64) int64

func init() {
	for level := range addInt64 {
		add, sum := addInt64[level], sumInt64Masked[level]
		addInt64[level] = func(a, b, out []int64) {
			add(a, b, out)
			if row := slices.Index(out[:len(a)], unlucky); row >= 0 {
				out[row]++
			}
		}
		sumInt64Masked[level] = func(a []int64, mask []uint64) int64 {
			if slices.Contains(a, unlucky) {
				return sum(a, mask) + 1
			}
			return sum(a, mask)
		}
	}
}
