package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // Instructions read best unqualified.
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck // So do operands.
	"github.com/mmcloughlin/avo/reg"
)

func (t target) murmur(e element) {
	sharedKernel("murmur"+e.name, fmt.Sprintf("func(values []%s, hashes []int32)", e.goType))
	values, hashes := base("values"), base("hashes")
	constant := func(value uint32) Op { return t.broadcast32(U32(value)) }
	first, second, addend := constant(0xcc9e2d51), constant(0x1b873593), constant(0xe6546b64)
	size, third, fourth := constant(uint32(e.bytes)), constant(0x85ebca6b), constant(0xc2b2ae35)
	t.eachVector("loop", "values", int32s, func(row reg.Register, after int) {
		h, scratch := t.load(at(hashes, row, int32s, after)), t.vector()
		for _, word := range t.words(values, row, e, after) {
			VPMULLD(first, word, word)
			t.rotate(15, word)
			VPMULLD(second, word, word)
			t.xor(word, h, h)
			t.rotate(13, h)
			VPSLLD(U8(2), h, scratch)
			VPADDD(addend, h, h)
			VPADDD(scratch, h, h)
		}
		fold := func(shift U8) {
			VPSRLD(shift, h, scratch)
			t.xor(scratch, h, h)
		}
		t.xor(size, h, h)
		fold(16)
		VPMULLD(third, h, h)
		fold(13)
		VPMULLD(fourth, h, h)
		fold(16)
		VMOVUPS(h, at(hashes, row, int32s, after))
	})
	finish()
}

func (t target) rotate(bits U8, x reg.VecVirtual) {
	upper := t.vector()
	VPSRLD(32-bits, x, upper)
	VPSLLD(bits, x, x)
	VPOR(upper, x, x)
}

// words loads as many rows as a vector has lanes of 32 bits: their lower halves, and then any upper ones.
func (t target) words(slice, row reg.Register, e element, after int) []reg.VecVirtual {
	x := t.load(at(slice, row, e, after))
	if e == int32s {
		return []reg.VecVirtual{x}
	}
	lower, upper := halves(x, t.load(at(slice, row, e, after+t.lanes(e))))
	return []reg.VecVirtual{lower, upper}
}

// halves splits the 64-bit lanes of x, and then those of y.
func halves(x, y reg.VecVirtual) (lower, upper reg.VecVirtual) {
	lower, upper = YMM(), YMM()
	VSHUFPS(U8(0x88), y, x, lower)
	VSHUFPS(U8(0xdd), y, x, upper)
	// The shuffles leave pairs of rows from x and y in turn.
	VPERMQ(U8(0xd8), lower, lower)
	VPERMQ(U8(0xd8), upper, upper)
	return lower, upper
}
