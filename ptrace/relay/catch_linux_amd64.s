#include "go_asm.h"
#include "textflag.h"

#define SYS_write 1

TEXT ·catchAny(SB), NOSPLIT|NOFRAME, $0-0
	MOVL ·pipeEnd(SB), DI
	MOVL $const_siginfoSize, DX
	MOVL $SYS_write, AX
	SYSCALL
	RET

TEXT ·catchSent(SB), NOSPLIT|NOFRAME, $0-0
	MOVL siginfo_Code(SI), AX
	SUBL $const_siQueue, AX
	CMPL AX, $1               // SI_USER is the next
	JHI  own
	JMP  ·catchAny(SB)

own:
	MOVQ ·goHandler(SB), AX
	JMP  AX

TEXT ·handlers(SB), NOSPLIT, $0-16
	LEAQ ·catchAny(SB), AX
	MOVQ AX, anySignal+0(FP)
	LEAQ ·catchSent(SB), AX
	MOVQ AX, sentSignal+8(FP)
	RET
