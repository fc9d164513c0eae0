//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "lanes_amd64.h"

// Registers:
//   DI dst    R8 a    R9 b    R10 flip    R11 setLanes    SI words
//   CX end    BX the first of the eight rows in hand     DX rows listed
//   Y6 eight, Y7 BX, Y8 shift and Y9 limit, in every lane
//   Y10 the number of a lane's highest bit    Y11 the upper half of limit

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

#define BITMAP32 \
	VMOVDQU    (R8)(BX*4), Y0; \
	VPSUBD     Y8, Y0, Y0; \
	VPSRLD     $5, Y0, Y1; \
	VPMINUD    Y9, Y1, Y1; \
	VPCMPEQD   Y3, Y3, Y3; \
	VPXOR      Y2, Y2, Y2; \
	VPGATHERDD Y3, (SI)(Y1*4), Y2; \
	VPANDN     Y10, Y0, Y0; \
	VPSLLVD    Y0, Y2, Y0; \
	VMOVMSKPS  Y0, AX

// GATHER loads Y4 with the words whose numbers are in Y2.
#define GATHER \
	VPCMPEQD   Y3, Y3, Y3; \
	VPXOR      Y4, Y4, Y4; \
	VPGATHERQQ Y3, (SI)(Y2*8), Y4

#define IN_BITMAP(x) \
	VPSUBQ    Y8, x, x; \
	VPSRLQ    $6, x, Y2; \
	VPCMPGTQ  Y9, Y2, Y3; \
	VBLENDVPD Y3, Y9, Y2, Y2; \
	GATHER; \
	VPANDN    Y10, x, x; \
	VPSLLVQ   x, Y4, x

#define BITMAP64 \
	LOAD64; \
	IN_BITMAP(Y0); \
	IN_BITMAP(Y1); \
	MASK64

// BLOOM_BIT shifts Y4 so that the bit which a part of the hash chooses is the lowest.
#define BLOOM_BIT(hash, from, result) \
	VPSRLQ  $from, hash, result; \
	VPAND   Y10, result, result; \
	VPSRLVQ result, Y4, result

#define IN_BLOOM(x) \
	MULTIPLY(x, Y9, Y11, Y2, Y3); \
	VPSRLVQ Y8, x, Y2; \
	GATHER; \
	BLOOM_BIT(x, 20, Y2); \
	BLOOM_BIT(x, 26, Y3); \
	BLOOM_BIT(x, 32, x); \
	VPAND   Y2, Y3, Y3; \
	VPAND   Y3, x, x; \
	VPSLLQ  $63, x, x

#define BLOOM(load) \
	load; \
	IN_BLOOM(Y0); \
	IN_BLOOM(Y1); \
	MASK64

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
	MOVQ         job_words(AX), SI
	VPCMPEQD     Y3, Y3, Y3
	VPSRLQ       $58, Y3, Y10
	VPSRLQ       $32, Y9, Y11
	CHOOSE(const_bitmap64, bitmap64)
	CHOOSE(const_bloom32, bloom32)
	CHOOSE(const_bloom64, bloom64)
	VPBROADCASTD X8, Y8
	VPBROADCASTD X9, Y9
	VPSRLD       $27, Y3, Y10
	CHOOSE(const_bitmap32, bitmap32)

	LOOP(above32, ABOVE32)
	LOOP(above64, ABOVE64)
	LOOP(greater32, PAIR32(VPCMPGTD))
	LOOP(greater64, PAIR64(VPCMPGTQ))
	LOOP(equal32, PAIR32(VPCMPEQD))
	LOOP(equal64, PAIR64(VPCMPEQQ))
	LOOP(bitmap32, BITMAP32)
	LOOP(bitmap64, BITMAP64)
	LOOP(bloom32, BLOOM(WIDEN32))
	LOOP(bloom64, BLOOM(LOAD64))

done:
	VZEROUPPER
	MOVQ DX, ret+24(FP)
	RET
