package inherited

/*
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

uint64_t ldtui_first_state[1 + 64 * 4];

// libc's own wrappers hide the signals that it reserves.
__attribute__((constructor)) static void read_first_state(void)
{
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, ldtui_first_state, 8);
	for (int i = 0; i < 64; i++)
		syscall(SYS_rt_sigaction, i + 1, NULL, &ldtui_first_state[1 + i * 4], 8);
}
*/
import "C"

import "unsafe"

func firstState() *state { return (*state)(unsafe.Pointer(&C.ldtui_first_state)) }
