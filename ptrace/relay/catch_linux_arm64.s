#include "go_asm.h"
#include "textflag.h"

#define SYS_write 64

TEXT ·catchAny(SB), NOSPLIT|NOFRAME, $0-0
	MOVW ·pipeEnd(SB), R0
	MOVD $const_siginfoSize, R2
	MOVD $SYS_write, R8
	SVC
	RET

TEXT ·catchSent(SB), NOSPLIT|NOFRAME, $0-0
	MOVW siginfo_Code(R1), R9
	SUBW $const_siQueue, R9
	CMPW $1, R9               // SI_USER is the next
	BHI  own
	B    ·catchAny(SB)

own:
	MOVD ·goHandler(SB), R9
	B    (R9)

TEXT ·handlers(SB), NOSPLIT, $0-16
	MOVD $·catchAny(SB), R0
	MOVD R0, anySignal+0(FP)
	MOVD $·catchSent(SB), R0
	MOVD R0, sentSignal+8(FP)
	RET
