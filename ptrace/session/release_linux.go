package session

import (
	"cmp"
	"fmt"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/ptrace/rtld"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
)

// releaser lets a process go where tracing it further would change what it does.
type releaser struct {
	tracer   *ptrace.Tracer
	watcher  *rtld.Watcher
	attached bool

	reasons map[*ptrace.Process]string // why each is being released
	reason  string                     // the same, for all the rest
}

func (r *releaser) release(p *ptrace.Process, reason string) {
	r.reasons[p] = reason
	p.Release()
}

func (r *releaser) releaseAll(reason string) {
	r.reason = reason
	r.watcher.NoteStacks()
	r.tracer.ReleaseAll()
}

// forget gives the reason why a process is traced no more.
func (r *releaser) forget(p *ptrace.Process) *trace.Detach {
	own, early := r.reasons[p]
	delete(r.reasons, p)
	return &trace.Detach{Reason: cmp.Or(own, r.reason), Early: early}
}

// hit takes a hit after the watcher has.
func (r *releaser) hit(h *ptrace.Hit) {
	switch p := h.Thread.Process; h.Hook.Kind {
	case sites.BeforeExec:
		if path, reachable := r.watcher.ExecTarget(h); losesPrivilege(reachable) {
			r.release(p, privilegeReason(path))
		}
	case sites.Ptrace:
		r.giveWayToTracer(h)
	case sites.Sandbox:
		if p.NoteRestriction(p.Space.Signed(h.Args[1]), [3]uint64(h.Args[2:])) {
			break
		}
		if r.attached {
			r.release(p, "it is restricting itself, so that only traps could watch it, and they would kill it if ldtui died")
		} else {
			_ = p.SilenceProbes() // it fails only if the process has ended
		}
	case sites.Dumpable: // the memory of its children would be out of reach, with hooks in it
		if h.Args[1] == 0 && !privileged() {
			r.release(p, ptrace.ErrHidden.Error())
		}
	case sites.StopTheWorld:
		r.release(p, "LeakSanitizer is checking it for leaks, and has to trace it for that")
	}
}

// giveWayToTracer serves a program that uses ptrace itself, since a process can have only one tracer.
func (r *releaser) giveWayToTracer(h *ptrace.Hit) {
	switch p := h.Thread.Process; int32(h.Args[0]) {
	case unix.PTRACE_TRACEME:
		r.release(p, "it asked its parent to trace it")
	case unix.PTRACE_ATTACH, unix.PTRACE_SEIZE:
		if target := h.Thread.Peer(int(int32(h.Args[1]))); target != nil && target.Process != p {
			r.release(target.Process, fmt.Sprintf("process %d is tracing it", p.PID))
			h.WaitFor(target.Process)
		}
	}
}
