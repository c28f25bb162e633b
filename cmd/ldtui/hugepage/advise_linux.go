package hugepage

import "syscall"

func advise(addr, size uintptr) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, addr, size, syscall.MADV_HUGEPAGE)
}
