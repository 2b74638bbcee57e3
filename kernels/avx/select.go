package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // Instructions read best unqualified.
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck // So do operands.
	"github.com/mmcloughlin/avo/reg"
)

func (t target) selection() {
	t.selectIndexes()
	t.gather("gather32", int32s)
	t.gather("gather64", int64s)
}

// selectIndexes stores a whole vector for each part of a word, and keeps as many lanes as that has
// bits. The store stays inside out, since there are never more positions than rows.
func (t target) selectIndexes() {
	t.kernel("selectIndexes", "func(mask []uint64, out []int32) int")
	mask, out, count, lanes := base("mask"), base("out"), GP64(), t.lanes(int32s)
	XORL(count.As32(), count.As32())
	rows, step, wordStep := t.zero(), t.broadcast32(U32(lanes)), t.broadcast32(U32(64))
	positions := GP64()
	if t == avx512 {
		rows = t.laneNumbers()
	} else {
		LEAQ(table("bitPositions", 256, bitPositions), positions)
	}
	loop("loop", length("mask"), 1, func(i reg.Register) {
		word := at(mask, i, int64s, 0)
		CMPQ(word, U8(0))
		JEQ(LabelRef("next"))
		partRows := t.load(rows)
		for offset := 0; offset < 8; offset += lanes / 8 {
			part, selected := GP64(), t.vector()
			if t == avx512 {
				bits := K()
				MOVWLZX(word.Offset(offset), part.As32())
				KMOVW(part.As32(), bits)
				// AMD's VPCOMPRESSD waits for its destination, so that is set afresh.
				VMOVUPS(partRows, selected)
				VPCOMPRESSD(partRows, bits, selected)
			} else {
				MOVBLZX(word.Offset(offset), part.As32())
				VPMOVZXBD(at(positions, part, int64s, 0), selected)
				VPADDD(partRows, selected, selected)
			}
			VMOVUPS(selected, at(out, count, int32s, 0))
			POPCNTL(part.As32(), part.As32())
			ADDQ(part, count)
			VPADDD(step, partRows, partRows)
		}
		Label("next")
		VPADDD(wordStep, rows, rows)
	})
	Store(count, ReturnIndex(0))
	finish()
}

// bitPositions lists a byte's set bits, one position in each byte of a word.
func bitPositions(set int) Constant {
	var positions U64
	for bit := 7; bit >= 0; bit-- {
		if set>>bit&1 != 0 {
			positions = positions<<8 | U64(bit)
		}
	}
	return positions
}

func (t target) gather(name string, e element) {
	t.kernel(name, fmt.Sprintf("func(values []%s, indexes []int32, out []%[1]s)", e.goType))
	values, indexes, out := base("values"), base("indexes"), base("out")
	if t == avx512 {
		for _, pairs := range []int{1, 4} {
			gatherFromRegisters(e, pairs, values, indexes, out)
		}
	}
	// The gather instructions are no faster than plain loads on AMD, nor on Intel with current microcode.
	const rows = 8
	loop("loop", length("indexes"), rows, func(row reg.Register) {
		for after := 0; after < rows; after += 2 {
			pair, first := GP64(), GP64()
			MOVQ(at(indexes, row, int32s, after), pair)
			MOVL(pair.As32(), first.As32())
			SHRQ(U8(32), pair)
			x := XMM()
			if e == int32s {
				VMOVD(at(values, first, e, 0), x)
				VPINSRD(U8(1), at(values, pair, e, 0), x, x)
				VMOVQ(x, at(out, row, e, after))
			} else {
				VMOVQ(at(values, first, e, 0), x)
				VMOVHPD(at(values, pair, e, 0), x, x)
				VMOVUPS(x, at(out, row, e, after))
			}
		}
	})
	finish()
}

// gatherFromRegisters finishes the kernel if the values fit in so many pairs of registers, as small
// dictionaries do.
func gatherFromRegisters(e element, pairs int, values, indexes, out reg.Register) {
	t, label := avx512, fmt.Sprint("pairs", pairs)
	lanes, size := t.lanes(e), length("values")
	load, permute, testBit := VMOVDQU32_Z, VPERMI2D, VPTESTMD
	if e == int64s {
		load, permute, testBit = VMOVDQU64_Z, VPERMI2Q, VPTESTMQ
	}
	CMPQ(size, U32(2*pairs*lanes))
	JGT(LabelRef(label + "_too_few"))
	held := make([]Op, 2*pairs)
	for i := range held {
		// Lanes past the last value are masked, and so not read.
		present, left := K(), GP64()
		LEAQ(Mem{Base: size, Disp: -i * lanes}, left)
		VPCMPGTD(t.laneNumbers(), t.broadcast32(left.As32()), present)
		held[i] = t.vector()
		load(Mem{Base: values, Disp: i * t.bytes}, present, held[i])
	}
	var pairBits []Op
	for bit := 1; bit < pairs; bit *= 2 {
		pairBits = append(pairBits, t.broadcast32(U32(2*lanes*bit)))
	}
	loop(label, length("indexes"), lanes, func(row reg.Register) {
		index := t.vector()
		if e == int64s {
			VPMOVZXDQ(at(indexes, row, int32s, 0), index)
		} else {
			VMOVUPS(at(indexes, row, int32s, 0), index)
		}
		candidates := make([]Op, pairs)
		for i := range candidates {
			candidates[i] = t.load(index)
			permute(held[2*i+1], held[2*i], candidates[i])
		}
		// Each further bit of the index halves the candidates.
		for _, bit := range pairBits {
			odd := K()
			testBit(bit, index, odd)
			for i := range len(candidates) / 2 {
				blend(e)(candidates[2*i+1], candidates[2*i], odd, candidates[i])
			}
			candidates = candidates[:len(candidates)/2]
		}
		VMOVUPS(candidates[0], at(out, row, e, 0))
	})
	finish()
	Label(label + "_too_few")
}

func blend(e element) instruction {
	if e == int64s {
		return VPBLENDMQ
	}
	return VPBLENDMD
}

// gatherBits reads 32 bits from each element of so many bytes. A word is built from its last row down, through the carry.
func gatherBits(name string, stride uint8) {
	sharedKernel(name, "func(values []uint64, indexes []int32, out []uint64)")
	values, indexes, out := base("values"), base("indexes"), base("out")
	const rows = 16
	loop("loop", length("indexes"), rows, func(row reg.Register) {
		word := GP32()
		XORL(word, word)
		for after := rows - 1; after >= 0; after-- {
			index, bits := GP32(), GP64()
			MOVL(at(indexes, row, int32s, after), index)
			MOVL(index, bits.As32())
			SHRL(U8(5), bits.As32())
			MOVL(Mem{Base: values, Index: bits, Scale: stride}, bits.As32())
			BTL(index, bits.As32())
			ADCL(word, word)
		}
		MOVW(word.As16(), Mem{Base: out})
		ADDQ(U8(rows/8), out)
	})
	RET()
}

func (t target) overwrite(e element) {
	sharedKernel("overwrite"+e.name, fmt.Sprintf("func(values []%s, mask []uint64, out []%[1]s)", e.goType))
	values, mask, out, lanes := base("values"), base("mask"), base("out"), t.lanes(e)
	loop("loop", length("values"), unroll*lanes, func(row reg.Register) {
		for i := range unroll {
			x := t.load(at(out, row, e, i*lanes))
			VPBLENDVB(selectedLanes(mask, e, i), at(values, row, e, i*lanes), x, x)
			VMOVUPS(x, at(out, row, e, i*lanes))
		}
		ADDQ(U8(unroll*lanes/8), mask)
	})
	finish()
}
