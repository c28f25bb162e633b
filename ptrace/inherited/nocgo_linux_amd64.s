//go:build !cgo

#include "go_asm.h"
#include "textflag.h"

#define SYS_mmap           9
#define SYS_rt_sigaction   13
#define SYS_rt_sigprocmask 14

DATA  _cgo_mmap(SB)/8, $·firstMmap(SB)
GLOBL _cgo_mmap(SB), NOPTR, $8

// It is called as C's mmap is, and returns an errno for a failure.
TEXT ·firstMmap(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ $0, _cgo_mmap(SB)
	MOVQ CX, R10
	MOVL $SYS_mmap, AX
	SYSCALL
	CMPQ AX, $-4096
	JLS  2(PC)
	NEGQ AX
	MOVQ AX, R9

	XORL DI, DI
	XORL SI, SI
	LEAQ ·first+state_blocked(SB), DX
	MOVL $8, R10
	MOVL $SYS_rt_sigprocmask, AX
	SYSCALL
	LEAQ ·first+state_actions(SB), DX

next:
	INCL DI
	MOVL $SYS_rt_sigaction, AX
	SYSCALL
	ADDQ $32, DX
	CMPL DI, $const_signalCount
	JNE  next

	MOVQ R9, AX
	RET
