#include "textflag.h"

#define mask      R0
#define wordsLeft R1
#define output    R2
#define positions R3
#define word      R4
#define counts    R5
#define scratch   R6
#define start     R7

// The first row of the word and of its byte, in every lane, and the steps of each.
#define wordRow  V16
#define byteRow  V17
#define wordStep V18
#define byteStep V19

// SELECT_BYTE stores eight positions, and keeps as many as the byte has bits. The store stays inside
// out, since there are never more positions than rows.
#define SELECT_BYTE(bit) \
	UBFX    $bit, word, $8, scratch;        \
	ADD     scratch<<4, positions, scratch; \
	VLD1    (scratch), [V0.H8];             \
	VUADDW  V0.H4, byteRow.S4, V1.S4;       \
	VUADDW2 V0.H8, byteRow.S4, V2.S4;       \
	VST1    [V1.S4, V2.S4], (output);       \
	UBFX    $bit, counts, $8, scratch;      \
	ADD     scratch<<2, output;             \
	VADD    byteStep.S4, byteRow.S4, byteRow.S4

TEXT ·selectIndexesNEON(SB), NOSPLIT, $0-56
	MOVD mask_base+0(FP), mask
	MOVD mask_len+8(FP), wordsLeft
	MOVD out_base+24(FP), start
	MOVD start, output
	MOVD $·bitPositions(SB), positions
	VDUP ZR, wordRow.S4
	MOVD $64, scratch
	VDUP scratch, wordStep.S4
	MOVD $8, scratch
	VDUP scratch, byteStep.S4
	CBZ  wordsLeft, done

loop:
	MOVD.P 8(mask), word
	CBZ    word, next
	FMOVD  word, F0
	VCNT   V0.B8, V0.B8
	FMOVD  F0, counts
	VMOV   wordRow.B16, byteRow.B16
	SELECT_BYTE(0)
	SELECT_BYTE(8)
	SELECT_BYTE(16)
	SELECT_BYTE(24)
	SELECT_BYTE(32)
	SELECT_BYTE(40)
	SELECT_BYTE(48)
	SELECT_BYTE(56)

next:
	VADD wordStep.S4, wordRow.S4, wordRow.S4
	SUB  $1, wordsLeft
	CBNZ wordsLeft, loop

done:
	SUB  start, output
	LSR  $2, output
	MOVD output, ret+48(FP)
	RET
