//go:build !purego

#include "textflag.h"

// SPREAD copies the byte in AX to all sixteen lanes. Every amd64 processor has these instructions.
#define SPREAD(lanes) \
	IMULL  $0x01010101, AX; \
	MOVQ   AX, lanes; \
	PSHUFD $0, lanes, lanes

// func findPair(s string, places, gap int, first, last byte) int
TEXT ·findPair(SB), NOSPLIT, $0-48
	MOVQ    s_base+0(FP), SI
	MOVQ    places+16(FP), CX
	MOVQ    gap+24(FP), DI
	ADDQ    SI, DI
	MOVBLZX first+32(FP), AX
	SPREAD(X2)
	MOVBLZX last+33(FP), AX
	SPREAD(X3)
	LEAQ    -16(CX), DX
	XORL    BX, BX

next:
	// The last group overlaps the one before it, so that nothing past the end is read.
	CMPQ     BX, DX
	CMOVQGT  DX, BX
	MOVOU    (SI)(BX*1), X0
	MOVOU    (DI)(BX*1), X1
	PCMPEQB  X2, X0
	PCMPEQB  X3, X1
	PAND     X1, X0
	PMOVMSKB X0, AX
	TESTL    AX, AX
	JNZ      found
	ADDQ     $16, BX
	CMPQ     BX, CX
	JLT      next
	MOVQ     CX, ret+40(FP)
	RET

found:
	BSFL AX, AX
	ADDQ BX, AX
	MOVQ AX, ret+40(FP)
	RET
