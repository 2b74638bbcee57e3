#include "textflag.h"
#include "neon_arm64.h"
#include "reduce_arm64.h"

// REDUCE merges the R3 rows at R0 into V16 to V19, which start at zero. PREPARE first changes V0 to V3.
#define REDUCE(OP, PREPARE, rows) \
	FOUR(EOR_16B, 16, 16, 16);                       \
	CBZ    R3, done;                                 \
loop:                                                    \
	VLD1.P 64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	PREPARE;                                         \
	FOUR(OP, 0, 16, 16);                             \
	SUB    $rows, R3;                                \
	CBNZ   R3, loop;                                 \
done:

#define UNCHANGED

// V20 to V23 hold zeros.
#define FLIP_NEGATIVE(CMGT) \
	FOUR(CMGT, 0, 20, 4); \
	FOUR(EOR_16B, 4, 0, 0)

#define ZERO_UNSELECTED \
	SELECTED(1, B16, D2); \
	FOUR(AND_16B, 4, 0, 0)

TEXT ·magnitudeInt32NEON(SB), NOSPLIT, $0-28
	MOVD  a_base+0(FP), R0
	MOVD  a_len+8(FP), R3
	FOUR(EOR_16B, 20, 20, 20)
	REDUCE(ORR_16B, FLIP_NEGATIVE(CMGT_4S), 16)
	MERGE_32(ORR_16B, 16, V16)
	FMOVS F16, ret+24(FP)
	RET

TEXT ·magnitudeInt64NEON(SB), NOSPLIT, $0-32
	MOVD  a_base+0(FP), R0
	MOVD  a_len+8(FP), R3
	FOUR(EOR_16B, 20, 20, 20)
	REDUCE(ORR_16B, FLIP_NEGATIVE(CMGT_2D), 8)
	MERGE_64(ORR_16B, 16, V16)
	FMOVD F16, ret+24(FP)
	RET

TEXT ·maxUnsigned32NEON(SB), NOSPLIT, $0-28
	MOVD  a_base+0(FP), R0
	MOVD  a_len+8(FP), R3
	REDUCE(UMAX_4S, UNCHANGED, 16)
	MERGE_32(UMAX_4S, 16, V16)
	FMOVS F16, ret+24(FP)
	RET

TEXT ·sumInt64NEON(SB), NOSPLIT, $0-32
	MOVD  a_base+0(FP), R0
	MOVD  a_len+8(FP), R3
	REDUCE(ADD_2D, UNCHANGED, 8)
	MERGE_64(ADD_2D, 16, V16)
	FMOVD F16, ret+24(FP)
	RET

TEXT ·sumInt64MaskedNEON(SB), NOSPLIT, $0-56
	MOVD  a_base+0(FP), R0
	MOVD  a_len+8(FP), R3
	MOVD  mask_base+24(FP), R1
	ROW_BITS(·rowBits64)
	REDUCE(ADD_2D, ZERO_UNSELECTED, 8)
	MERGE_64(ADD_2D, 16, V16)
	FMOVD F16, ret+48(FP)
	RET
