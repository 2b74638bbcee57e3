#include "textflag.h"
#include "neon_arm64.h"
#include "reduce_arm64.h"

// NEON has no minimum or maximum of 64 bits. In these, d is n.
#define SMIN_2D(m, n, d) \
	CMGT_2D(m, n, 8); \
	BIT_16B(8, m, d)

#define SMAX_2D(m, n, d) \
	CMGT_2D(n, m, 8); \
	BIT_16B(8, m, d)

// START sets the lows, V16 to V19, to R5, and the highs, V20 to V23, to R6.
#define START(lanes) \
	VDUP R5, V16.lanes; \
	VDUP R5, V17.lanes; \
	VDUP R5, V18.lanes; \
	VDUP R5, V19.lanes; \
	VDUP R6, V20.lanes; \
	VDUP R6, V21.lanes; \
	VDUP R6, V22.lanes; \
	VDUP R6, V23.lanes

TEXT ·boundsInt32NEON(SB), NOSPLIT, $0-64
	MOVD a_base+0(FP), R0
	MOVD a_len+8(FP), R3
	MOVD mask_base+24(FP), R1
	MOVW least+48(FP), R5
	MOVW most+52(FP), R6
	START(S4)
	ROW_BITS(·rowBits32)
	CBZ  R3, done

loop:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	SELECTED(2, H8, S4)
	FOUR(SMIN_4S, 0, 16, 8)
	FOUR(SMAX_4S, 0, 20, 12)
	FOUR(BIT_16B, 4, 8, 16)
	FOUR(BIT_16B, 4, 12, 20)
	SUB    $16, R3
	CBNZ   R3, loop

done:
	MERGE_32(SMIN_4S, 16, V16)
	MERGE_32(SMAX_4S, 20, V20)
	FMOVS F16, low+56(FP)
	FMOVS F20, high+60(FP)
	RET

TEXT ·boundsInt64NEON(SB), NOSPLIT, $0-80
	MOVD a_base+0(FP), R0
	MOVD a_len+8(FP), R3
	MOVD mask_base+24(FP), R1
	MOVD least+48(FP), R5
	MOVD most+56(FP), R6
	START(D2)
	ROW_BITS(·rowBits64)
	CBZ  R3, done

loop:
	VLD1.P 64(R0), [V0.D2, V1.D2, V2.D2, V3.D2]
	SELECTED(1, B16, D2)
	FOUR(CMGT_2D, 0, 16, 8)
	FOUR(CMGT_2D, 20, 0, 12)
	FOUR(AND_16B, 4, 8, 8)
	FOUR(AND_16B, 4, 12, 12)
	FOUR(BIT_16B, 8, 0, 16)
	FOUR(BIT_16B, 12, 0, 20)
	SUB    $8, R3
	CBNZ   R3, loop

done:
	MERGE_64(SMIN_2D, 16, V16)
	MERGE_64(SMAX_2D, 20, V20)
	FMOVD F16, low+64(FP)
	FMOVD F20, high+72(FP)
	RET
