package rtld

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/trace"
)

// Exec takes a process at the first instruction of a new program.
func (w *Watcher) Exec(e ptrace.Exec) {
	w.forget(e.Process)
	t := w.enter(e.Since(), e.Thread)
	t.census.exec(e.Stopped)
	if t.image != nil {
		t.overrider.exec(e)
	}
	t.lastHit = t.mark()
	w.adopt(t)
}

// Attached takes a process that was running already. Its first events describe it as it stands.
func (w *Watcher) Attached(e ptrace.Attached) {
	t := w.enter(time.Now(), e.Thread)
	t.census.snapshot(e.Stopped)
	w.adopt(t)
}

// adopt makes a thread's image that of its whole process.
func (w *Watcher) adopt(t *thread) {
	t.releaseHeld()
	if t.image == nil {
		return
	}
	w.images[t.Process] = t.image
	t.writes.arm()
	for _, other := range w.threads {
		if other.Process == t.Process {
			other.image = t.image
		}
	}
}

// Fork takes a thread that has made a process.
func (w *Watcher) Fork(e ptrace.Fork) {
	t, child := w.enter(time.Now(), e.Thread), e.Child.Process
	shared := child.Space == t.Process.Space
	t.emit(&trace.Fork{Child: child.PID, SharesMemory: shared})
	if t.image == nil {
		return
	}
	forked := newThread(e.Child, t.image, w.run)
	if !shared {
		forked.image, forked.frames = t.clone(child.Space), t.forkedFrames()
		inherited, own := t.unique, forked.unique
		t.later(func() { maps.Copy(own, inherited) }) // once the parent's bindings so far are explained
		forked.holdCopy()
	} else {
		t.users++
	}
	w.images[child], w.threads[e.Child] = forked.image, forked
}

// Signal takes a thread that is about to get a signal, and reports whether it is a crash.
func (w *Watcher) Signal(e ptrace.Signal) (fatal bool) {
	return w.enter(time.Now(), e.Thread).faults.signal(e)
}

// Exiting takes a thread that is about to end.
func (w *Watcher) Exiting(e ptrace.Exiting) {
	t := w.enter(time.Now(), e.Thread)
	t.noteStack(e.Stopped)
	if t.image != nil && t.loader == 0 && t.users == 1 && t.ID == t.Process.PID && e.Failing() {
		t.searchResidue()
	}
}

// NoteStacks reads the stacks of the threads that are in a call, before they are let go.
func (w *Watcher) NoteStacks() {
	for _, t := range w.threads {
		if len(t.frames) == 0 {
			continue
		}
		if stopped, ok := t.Halt(); ok {
			t.noteStack(stopped)
		}
	}
}

// ThreadExit takes the end of a thread. If the user has interrupted the run, any call
// that the thread was in is reported as unfinished.
func (w *Watcher) ThreadExit(e ptrace.ThreadExit, interrupted bool) {
	t := w.enter(time.Now(), e.Thread)
	if fault := t.faults.caught; fault != nil && fault.stale && e.Status != 0 {
		t.faults.reportFault()
	}
	if e.Status.Signaled() || interrupted {
		t.reportUnfinished()
	}
	t.releaseHeld()
	delete(w.threads, e.Thread)
}

// Exit takes the end of a process.
func (w *Watcher) Exit(e ptrace.Exit) {
	exit := &trace.Exit{Status: e.Status.ExitStatus(), Held: e.Process.Held}
	if e.Status.Signaled() {
		exit.Status, exit.Signal = 128+int(e.Status.Signal()), signalName(e.Status.Signal())
	}
	if im := w.images[e.Process]; im != nil && exit.Status != 0 {
		exit.Named, exit.Omitted = im.stderr.named, im.stderr.omitted
		exit.Searched, exit.Residue = im.residue.searched, im.residue.found
	}
	w.run.Add(e.Process.PID, exit)
	w.forget(e.Process)
}

// Released takes a process that runs on untraced, and the reason why.
func (w *Watcher) Released(p *ptrace.Process, why *trace.Detach) {
	if !why.Early {
		for _, th := range slices.SortedFunc(maps.Keys(w.threads), func(a, b *ptrace.Thread) int { return a.ID - b.ID }) {
			if th.Process == p {
				w.enter(time.Now(), th).reportUnfinished()
			}
		}
	}
	w.run.Add(p.PID, why)
	w.forget(p)
}

// forget drops a process's image, and the threads that went without an exit of their own.
func (w *Watcher) forget(p *ptrace.Process) {
	for th, t := range w.threads {
		if th.Process == p {
			t.releaseHeld()
			delete(w.threads, th)
		}
	}
	if im := w.images[p]; im != nil {
		delete(w.images, p)
		w.run.releaseImage(im)
	}
}

// ExecTarget gives the file that a hit of an exec hook names: as the process knows it, and as ldtui can reach it.
func (w *Watcher) ExecTarget(h *ptrace.Hit) (path, reachable string) {
	t := w.threads[h.Thread]
	if t.image == nil {
		return "", ""
	}
	path = t.execPath(h)
	return path, t.root.Path(path)
}

func (t *thread) execPath(h *ptrace.Hit) string {
	path, dir := t.space.Text(h.Args[0]), "cwd"
	if fd := int(int32(h.Args[2])); len(h.Hook.Args) > 2 && fd != unix.AT_FDCWD {
		dir = "fd/" + strconv.Itoa(fd)
	}
	return t.resolve(dir, path)
}

func (t *thread) execFailed(path string, errno unix.Errno) {
	t.emit(&trace.ExecFailed{Path: path, Errno: unix.ErrnoName(errno)})
}

func signalName(sig unix.Signal) string {
	if name := unix.SignalName(sig); name != "" {
		return name
	}
	return "signal " + strconv.Itoa(int(sig))
}
