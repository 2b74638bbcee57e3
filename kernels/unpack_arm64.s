#include "textflag.h"
#include "neon_arm64.h"

#define body      R0
#define bits      R1
#define output    R2
#define runEnd    R3
#define isWide    R4
#define scratch   R5
#define input     R6
#define inputEnd  R7
#define outputEnd R8
#define count     R9
#define bodyEnd   R10
#define valueSize R11

#define SPLAT(value, vector) \
	MOVD $value, scratch; \
	VDUP scratch, vector.S4

// PREPARE works out, for each of a group's eight values, which four bytes it starts in (V16, V17) and
// how to shift them (V18, V19), and the same for the next four (V20 to V23). V24 masks a value.
// Up to 25 bits, a value ends in its first four bytes.
#define PREPARE \
	MOVD  $·groupLanes(SB), scratch; \
	VLD1  (scratch), [V0.S4, V1.S4]; \
	VDUP  bits, V2.S4;               \
	MUL_4S(2, 0, 0);                 \
	MUL_4S(2, 1, 1);                 \
	VUSHR $3, V0.S4, V2.S4;          \
	VUSHR $3, V1.S4, V3.S4;          \
	SPLAT(0x01010101, V4);           \
	SPLAT(0x03020100, V16);          \
	VMOV  V16.B16, V17.B16;          \
	MLA_4S(4, 2, 16);                \
	MLA_4S(4, 3, 17);                \
	VMOVI $4, V4.B16;                \
	VADD  V4.B16, V16.B16, V20.B16;  \
	VADD  V4.B16, V17.B16, V21.B16;  \
	VSHL  $3, V2.S4, V2.S4;          \
	VSHL  $3, V3.S4, V3.S4;          \
	VSUB  V0.S4, V2.S4, V18.S4;      \
	VSUB  V1.S4, V3.S4, V19.S4;      \
	SPLAT(32, V4);                   \
	VADD  V4.S4, V18.S4, V22.S4;     \
	VADD  V4.S4, V19.S4, V23.S4;     \
	MOVD  $-1, scratch;              \
	LSL   bits, scratch;             \
	MVN   scratch, scratch;          \
	VDUP  scratch, V24.S4;           \
	CMP   $25, bits;                 \
	CSET  GT, isWide

// GROUPS unpacks from body to output until runEnd, and at least one group.
#define GROUPS \
group:                                            \
	VLD1   (body), [V0.B16, V1.B16];          \
	ADD    bits, body;                        \
	VTBL   V16.B16, [V0.B16, V1.B16], V2.B16; \
	VTBL   V17.B16, [V0.B16, V1.B16], V3.B16; \
	USHL_4S(18, 2, 2);                        \
	USHL_4S(19, 3, 3);                        \
	CBZ    isWide, joined;                    \
	VTBL   V20.B16, [V0.B16, V1.B16], V4.B16; \
	VTBL   V21.B16, [V0.B16, V1.B16], V5.B16; \
	USHL_4S(22, 4, 4);                        \
	USHL_4S(23, 5, 5);                        \
	VORR   V4.B16, V2.B16, V2.B16;            \
	VORR   V5.B16, V3.B16, V3.B16;            \
joined:                                           \
	VAND   V24.B16, V2.B16, V2.B16;           \
	VAND   V24.B16, V3.B16, V3.B16;           \
	VST1.P [V2.S4, V3.S4], 32(output);        \
	CMP    runEnd, output;                    \
	BLO    group

#define STOP_UNLESS_RUN_FITS \
	CMP inputEnd, bodyEnd; \
	BHI done;              \
	CMP outputEnd, runEnd; \
	BHI done

TEXT ·unpackBitsNEON(SB), NOSPLIT, $0-56
	MOVD packed_base+0(FP), body
	MOVD width+24(FP), bits
	MOVD out_base+32(FP), output
	MOVD out_len+40(FP), count
	CBZ  count, done
	ADD  count<<2, output, runEnd
	PREPARE
	GROUPS

done:
	RET

TEXT ·unpackRunsNEON(SB), NOSPLIT, $0-72
	MOVD data_base+0(FP), input
	MOVD data_len+8(FP), inputEnd
	MOVD width+24(FP), bits
	MOVD out_base+32(FP), output
	MOVD out_len+40(FP), count
	ADD  input, inputEnd
	ADD  count<<2, output, outputEnd
	ADD  $7, bits, valueSize
	LSR  $3, valueSize
	PREPARE

run:
	MOVD    input, body
	MOVBU.P 1(body), count
	TBZ     $7, count, parsed
	MOVBU.P 1(body), scratch
	TBNZ    $7, scratch, done
	BFI     $7, scratch, $7, count

parsed:
	TBNZ  $0, count, packed
	LSR   $1, count
	ADD   valueSize, body, bodyEnd
	ADD   count<<2, output, runEnd
	STOP_UNLESS_RUN_FITS
	VLD1R (body), [V0.S4]
	VAND  V24.B16, V0.B16, V0.B16

repeat:
	FSTPQ.P (F0, F0), 32(output)
	CMP     runEnd, output
	BLO     repeat
	B       next

packed:
	LSR  $1, count
	MADD bits, body, count, bodyEnd
	ADD  count<<5, output, runEnd
	STOP_UNLESS_RUN_FITS
	GROUPS

next:
	MOVD bodyEnd, input
	MOVD runEnd, output
	B    run

done:
	MOVD data_base+0(FP), scratch
	SUB  scratch, input
	MOVD input, read+56(FP)
	MOVD out_base+32(FP), scratch
	SUB  scratch, output
	LSR  $2, output
	MOVD output, written+64(FP)
	RET
