#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// The weight of each of sixteen rows in its byte of the bitmap.
#define BIT_WEIGHTS $0x8040201008040201

// A relation sets each lane of d to all ones where it holds of a and b. d may be a.
#define LESS_INT32(b, a, d) CMGT_4S(a, b, d)
#define LESS_INT64(b, a, d) CMGT_2D(a, b, d)

// Two doubles are equal also when neither equals itself.
#define EQUAL_FLOAT64(b, a, d) \
	FCMEQ_2D(a, a, 8); \
	FCMEQ_2D(b, b, 9); \
	ORR_16B(9, 8, 8);  \
	FCMEQ_2D(b, a, d); \
	ORN_16B(8, d, d)

// A number is less than whatever it is not at least, which takes in NaN.
#define LESS_FLOAT64(b, a, d) \
	FCMEQ_2D(a, a, 8); \
	FCMGE_2D(b, a, 9); \
	BIC_16B(9, 8, d)

#define GREATER_FLOAT64(b, a, d) LESS_FLOAT64(a, b, d)

// The right operand is in V4 to V7. A scalar stays there.
#define COLUMN VLD1.P 64(R1), [V4.B16, V5.B16, V6.B16, V7.B16]
#define SCALAR

#define BROADCAST(lanes) \
	VDUP R1, V4.lanes; \
	VDUP R1, V5.lanes; \
	VDUP R1, V6.lanes; \
	VDUP R1, V7.lanes

// HALVED relates four vectors, and leaves the results in two, in lanes of half the size.
#define HALVED(RELATION, RIGHT, first, second) \
	VLD1.P 64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	RIGHT;                                           \
	FOUR(RELATION, 4, 0, 0);                         \
	VUZP1  V1.B16, V0.B16, first.B16;                \
	VUZP1  V3.B16, V2.B16, second.B16

// These relate sixteen rows, and leave a byte for each.
#define SIXTEEN_32(RELATION, RIGHT, bytes) \
	HALVED(RELATION, RIGHT, V10, V11); \
	VUZP1 V11.B16, V10.B16, bytes.B16

#define SIXTEEN_64(RELATION, RIGHT, bytes) \
	HALVED(RELATION, RIGHT, V10, V11); \
	HALVED(RELATION, RIGHT, V12, V13); \
	VUZP1 V11.B16, V10.B16, V10.B16;   \
	VUZP1 V13.B16, V12.B16, V12.B16;   \
	VUZP1 V12.B16, V10.B16, bytes.B16

// NEON cannot gather a bit from each lane, so each byte keeps its weight and neighbours are added up.
#define BLOCKS(loop, SIXTEEN, RELATION, RIGHT) \
loop:                                     \
	SIXTEEN(RELATION, RIGHT, V16);    \
	SIXTEEN(RELATION, RIGHT, V17);    \
	SIXTEEN(RELATION, RIGHT, V18);    \
	SIXTEEN(RELATION, RIGHT, V19);    \
	VAND   V20.B16, V16.B16, V16.B16; \
	VAND   V20.B16, V17.B16, V17.B16; \
	VAND   V20.B16, V18.B16, V18.B16; \
	VAND   V20.B16, V19.B16, V19.B16; \
	VADDP  V17.B16, V16.B16, V16.B16; \
	VADDP  V19.B16, V18.B16, V18.B16; \
	VADDP  V18.B16, V16.B16, V16.B16; \
	VADDP  V16.B16, V16.B16, V16.B16; \
	VEOR   V21.B8, V16.B8, V16.B8;    \
	VST1.P [V16.B8], 8(R2);           \
	SUB    $64, R3;                   \
	CBNZ   R3, loop;                  \
	RET

// COMPARE tests relation R5 of the R3 rows at R0 and of R1. It writes the bitmap, XORed with R4, to R2.
#define COMPARE(SIXTEEN, RIGHT, EQUAL, LESS, GREATER) \
	CBZ  R3, done;                            \
	MOVD BIT_WEIGHTS, R6;                     \
	VDUP R6, V20.D2;                          \
	VDUP R4, V21.D2;                          \
	CMP  $const_less, R5;                     \
	BEQ  less;                                \
	CMP  $const_greater, R5;                  \
	BEQ  greater;                             \
	BLOCKS(equal, SIXTEEN, EQUAL, RIGHT);     \
	BLOCKS(less, SIXTEEN, LESS, RIGHT);       \
	BLOCKS(greater, SIXTEEN, GREATER, RIGHT); \
done:                                             \
	RET

TEXT ·compareInt32NEON(SB), NOSPLIT, $0-88
	MOVBU r+0(FP), R5
	MOVD  a_base+8(FP), R0
	MOVD  a_len+16(FP), R3
	MOVD  b_base+32(FP), R1
	MOVD  flip+56(FP), R4
	MOVD  out_base+64(FP), R2
	COMPARE(SIXTEEN_32, COLUMN, CMEQ_4S, LESS_INT32, CMGT_4S)

TEXT ·compareInt32ScalarNEON(SB), NOSPLIT, $0-72
	MOVBU r+0(FP), R5
	MOVD  a_base+8(FP), R0
	MOVD  a_len+16(FP), R3
	MOVW  b+32(FP), R1
	MOVD  flip+40(FP), R4
	MOVD  out_base+48(FP), R2
	BROADCAST(S4)
	COMPARE(SIXTEEN_32, SCALAR, CMEQ_4S, LESS_INT32, CMGT_4S)

TEXT ·compareInt64NEON(SB), NOSPLIT, $0-88
	MOVBU r+0(FP), R5
	MOVD  a_base+8(FP), R0
	MOVD  a_len+16(FP), R3
	MOVD  b_base+32(FP), R1
	MOVD  flip+56(FP), R4
	MOVD  out_base+64(FP), R2
	COMPARE(SIXTEEN_64, COLUMN, CMEQ_2D, LESS_INT64, CMGT_2D)

TEXT ·compareInt64ScalarNEON(SB), NOSPLIT, $0-72
	MOVBU r+0(FP), R5
	MOVD  a_base+8(FP), R0
	MOVD  a_len+16(FP), R3
	MOVD  b+32(FP), R1
	MOVD  flip+40(FP), R4
	MOVD  out_base+48(FP), R2
	BROADCAST(D2)
	COMPARE(SIXTEEN_64, SCALAR, CMEQ_2D, LESS_INT64, CMGT_2D)

TEXT ·compareFloat64NEON(SB), NOSPLIT, $0-88
	MOVBU r+0(FP), R5
	MOVD  a_base+8(FP), R0
	MOVD  a_len+16(FP), R3
	MOVD  b_base+32(FP), R1
	MOVD  flip+56(FP), R4
	MOVD  out_base+64(FP), R2
	COMPARE(SIXTEEN_64, COLUMN, EQUAL_FLOAT64, LESS_FLOAT64, GREATER_FLOAT64)

TEXT ·compareFloat64ScalarNEON(SB), NOSPLIT, $0-72
	MOVBU r+0(FP), R5
	MOVD  a_base+8(FP), R0
	MOVD  a_len+16(FP), R3
	MOVD  b+32(FP), R1
	MOVD  flip+40(FP), R4
	MOVD  out_base+48(FP), R2
	BROADCAST(D2)
	COMPARE(SIXTEEN_64, SCALAR, EQUAL_FLOAT64, LESS_FLOAT64, GREATER_FLOAT64)
