// Vector instructions by register number, in Go's order: d = n op m. Go's assembler lacks most of
// them. The rest are here so that a macro can take any of them as an argument.

#define ENCODE(opcode, m, n, d) WORD $((opcode) | (m)<<16 | (n)<<5 | (d))

#define AND_16B(m, n, d) ENCODE(0x4e201c00, m, n, d)
#define BIC_16B(m, n, d) ENCODE(0x4e601c00, m, n, d)
#define ORR_16B(m, n, d) ENCODE(0x4ea01c00, m, n, d)
#define ORN_16B(m, n, d) ENCODE(0x4ee01c00, m, n, d)
#define EOR_16B(m, n, d) ENCODE(0x6e201c00, m, n, d)

// BIT_16B copies n to d where m is set.
#define BIT_16B(m, n, d) ENCODE(0x6ea01c00, m, n, d)

#define ADD_4S(m, n, d)  ENCODE(0x4ea08400, m, n, d)
#define SUB_4S(m, n, d)  ENCODE(0x6ea08400, m, n, d)
#define MUL_4S(m, n, d)  ENCODE(0x4ea09c00, m, n, d)
#define MLA_4S(m, n, d)  ENCODE(0x4ea09400, m, n, d)
#define SMIN_4S(m, n, d) ENCODE(0x4ea06c00, m, n, d)
#define SMAX_4S(m, n, d) ENCODE(0x4ea06400, m, n, d)
#define UMAX_4S(m, n, d) ENCODE(0x6ea06400, m, n, d)
#define CMEQ_4S(m, n, d) ENCODE(0x6ea08c00, m, n, d)
#define CMGT_4S(m, n, d) ENCODE(0x4ea03400, m, n, d)

// USHL_4S shifts each lane of n left by that of m, or right if that is negative.
#define USHL_4S(m, n, d) ENCODE(0x6ea04400, m, n, d)

#define ADD_2D(m, n, d)  ENCODE(0x4ee08400, m, n, d)
#define SUB_2D(m, n, d)  ENCODE(0x6ee08400, m, n, d)
#define CMEQ_2D(m, n, d) ENCODE(0x6ee08c00, m, n, d)
#define CMGT_2D(m, n, d) ENCODE(0x4ee03400, m, n, d)

#define FADD_2D(m, n, d)  ENCODE(0x4e60d400, m, n, d)
#define FSUB_2D(m, n, d)  ENCODE(0x4ee0d400, m, n, d)
#define FMUL_2D(m, n, d)  ENCODE(0x6e60dc00, m, n, d)
#define FDIV_2D(m, n, d)  ENCODE(0x6e60fc00, m, n, d)
#define FCMEQ_2D(m, n, d) ENCODE(0x4e60e400, m, n, d)
#define FCMGE_2D(m, n, d) ENCODE(0x6e60e400, m, n, d)

// These widen the lower two lanes of 32 bits, or with a 2 the upper two. SHLL shifts left by 32.
#define SXTL_2D(n, d)      ENCODE(0x0f20a400, 0, n, d)
#define SXTL2_2D(n, d)     ENCODE(0x4f20a400, 0, n, d)
#define SHLL_2D(n, d)      ENCODE(0x2ea13800, 0, n, d)
#define SHLL2_2D(n, d)     ENCODE(0x6ea13800, 0, n, d)
#define UMLAL_2D(m, n, d)  ENCODE(0x2ea08000, m, n, d)
#define UMLAL2_2D(m, n, d) ENCODE(0x6ea08000, m, n, d)

// FOUR applies OP to four consecutive registers from each of m, n and d.
#define FOUR(OP, m, n, d) \
	OP(m, n, d);       \
	OP(m+1, n+1, d+1); \
	OP(m+2, n+2, d+2); \
	OP(m+3, n+3, d+3)
