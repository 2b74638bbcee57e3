package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // Instructions read best unqualified.
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck // So do operands.
	"github.com/mmcloughlin/avo/reg"
)

func (t target) broadcastParam(name string, e element) reg.VecVirtual {
	if e == int32s {
		return t.broadcast32(Load(Param(name), GP32()))
	}
	v := t.vector()
	VMOVQ(Load(Param(name), GP64()), v.AsX())
	VPBROADCASTQ(v.AsX(), v)
	return v
}

func (t target) offsets(e element) {
	sharedKernel("offsets"+e.name, fmt.Sprintf("func(values []%s, least %[1]s, limit uint32, out []uint32)", e.goType))
	values, out := base("values"), base("out")
	least, limit, zero := t.broadcastParam("least", e), t.broadcastParam("limit", int32s), t.zero()
	t.eachVector("loop", "values", int32s, func(row reg.Register, after int) {
		x := t.load(at(values, row, e, after))
		if e == int32s {
			VPSUBD(least, x, x)
			VPMINUD(limit, x, x)
		} else {
			y := t.load(at(values, row, e, after+t.lanes(e)))
			VPSUBQ(least, x, x)
			VPSUBQ(least, y, y)
			lower, upper := halves(x, y)
			VPMINUD(limit, lower, lower)
			VPCMPEQD(zero, upper, upper)
			VPBLENDVB(upper, lower, limit, x)
		}
		VMOVUPS(x, at(out, row, int32s, after))
	})
	finish()
}

func (t target) narrow() {
	for _, bytes := range []int{1, 2} {
		sharedKernel(fmt.Sprint("narrowTo", 8*bytes), fmt.Sprintf("func(values []uint32, out []uint%d)", 8*bytes))
		values, out := base("values"), base("out")
		order := t.load(table("packedOrder", 8, func(i int) Constant { return U32(i%2*4 + i/2) }))
		loop("loop", length("values"), t.bytes/bytes, func(row reg.Register) {
			pair := func(after int) reg.VecVirtual {
				x := t.load(at(values, row, int32s, after))
				VPACKUSDW(at(values, row, int32s, after+t.lanes(int32s)), x, x)
				return x
			}
			// Packing works within each half of a vector, and a permutation puts the rows back in order.
			x := pair(0)
			if bytes == 1 {
				VPACKUSWB(pair(2*t.lanes(int32s)), x, x)
				VPERMD(x, order, x)
			} else {
				VPERMQ(U8(0xd8), x, x)
			}
			VMOVUPS(x, at(out, row, element{bytes: bytes}, 0))
		})
		finish()
	}
}

func (t target) addBase(e element) {
	add, extend := VPADDD, []instruction{VPMOVZXBD, VPMOVZXWD, VMOVUPS}
	if e == int64s {
		add, extend = VPADDQ, []instruction{VPMOVZXBQ, VPMOVZXWQ, VPMOVZXDQ}
	}
	for i, bytes := range []int{1, 2, 4} {
		sharedKernel(fmt.Sprint("addBase", e.name, "To", 8*bytes), fmt.Sprintf("func(offsets []uint%d, least %s, out []%[2]s)", 8*bytes, e.goType))
		offsets, out, least := base("offsets"), base("out"), t.broadcastParam("least", e)
		t.eachVector("loop", "offsets", e, func(row reg.Register, after int) {
			x := t.vector()
			extend[i](at(offsets, row, element{bytes: bytes}, after), x)
			add(least, x, x)
			VMOVUPS(x, at(out, row, e, after))
		})
		finish()
	}
}
