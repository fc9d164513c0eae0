// LOAD64 and WIDEN32 put the eight elements of R8 from BX on into Y0 and Y1, with 64 bits each.
#define LOAD64 \
	VMOVDQU (R8)(BX*8), Y0; \
	VMOVDQU 32(R8)(BX*8), Y1

#define WIDEN32 \
	VPMOVSXDQ (R8)(BX*4), Y0; \
	VPMOVSXDQ 16(R8)(BX*4), Y1

// MULTIPLY multiplies x by y, of which yHigh has the upper halves. AVX2 multiplies only halves.
#define MULTIPLY(x, y, yHigh, t1, t2) \
	VPSRLQ   $32, x, t1; \
	VPMULUDQ y, t1, t1; \
	VPMULUDQ yHigh, x, t2; \
	VPMULUDQ y, x, x; \
	VPADDQ   t2, t1, t1; \
	VPSLLQ   $32, t1, t1; \
	VPADDQ   t1, x, x
