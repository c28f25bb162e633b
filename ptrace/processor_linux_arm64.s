#include "textflag.h"

// func relax()
TEXT ·relax(SB), NOSPLIT, $0-0
	ISB $15
	RET

// func ticks() uint64
TEXT ·ticks(SB), NOSPLIT, $0-8
	ISB  $15
	MRS  CNTVCT_EL0, R0
	MOVD R0, ret+0(FP)
	RET
