package rtld

import (
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/trace"
)

func (w *watcher) fork(t *thread, child *ptrace.Thread) {
	shared := child.Process.Space == t.Process.Space
	w.emit(&trace.Fork{Child: child.Process.PID, SharesMemory: shared})
	if t.image == nil {
		return
	}
	twin := &thread{Thread: child, image: t.image}
	if !shared {
		twin.image, twin.frames = t.clone(child.Process.Space), slices.Clone(t.frames)
	}
	w.images[child.Process], w.threads[child] = twin.image, twin
}

// execPath is the file that a hit of an exec hook names.
func (t *thread) execPath(h *ptrace.Hit) string {
	path, dir := t.space.Text(h.Args[0]), "cwd"
	if fd := int(int32(h.Args[2])); len(h.Hook.Args) > 2 && fd != unix.AT_FDCWD {
		dir = "fd/" + strconv.Itoa(fd)
	}
	return t.resolve(dir, path)
}

// resolve makes a path absolute, as the process sees it. dir names the link in
// /proc to the folder that a relative one starts from.
func (t *thread) resolve(dir, path string) string {
	if len(path) > 0 && path[0] == '/' {
		return tidy(path)
	}
	return absolute(t.readLink(dir), path)
}

// readLink reads one of the thread's links in /proc, as the process sees it.
func (t *thread) readLink(name string) string {
	target, _ := os.Readlink(t.Proc(name))
	return t.inRoot(target)
}

func (w *watcher) execFailed(t *thread, h *ptrace.Hit) {
	w.emit(&trace.ExecFailed{Path: t.execPath(h), Errno: unix.ErrnoName(t.errno(h.Args[1]))})
}

// diedInExec reports a program that the kernel gave up on when the old one was gone
// already, as it does with a truncated file.
func (w *watcher) diedInExec(path string) {
	w.emit(&trace.ExecFailed{Path: path, Errno: unix.ErrnoName(unix.EFAULT)})
}

func (w *watcher) threadExit(t *thread, status unix.WaitStatus) {
	if t.fault != nil && t.fault.stale && status != 0 {
		w.reportFault(t)
	}
	if status.Signaled() || w.relay.interrupted() {
		w.reportUnfinished(t)
	}
	if w.step != nil && w.step.thread == t {
		w.stop = true
	}
	delete(w.threads, t.Thread)
}

func (w *watcher) exit(p *ptrace.Process, status unix.WaitStatus) {
	exit := &trace.Exit{Status: status.ExitStatus(), Held: p.Held}
	if status.Signaled() {
		exit.Status, exit.Signal = 128+int(status.Signal()), signalName(status.Signal())
	}
	if w.rootPath != "" && exit.Signal == "SIGSEGV" {
		w.diedInExec(w.rootPath)
	}
	w.emit(exit)
	w.forget(p)
	if p.PID == w.rootPID {
		w.relay.programEnded()
		if !w.WaitChildren {
			w.leave("it outlived the program")
		}
	}
}

func signalName(sig unix.Signal) string {
	if name := unix.SignalName(sig); name != "" {
		return name
	}
	return "signal " + strconv.Itoa(int(sig))
}

func (w *watcher) forget(p *ptrace.Process) {
	delete(w.images, p)
	delete(w.farewells, p)
}

// forgetThreads drops the threads that went without an exit of their own.
func (w *watcher) forgetThreads(p *ptrace.Process) {
	for th := range w.threads {
		if th.Process == p {
			delete(w.threads, th)
		}
	}
}

func (w *watcher) release(p *ptrace.Process, reason string) {
	w.farewells[p] = reason
	p.Release()
}

// leave lets every process go.
func (w *watcher) leave(reason string) {
	w.farewell = reason
	w.tracer.ReleaseAll()
}

func (w *watcher) released(p *ptrace.Process) {
	var busy []*thread
	for _, t := range w.threads {
		if t.Process == p && len(t.frames) > 0 {
			busy = append(busy, t)
		}
	}
	slices.SortFunc(busy, func(a, b *thread) int { return a.ID - b.ID })
	reason, singled := w.farewells[p]
	if !singled {
		reason = w.farewell
		for _, t := range busy {
			w.cursor.TID = t.ID
			w.reportUnfinished(t)
		}
	}
	if w.cursor.TID = p.PID; p.PID == w.rootPID {
		w.relay.lostSight()
	}
	w.emit(&trace.Detach{Reason: reason, Early: singled})
	w.forgetThreads(p)
	w.forget(p)
}
