// A reduction keeps four vectors of totals, so that none waits for another.

// MERGE_64 merges the four totals from number first on, which is also named, into its lowest lane.
#define MERGE_64(OP, first, named) \
	OP(first+1, first, first);             \
	OP(first+3, first+2, first+2);         \
	OP(first+2, first, first);             \
	VEXT $8, named.B16, named.B16, V0.B16; \
	OP(0, first, first)

#define MERGE_32(OP, first, named) \
	MERGE_64(OP, first, named);            \
	VEXT $4, named.B16, named.B16, V0.B16; \
	OP(0, first, first)

// ROW_BITS loads V28 to V31 from a table that has, in each lane, its row's bit of a mask.
#define ROW_BITS(table) \
	MOVD $table(SB), R4; \
	VLD1 (R4), [V28.B16, V29.B16, V30.B16, V31.B16]

// SELECTED reads so many bytes of the mask at R1, and sets the lanes of V4 to V7 to all ones for its rows.
#define SELECTED(bytes, repeated, lanes) \
	VLD1R.P bytes(R1), [V7.repeated];      \
	VCMTST  V28.lanes, V7.lanes, V4.lanes; \
	VCMTST  V29.lanes, V7.lanes, V5.lanes; \
	VCMTST  V30.lanes, V7.lanes, V6.lanes; \
	VCMTST  V31.lanes, V7.lanes, V7.lanes
