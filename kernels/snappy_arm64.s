#include "go_asm.h"
#include "textflag.h"

#define input       R0
#define inputStart  R1
#define inputEnd    R2
#define output      R3
#define outputStart R4
#define outputEnd   R5
#define tags        R6
#define tag         R7
#define entry       R8
#define kind        R9
#define length      R10
#define offset      R11
#define from        R12
#define body        R13
#define bodySize    R14
#define scratch     R15

// MOVE copies at least size bytes, which is at most 64.
#define MOVE(size, moved) \
	FLDPQ (from), (F0, F1);     \
	FSTPQ (F0, F1), (output);   \
	CMP   $32, size;            \
	BLS   moved;                \
	FLDPQ 32(from), (F0, F1);   \
	FSTPQ (F0, F1), 32(output); \
moved:                              \
	ADD   size, output

// No branch tells a literal from a copy, since a column's page mixes them at random. A long literal
// and an invalid offset are left to the caller.
TEXT ·snappyElementsNEON(SB), NOSPLIT, $0-80
	MOVD block_base+0(FP), inputStart
	MOVD block_len+8(FP), inputEnd
	MOVD out_base+24(FP), outputStart
	MOVD out_len+32(FP), outputEnd
	MOVD written+48(FP), output
	MOVD read+56(FP), input
	ADD  inputStart, input
	ADD  inputStart, inputEnd
	ADD  outputStart, output
	ADD  outputStart, outputEnd
	MOVD $·snappyTags(SB), tags

element:
	MOVBU (input), tag
	ADD   $1, input, body
	MOVD  (tags)(tag<<3), entry
	MOVWU (body), offset
	ANDW  entry, offset
	UBFX  $const_tagOffsetShift, entry, $16, scratch
	ORR   scratch, offset
	LSR   $const_tagLengthShift, entry, length
	SUB   offset, output, from

	// The next element waits for the body's size, so that does not wait for the table.
	AND   $3, tag, kind
	CMP   $3, kind
	CINC  EQ, kind, bodySize
	LSR   $2, tag, scratch
	CMP   $0, kind
	CSINC NE, bodySize, scratch, bodySize
	CSEL  NE, from, body, from

	// A literal gets flags that pass. The test is signed, since an offset may reach below address zero.
	CCMP NE, from, outputStart, $0
	BLT  done
	CMP  length, offset
	BLO  overlap

copy:
	MOVE(length, copied)
	ADD bodySize, body, input
	CMP inputEnd, input
	BHS done
	CMP outputEnd, output
	BLO element

done:
	SUB  outputStart, output
	SUB  inputStart, input
	MOVD output, newWritten+64(FP)
	MOVD input, newRead+72(FP)
	RET

overlap:
	CBZ offset, done

	// Each turn doubles the pattern, until the rest no longer overlaps it.
double:
	MOVE(offset, doubled)
	SUB offset, length
	LSL $1, offset
	CMP length, offset
	BLO double
	B   copy
