#include "textflag.h"

// These read what their namesakes in machine/routine/x86.h read.

// func processor() uint32
TEXT ·processor(SB), NOSPLIT, $0-4
	MOVL $0x7b, AX
	LSLL AX, AX
	MOVL AX, ret+0(FP)
	RET

// func relax()
TEXT ·relax(SB), NOSPLIT, $0-0
	PAUSE
	RET

// func ticks() uint64
TEXT ·ticks(SB), NOSPLIT, $0-8
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET
