// Package unsaferow reads and writes values in the layout of Spark's UnsafeRow, which the states of its
// collecting aggregates have. Calendar intervals and variants are not supported.
//
// A row is a bitmap of NULLs, a slot of eight bytes for each field, and the values that fit no slot. An
// array is its length, the bitmap, slots as wide as its elements, and those values. A slot of such a value
// has its offset from the row's or array's start above its size. A map is the size of its array of keys,
// that array, and the array of values. Every part is padded with zeros to whole words.
package unsaferow

import (
	"encoding/binary"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/vector"
)

const (
	word = 8
	// A row reserves this much for a wide decimal, even a NULL one, so that Spark can change it in place.
	wideBytes = 16
	// endOfCounts stands in the place of a row's size.
	endOfCounts = 1<<32 - 1
)

var little = binary.LittleEndian

func padded(size int) int { return (size + word - 1) &^ (word - 1) }

func bitmapBytes(n int) int { return word * vector.Words(n) }

func isWide(t vector.Type) bool { return t.Precision > decimal.MaxNarrowPrecision }

// fitsSlot is false of the types whose slots have an offset and a size.
func fitsSlot(t vector.Type) bool { return t.Kind != vector.String && !t.IsNested() && !isWide(t) }

// slotBytes is the width of an array's slots, and the part of a row's slot that a value takes.
func slotBytes(t vector.Type) int {
	switch {
	case t.Meaning == vector.Void:
		return word
	case t.Kind == vector.Bool || t.Kind == vector.Int8:
		return 1
	case t.Kind == vector.Int16:
		return 2
	case t.Kind == vector.Int32 || t.Kind == vector.Date || t.Meaning == vector.Float:
		return 4
	}
	return word
}
