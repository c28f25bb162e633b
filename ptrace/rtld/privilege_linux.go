package rtld

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/trace"
)

// privileged reports whether ldtui may trace a set-user-ID program without the
// kernel dropping that program's privilege.
var privileged = sync.OnceValue(func() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_PTRACE) != 0
})

// losesPrivilege reports whether the program would gain a privilege untraced
// that it does not gain under ldtui.
func losesPrivilege(path string) bool {
	var st unix.Stat_t
	if privileged() || unix.Stat(path, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFREG {
		return false
	}
	const setGID = unix.S_ISGID | unix.S_IXGRP
	_, noCapabilities := unix.Getxattr(path, "security.capability", nil)
	return st.Mode&unix.S_ISUID != 0 && int(st.Uid) != os.Geteuid() ||
		st.Mode&setGID == setGID && int(st.Gid) != os.Getegid() ||
		noCapabilities == nil
}

func privilegeReason(path string) string {
	return fmt.Sprintf("it runs %s, which is set-user-ID or otherwise privileged and would lose that if traced; run ldtui as root to see it", path)
}

func (w *watcher) beforeExec(t *thread, h *ptrace.Hit) {
	if path := t.execPath(h); losesPrivilege(t.root.Path(path)) {
		w.release(t.Process, privilegeReason(path))
	}
}

// programTraces gives way to a program that uses ptrace itself, since a process
// can have only one tracer.
func (w *watcher) programTraces(t *thread, h *ptrace.Hit) {
	switch int32(h.Args[0]) {
	case unix.PTRACE_TRACEME:
		w.release(t.Process, "it asked its parent to trace it")
	case unix.PTRACE_ATTACH, unix.PTRACE_SEIZE:
		if target := t.Peer(int(int32(h.Args[1]))); target != nil && target.Process != t.Process {
			w.release(target.Process, fmt.Sprintf("process %d is tracing it", t.Process.PID))
			h.WaitFor(target.Process)
		}
	}
}

func (w *watcher) sandbox(t *thread, _ *ptrace.Hit) {
	if w.attached {
		w.release(t.Process, "it is restricting itself, so that only traps could watch it, and they would kill it if ldtui died")
		return
	}
	_ = t.Process.Sandbox() // it fails only if the process has ended
}

// settingDumpable lets go of a process while its code can still be restored. The
// memory of its children would be out of reach, with hooks in it.
func (w *watcher) settingDumpable(t *thread, h *ptrace.Hit) {
	if h.Args[1] == 0 && !privileged() {
		w.release(t.Process, "it hides its memory from tracers; run ldtui as root to see it")
	}
}

// noteLeakCheck looks for LeakSanitizer, which traces its own process at exit and
// makes it fail if it cannot. It does so with raw system calls, after the first
// finalizer, so from now on finalizers have to wait.
func (w *watcher) noteLeakCheck(t *thread, o *object) {
	if len(o.file.Definitions("__lsan_do_leak_check")) > 0 {
		t.checksLeaks = true
		w.tracer.HoldAtEveryHook()
	}
}

func (w *watcher) giveWayToLeakCheck(t *thread) {
	if _, closing := t.top().data.(*trace.Dlclose); t.checksLeaks && !closing {
		w.release(t.Process, "it is exiting, and LeakSanitizer has to trace it then")
	}
}
