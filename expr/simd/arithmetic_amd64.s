//go:build !purego

#include "textflag.h"
#include "lanes_amd64.h"

// Registers:
//   R8 a    R9 b    DI result    CX n    BX the first of the elements in hand    Y14 zero

// NOTE_BITS adds to used the bits in which x differs from its sign.
#define NOTE_BITS(x, used) \
	VPCMPGTQ x, Y14, Y5; \
	VPXOR    x, Y5, Y5; \
	VPOR     Y5, used, used

#define NEXT(count, label) \
	ADDQ $count, BX; \
	CMPQ BX, CX; \
	JLT  label

// func multiply64(a, b, result unsafe.Pointer, n int, bitsA, bitsB *quad)
TEXT ·multiply64(SB), NOSPLIT, $0-48
	MOVQ  a+0(FP), R8
	MOVQ  b+8(FP), R9
	MOVQ  result+16(FP), DI
	MOVQ  n+24(FP), CX
	XORL  BX, BX
	VPXOR Y14, Y14, Y14
	VPXOR Y6, Y6, Y6
	VPXOR Y7, Y7, Y7

loop:
	VMOVDQU (R8)(BX*8), Y0
	VMOVDQU (R9)(BX*8), Y1
	NOTE_BITS(Y0, Y6)
	NOTE_BITS(Y1, Y7)
	VPSRLQ  $32, Y1, Y2
	MULTIPLY(Y0, Y1, Y2, Y3, Y4)
	VMOVDQU Y0, (DI)(BX*8)
	NEXT(4, loop)

	MOVQ    bitsA+32(FP), AX
	VMOVDQU Y6, (AX)
	MOVQ    bitsB+40(FP), AX
	VMOVDQU Y7, (AX)
	VZEROUPPER
	RET

// func combine64(a, b, result *int64, n int, factorA, factorB int64, used *quad)
TEXT ·combine64(SB), NOSPLIT, $0-56
	MOVQ         a+0(FP), R8
	MOVQ         b+8(FP), R9
	MOVQ         result+16(FP), DI
	MOVQ         n+24(FP), CX
	MOVQ         factorA+32(FP), AX
	VMOVQ        AX, X8
	MOVQ         factorB+40(FP), AX
	VMOVQ        AX, X10
	VPBROADCASTQ X8, Y8
	VPBROADCASTQ X10, Y10
	VPSRLQ       $32, Y8, Y9
	VPSRLQ       $32, Y10, Y11
	XORL         BX, BX
	VPXOR        Y14, Y14, Y14
	VPXOR        Y6, Y6, Y6
	VPXOR        Y7, Y7, Y7

loop:
	VMOVDQU (R8)(BX*8), Y0
	VMOVDQU (R9)(BX*8), Y1
	NOTE_BITS(Y0, Y6)
	NOTE_BITS(Y1, Y7)
	MULTIPLY(Y0, Y8, Y9, Y3, Y4)
	MULTIPLY(Y1, Y10, Y11, Y3, Y4)
	VPADDQ  Y1, Y0, Y0
	VMOVDQU Y0, (DI)(BX*8)
	NEXT(4, loop)

	VPOR    Y7, Y6, Y6
	MOVQ    used+48(FP), AX
	VMOVDQU Y6, (AX)
	VZEROUPPER
	RET

#define ADD_EIGHT \
	VPADDQ Y0, Y8, Y8; \
	VPADDQ Y1, Y9, Y9; \
	NOTE_BITS(Y0, Y6); \
	NOTE_BITS(Y1, Y7)

// func sumLanes(values unsafe.Pointer, n, widthLog int, sum, used *quad)
TEXT ·sumLanes(SB), NOSPLIT, $0-40
	MOVQ  values+0(FP), R8
	MOVQ  n+8(FP), CX
	XORL  BX, BX
	VPXOR Y14, Y14, Y14
	VPXOR Y6, Y6, Y6
	VPXOR Y7, Y7, Y7
	VPXOR Y8, Y8, Y8
	VPXOR Y9, Y9, Y9
	CMPQ  widthLog+16(FP), $3
	JEQ   wide

narrow:
	WIDEN32
	ADD_EIGHT
	NEXT(8, narrow)
	JMP done

wide:
	LOAD64
	ADD_EIGHT
	NEXT(8, wide)

done:
	VPADDQ  Y9, Y8, Y8
	VPOR    Y7, Y6, Y6
	MOVQ    sum+24(FP), AX
	VMOVDQU Y8, (AX)
	MOVQ    used+32(FP), AX
	VMOVDQU Y6, (AX)
	VZEROUPPER
	RET

#define KEEP_LEAST(x, least) \
	VPCMPGTQ  x, least, Y5; \
	VBLENDVPD Y5, x, least, least

#define KEEP_MOST(x, most) \
	VPCMPGTQ  most, x, Y5; \
	VBLENDVPD Y5, x, most, most

// func rangeLanes(values unsafe.Pointer, n, widthLog int, least, most *quad)
TEXT ·rangeLanes(SB), NOSPLIT, $0-40
	MOVQ    values+0(FP), R8
	MOVQ    n+8(FP), CX
	XORL    BX, BX
	VMOVDQU (R8), Y6
	VMOVDQA Y6, Y7
	VMOVDQA Y6, Y8
	VMOVDQA Y6, Y9
	CMPQ    widthLog+16(FP), $3
	JEQ     wide

narrow:
	VPMINSD (R8)(BX*4), Y6, Y6
	VPMAXSD (R8)(BX*4), Y8, Y8
	NEXT(8, narrow)

	VEXTRACTI128 $1, Y6, X7
	VEXTRACTI128 $1, Y8, X9
	VPMOVSXDQ    X6, Y6
	VPMOVSXDQ    X7, Y7
	VPMOVSXDQ    X8, Y8
	VPMOVSXDQ    X9, Y9
	JMP          done

wide:
	LOAD64
	KEEP_LEAST(Y0, Y6)
	KEEP_LEAST(Y1, Y7)
	KEEP_MOST(Y0, Y8)
	KEEP_MOST(Y1, Y9)
	NEXT(8, wide)

done:
	KEEP_LEAST(Y7, Y6)
	KEEP_MOST(Y9, Y8)
	MOVQ    least+24(FP), AX
	VMOVDQU Y6, (AX)
	MOVQ    most+32(FP), AX
	VMOVDQU Y8, (AX)
	VZEROUPPER
	RET
