#include "textflag.h"
#include "neon_arm64.h"

// COMBINE sets the R3 rows at R2 to those at R0 OP those at R1. Four vectors hold so many rows.
#define COMBINE(OP, rows) \
	CBZ    R3, done;                                 \
loop:                                                    \
	VLD1.P 64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	VLD1.P 64(R1), [V4.B16, V5.B16, V6.B16, V7.B16]; \
	FOUR(OP, 4, 0, 0);                               \
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R2); \
	SUB    $rows, R3;                                \
	CBNZ   R3, loop;                                 \
done:                                                    \
	RET

TEXT ·addInt32NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	COMBINE(ADD_4S, 16)

TEXT ·subtractInt32NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	COMBINE(SUB_4S, 16)

TEXT ·multiplyInt32NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	COMBINE(MUL_4S, 16)

TEXT ·addInt64NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	COMBINE(ADD_2D, 8)

TEXT ·subtractInt64NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	COMBINE(SUB_2D, 8)

TEXT ·addFloat64NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	COMBINE(FADD_2D, 8)

TEXT ·subtractFloat64NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	COMBINE(FSUB_2D, 8)

TEXT ·multiplyFloat64NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	COMBINE(FMUL_2D, 8)

TEXT ·divideFloat64NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	COMBINE(FDIV_2D, 8)

// NEON multiplies at most 32 bits, so the loads part each row into its low and high halves.
TEXT ·multiplyInt64NEON(SB), NOSPLIT, $0-72
	MOVD a_base+0(FP), R0
	MOVD b_base+24(FP), R1
	MOVD out_base+48(FP), R2
	MOVD a_len+8(FP), R3
	CBZ  R3, done

loop:
	VLD2.P 32(R0), [V0.S4, V1.S4]
	VLD2.P 32(R1), [V2.S4, V3.S4]
	MUL_4S(3, 0, 4)
	MLA_4S(2, 1, 4)
	SHLL_2D(4, 5)
	SHLL2_2D(4, 6)
	UMLAL_2D(2, 0, 5)
	UMLAL2_2D(2, 0, 6)
	VST1.P [V5.D2, V6.D2], 32(R2)
	SUB    $4, R3
	CBNZ   R3, loop

done:
	RET

TEXT ·widenInt32NEON(SB), NOSPLIT, $0-48
	MOVD a_base+0(FP), R0
	MOVD out_base+24(FP), R2
	MOVD a_len+8(FP), R3
	CBZ  R3, done

loop:
	VLD1.P 32(R0), [V0.S4, V1.S4]
	SXTL_2D(0, 2)
	SXTL2_2D(0, 3)
	SXTL_2D(1, 4)
	SXTL2_2D(1, 5)
	VST1.P [V2.D2, V3.D2, V4.D2, V5.D2], 64(R2)
	SUB    $8, R3
	CBNZ   R3, loop

done:
	RET
