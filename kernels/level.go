// Package kernels holds the engine's loops over flat buffers. Each has a portable twin in Go, and most
// have assembly that gives the same result: AVX2 and AVX-512 on amd64, and NEON on arm64.
//
// A bitmap is a []uint64 in Arrow's bit order, whose bits past the last row are zero. The number of
// rows is the length of the first input. No kernel touches memory outside its slices' lengths: one
// that is too short panics. An output may be the same slice as an input.
package kernels

import (
	"fmt"
	"slices"
)

// Level is a set of instructions that kernels may use.
type Level uint8

// The levels. Those of one architecture are in order from the slowest.
const (
	Portable Level = iota
	NEON
	AVX2
	AVX512
)

var levelNames = [...]string{Portable: "portable", NEON: "neon", AVX2: "avx2", AVX512: "avx512"}

func (l Level) String() string { return levelNames[l] }

var current = best()

func best() Level { return slices.Max(Levels()) }

// CurrentLevel returns the level in use. It starts as the best that this processor supports.
func CurrentLevel() Level { return current }

// SetLevel chooses a level by name, or the best one for "auto". No kernel may be running.
func SetLevel(name string) error {
	if name == "auto" {
		current = best()
		return nil
	}
	level := slices.Index(levelNames[:], name)
	if level < 0 {
		return fmt.Errorf("%q is not a SIMD level: use auto, avx512, avx2, neon or portable", name)
	}
	if !slices.Contains(Levels(), Level(level)) {
		return fmt.Errorf("this processor does not support the SIMD level %s: use auto or %s", name, best())
	}
	current = Level(level)
	return nil
}
