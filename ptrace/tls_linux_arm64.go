package ptrace

import "golang.org/x/sys/unix"

// ThreadPointer gives the base of the thread's own storage, which is zero until the loader sets it.
func (s Stopped) ThreadPointer() (uint64, error) {
	var pointer uint64
	err := exchangeSet(unix.PTRACE_GETREGSET, s.Thread, unix.NT_ARM_TLS, &pointer)
	return pointer, err
}
