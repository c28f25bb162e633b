#include "go_asm.h"
#include "textflag.h"

#define SYS_gettid 186
#define SYS_futex  202

// SPINS is how long a probe polls for the tracer before it sleeps: a hundred
// microseconds or so.
#define SPINS 5000

// The stack once the routine has saved its eleven words, and what the
// trampoline pushed before it.
#define TAG  (const_probeSaved+8)(SP)
#define ARGS (const_probeSaved+16)(SP)

// CONFIG is at an offset in the probe area, whose probeConfig lies just before the routine.
#define CONFIG(field) (field-const_configSize)(R8)

// CPU reads which processor this is, from where Linux keeps it for getcpu.
#define CPU(reg) MOVL $0x7b, reg; LSLL reg, reg

// WAKE ends the tracer's sleep.
#define WAKE \
	MOVL $0, ringMemory_asleep(R9); \
	LEAQ ringMemory_asleep(R9), DI; \
	MOVL $const_futexWake, SI;      \
	MOVL $1, DX;                    \
	MOVL $SYS_futex, AX;            \
	SYSCALL

// NAP sleeps a while if the word at DI is DX, and then tests for the tracer's death.
#define NAP \
	MOVL  $const_futexWait, SI;     \
	LEAQ  ringMemory_nap(R9), R10;  \
	MOVL  $SYS_futex, AX;           \
	SYSCALL;                        \
	TESTL $const_ownerDied, ringMemory_tracer(R9)

// probe is never called in ldtui. Its bytes are copied into each traced process,
// where trampolines call it to append a record to the ring. It preserves every
// register and flag, touches no errno, and raises no signal.
TEXT ·probe(SB), NOSPLIT|NOFRAME, $0-0
	PUSHQ AX
	LAHF                           // the flags, without PUSHF, which would leak a single step's trap flag
	SETOS AX
	PUSHQ AX
	PUSHQ BX
	PUSHQ CX
	PUSHQ DX
	PUSHQ SI
	PUSHQ DI
	PUSHQ R8
	PUSHQ R9
	PUSHQ R10
	PUSHQ R11

	LEAQ  ·probe(SB), R8           // PC-relative, so this copy of the routine
	MOVQ  CONFIG(probeConfig_ring), R9
	TESTL $const_ownerDied, ringMemory_tracer(R9)
	JNE   done                     // the tracer is gone: pass through

	MOVL  TAG, AX
	TESTL $const_tagGated, AX
	JEQ   filter
	CMPL  CONFIG(probeConfig_gate), $0
	JEQ   done

filter:
	SHRL $16, AX                   // the hook's Only value
	JEQ  wanted
	CMPL AX, ARGS
	JNE  done

wanted:
	CMPL CONFIG(probeConfig_silent), $0
	JEQ  claim
	BYTE $0xcc                     // int3: a seccomp filter could punish the system calls below
	JMP  done

claim:
	MOVL  CONFIG(const_onlyThread), AX
	TESTL AX, AX
	JNE   identified
	MOVL  $SYS_gettid, AX
	SYSCALL

identified:
	MOVL     AX, R10
	MOVL     $1, R11
	LOCK
	XADDL    R11, ringMemory_claimed(R9)
	ANDL     $(const_recordCount-1), R11
	MOVL     R11, BX
	SHLL     $const_recordShift, BX
	LEAQ     ringMemory_records(R9)(BX*1), BX
	XORL     AX, AX
	LOCK
	CMPXCHGL R10, record_owner(BX)
	JEQ      fill

	MOVL $1, ringMemory_full(R9)   // sleep until there is room, and try the next record
	WAKE
	MOVL $1, DX
	LEAQ ringMemory_full(R9), DI
	NAP
	JEQ  claim
	JMP  done

fill: // BX is the record, R11 its index, R10 the thread's ID
	RDTSC
	MOVL AX, record_ticks(BX)
	MOVL DX, (record_ticks+4)(BX)
	CPU(DI)
	MOVL DI, record_cpu(BX)
	MOVL CONFIG(probeConfig_token), AX
	MOVL AX, record_token(BX)
	LEAQ (const_probeSaved+8+const_probeFrame)(SP), AX
	MOVQ AX, record_sp(BX)
	LEAQ ARGS, SI
	XORL CX, CX

copyArg:
	MOVQ (SI)(CX*8), AX
	MOVQ AX, record_args(BX)(CX*8)
	INCL CX
	CMPL CX, $const_MaxArgs
	JNE  copyArg

	MOVL  TAG, R8                  // from here on R8 is the tag
	CMPL  ringMemory_holdAll(R9), $0
	JEQ   text
	ORL   $const_tagWait, R8

text:
	TESTL $const_tagText, R8
	JEQ   publish
	MOVB  $0, record_text(BX)
	MOVQ  ARGS, SI
	TESTQ SI, SI
	JEQ   publish
	XORL  CX, CX

copyByte:
	MOVB  (SI)(CX*1), AX           // cutTextShort deals with a fault here
	MOVB  AX, record_text(BX)(CX*1)
	TESTB AX, AX
	JEQ   publish
	INCL  CX
	CMPL  CX, $const_textSize
	JNE   copyByte
	ORL   $const_tagWait, R8       // too long: wait while the tracer reads it

publish:
	MOVL R8, record_tag(BX)
	INCL R11
	MOVL ringMemory_newest(R9), AX

push:
	MOVL     AX, record_next(BX)
	LOCK
	CMPXCHGL R11, ringMemory_newest(R9)
	JNE      push

	MOVL  $const_sleeping, AX      // a tracer that only naps will come by itself,
	TESTL $const_tagWait, R8
	JEQ   rouse
	MOVL  $const_napping, AX       // but too late for a thread that waits

rouse:
	CMPL ringMemory_asleep(R9), AX
	JLT  published
	WAKE

published:
	TESTL $const_tagWait, R8
	JEQ   done
	MOVL  $SPINS, CX
	CPU(DI)

spin: // the tracer frees the record when the thread may go on
	CMPL R10, record_owner(BX)
	JNE  done
	CMPL DI, ringMemory_tracerCPU(R9)
	JEQ  giveWay                   // spinning would keep the tracer from running
	PAUSE
	DECL CX
	JNE  spin

giveWay:
	MOVL     R10, AX
	MOVL     R10, DX
	BTSL     $31, DX               // ownerAsleep
	LOCK
	CMPXCHGL DX, record_owner(BX)
	JNE      done

sleep:
	LEAQ record_owner(BX), DI
	NAP
	JNE  done
	CMPL DX, record_owner(BX)
	JEQ  sleep

done:
	POPQ R11
	POPQ R10
	POPQ R9
	POPQ R8
	POPQ DI
	POPQ SI
	POPQ DX
	POPQ CX
	POPQ BX
	POPQ AX
	ADDB $127, AX                  // sets the overflow flag if it was set
	SAHF
	POPQ AX
	RET
	QUAD $const_routineEnd

// func probeAddress() unsafe.Pointer
TEXT ·probeAddress(SB), NOSPLIT, $0-8
	LEAQ ·probe(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// func processor() uint32
TEXT ·processor(SB), NOSPLIT, $0-4
	CPU(AX)
	MOVL AX, ret+0(FP)
	RET

// func pause()
TEXT ·pause(SB), NOSPLIT, $0-0
	PAUSE
	RET

// func ticks() uint64
TEXT ·ticks(SB), NOSPLIT, $0-8
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET
