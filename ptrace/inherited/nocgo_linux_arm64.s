//go:build !cgo

#include "go_asm.h"
#include "textflag.h"

#define SYS_rt_sigaction   134
#define SYS_rt_sigprocmask 135
#define SYS_mmap           222

DATA  _cgo_mmap(SB)/8, $·firstMmap(SB)
GLOBL _cgo_mmap(SB), NOPTR, $8

// It is called as C's mmap is, and returns an errno for a failure.
TEXT ·firstMmap(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $_cgo_mmap(SB), R9
	MOVD ZR, (R9)
	MOVD $SYS_mmap, R8
	SVC
	CMN  $4095, R0
	CNEG CS, R0, R9

	MOVD ZR, R0
	MOVD ZR, R1
	MOVD $·first+state_blocked(SB), R2
	MOVD $8, R3
	MOVD $SYS_rt_sigprocmask, R8
	SVC
	MOVD $·first+state_actions(SB), R2
	MOVD $SYS_rt_sigaction, R8
	MOVD ZR, R4

next:
	ADD  $1, R4
	MOVD R4, R0
	SVC
	ADD  $32, R2
	CMP  $const_signalCount, R4
	BNE  next

	MOVD R9, R0
	RET
