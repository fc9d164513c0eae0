//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Registers:
//   DI dst    R8 a    R9 b    R10 flip    R11 setLanes
//   CX end    BX the first of the eight rows in hand     DX rows listed
//   Y6 eight, Y7 BX, Y8 shift and Y9 limit, in every lane

// The tests leave in AX a mask of the rows in hand.
#define ABOVE32 \
	VMOVDQU   (R8)(BX*4), Y0; \
	VPSUBD    Y8, Y0, Y0; \
	VPCMPGTD  Y9, Y0, Y0; \
	VMOVMSKPS Y0, AX

#define ABOVE64 \
	LOAD64; \
	VPSUBQ   Y8, Y0, Y0; \
	VPSUBQ   Y8, Y1, Y1; \
	VPCMPGTQ Y9, Y0, Y0; \
	VPCMPGTQ Y9, Y1, Y1; \
	MASK64

#define PAIR32(compare) \
	VMOVDQU   (R8)(BX*4), Y0; \
	compare   (R9)(BX*4), Y0, Y0; \
	VMOVMSKPS Y0, AX

#define PAIR64(compare) \
	LOAD64; \
	compare (R9)(BX*8), Y0, Y0; \
	compare 32(R9)(BX*8), Y1, Y1; \
	MASK64

#define LOAD64 \
	VMOVDQU (R8)(BX*8), Y0; \
	VMOVDQU 32(R8)(BX*8), Y1

#define MASK64 \
	VMOVMSKPD Y0, AX; \
	VMOVMSKPD Y1, R12; \
	SHLL      $4, R12; \
	ORL       R12, AX

// LOOP stores eight row numbers, those that passed first, and advances dst past only those.
#define LOOP(label, test) \
label: \
	test; \
	XORL      R10, AX; \
	VPMOVZXBD (R11)(AX*8), Y0; \
	VPADDD    Y7, Y0, Y0; \
	VMOVDQU   Y0, (DI)(DX*4); \
	POPCNTL   AX, AX; \
	ADDQ      AX, DX; \
	VPADDD    Y6, Y7, Y7; \
	ADDQ      $const_lanes, BX; \
	CMPQ      BX, CX; \
	JLT       label; \
	JMP       done

#define CHOOSE(test, label) \
	CMPQ job_test(AX), $test; \
	JEQ  label

// func run(j *job, dst *int32, end int) int
TEXT ·run(SB), NOSPLIT, $0-32
	MOVQ         j+0(FP), AX
	MOVQ         dst+8(FP), DI
	MOVQ         end+16(FP), CX
	MOVQ         job_a(AX), R8
	MOVQ         job_b(AX), R9
	MOVQ         job_flip(AX), R10
	MOVQ         job_setLanes(AX), R11
	MOVQ         $const_lanes, BX
	VMOVQ        BX, X6
	VPBROADCASTD X6, Y6
	VPXOR        Y7, Y7, Y7
	XORL         BX, BX
	XORL         DX, DX

	CHOOSE(const_greater32, greater32)
	CHOOSE(const_greater64, greater64)
	CHOOSE(const_equal32, equal32)
	CHOOSE(const_equal64, equal64)
	VPBROADCASTQ job_shift(AX), Y8
	VPBROADCASTQ job_limit(AX), Y9
	CHOOSE(const_above64, above64)
	VPBROADCASTD X8, Y8
	VPBROADCASTD X9, Y9

	LOOP(above32, ABOVE32)
	LOOP(above64, ABOVE64)
	LOOP(greater32, PAIR32(VPCMPGTD))
	LOOP(greater64, PAIR64(VPCMPGTQ))
	LOOP(equal32, PAIR32(VPCMPEQD))
	LOOP(equal64, PAIR64(VPCMPEQQ))

done:
	VZEROUPPER
	MOVQ DX, ret+24(FP)
	RET
