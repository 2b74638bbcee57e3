package vector

import (
	"iter"
	"math/bits"
)

// Bitmap has a bit for each row, in Arrow's order. The bits past the last row are zero.
type Bitmap []uint64

// Words returns the length of a bitmap of n rows.
func Words(n int) int { return (n + 63) / 64 }

// Has reports whether a row's bit is set.
func (b Bitmap) Has(row int) bool { return b[row>>6]>>(row&63)&1 != 0 }

// Word returns the bits of 64 rows. A nil bitmap has them all, as the validity of a vector without NULLs does.
func (b Bitmap) Word(i int) uint64 {
	if b == nil {
		return ^uint64(0)
	}
	return b[i]
}

// Set sets a row's bit.
func (b Bitmap) Set(row int) { b[row>>6] |= 1 << (row & 63) }

// Unset clears a row's bit.
func (b Bitmap) Unset(row int) { b[row>>6] &^= 1 << (row & 63) }

// Fill sets the first n bits and clears the rest.
func (b Bitmap) Fill(n int) {
	for i := range b {
		b[i] = ^uint64(0)
	}
	b.Truncate(n)
}

// Truncate clears every bit from row n on.
func (b Bitmap) Truncate(n int) {
	clear(b[Words(n):])
	if n&63 != 0 {
		b[n>>6] &= 1<<(n&63) - 1
	}
}

// And keeps the bits that other has too. A nil other stands for all rows.
func (b Bitmap) And(other Bitmap) {
	for i, word := range other {
		b[i] &= word
	}
}

// AndNot clears the bits that other has.
func (b Bitmap) AndNot(other Bitmap) {
	for i, word := range other {
		b[i] &^= word
	}
}

// Or sets the bits that other has.
func (b Bitmap) Or(other Bitmap) {
	for i, word := range other {
		b[i] |= word
	}
}

// Count returns the number of set bits.
func (b Bitmap) Count() (count int) {
	for _, word := range b {
		count += bits.OnesCount64(word)
	}
	return count
}

// Rows yields the rows whose bit is set, in order.
func (b Bitmap) Rows() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
