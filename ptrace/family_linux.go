package ptrace

import (
	"os"

	"golang.org/x/sys/unix"
)

const options = unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE |
	unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACEEXIT | unix.PTRACE_O_TRACESYSGOOD

func (t *Tracer) handleClone(th *Thread, vfork bool) {
	th.Process.Space.expectCompany()
	var message uint64
	if exchange(unix.PTRACE_GETEVENTMSG, th.ID, 0, &message) != nil {
		return
	}
	tid, parent := int(message), th.Process
	switch {
	case t.threads[tid] != nil: // found by Attach already
		return
	case unix.Tgkill(parent.PID, tid, 0) != unix.ESRCH:
		parent.addThread(tid, parent.innerID(tid))
	default:
		st, err := readStatus(tid)
		if err != nil || st.tgid != tid {
			return // killed and reaped before it ran
		}
		space := parent.Space
		if !sharesMemory(th.ID, tid, vfork) {
			space = space.clone(t.names.tokenFor(st.nested))
		}
		child := t.addProcess(tid, space)
		child.nested, child.restrictions, child.parent = st.nested, parent.restrictions, th
		if (st.caught | st.ignored).Has(unix.SIGTRAP) { // unless it was cloned without handlers
			child.trapAction = parent.trapAction
		}
		if vfork {
			child.vforkParent, th.inVfork = th, true
		}
		t.report(Fork{Stopped{th}, child.addThread(tid, st.innerID)})
		if space != parent.Space {
			space.adopt(Stopped{th})
		}
		if parent.leaving {
			child.leaving, t.halting[child] = true, true
		}
	}
	t.reaper.claim(tid)
}

func sharesMemory(a, b int, vfork bool) bool {
	const kcmpVM = 1
	order, _, errno := unix.RawSyscall6(unix.SYS_KCMP, uintptr(a), uintptr(b), kcmpVM, 0, 0, 0)
	if errno != 0 { // containers often forbid kcmp
		return vfork
	}
	return order == 0
}

// innerID is the ID that one of the process's threads has in its own eyes.
func (p *Process) innerID(tid int) int {
	if p.nested {
		if st, err := readStatus(tid); err == nil {
			return st.innerID
		}
	}
	return tid
}

// IsInit reports whether the process is the first of its PID namespace. The kernel
// does not let a fault kill such a process while it is traced.
func (p *Process) IsInit() bool { return p.innerID(p.PID) == 1 }

// Peer returns the traced thread that has an ID in this one's eyes, or nil.
func (th *Thread) Peer(id int) *Thread {
	t := th.Process.tracer
	if !th.Process.nested {
		return t.threads[id]
	}
	namespace, _ := os.Readlink(th.Proc("ns/pid"))
	for _, other := range t.threads {
		if int(other.probeID.tid) != id {
			continue
		}
		if theirs, _ := os.Readlink(other.Proc("ns/pid")); theirs == namespace {
			return other
		}
	}
	return nil
}

// handleExec starts the process afresh. Whichever thread called exec, it now
// has the leader's ID and the others are gone.
func (t *Tracer) handleExec(leader *Thread) {
	p := leader.Process
	stepping := false
	for _, th := range p.threads {
		stepping = stepping || th.stepping
		p.removeThread(th)
	}
	p.trapAction = nil
	p.leaveSpace()
	p.enter(t.newSpace(t.names.tokenFor(p.nested)))
	th := p.addThread(p.PID, p.innerID(p.PID))
	th.stop, th.stepping, t.held = atEvent, stepping, th
	p.Space.openMemory()
	// Leave the system call, whose result would overwrite a register set here.
	th.run(unix.PTRACE_SYSCALL, 0)
	if _, err := th.await(); err == nil {
		t.report(Exec{Stopped{th}})
	}
}

func (t *Tracer) handleExit(th *Thread, s status) {
	p := th.Process
	p.removeThread(th)
	t.report(ThreadExit{th, s.WaitStatus})
	if th.ID != p.PID { // the leader is reported last
		t.settle(p)
		return
	}
	for _, unborn := range p.threads {
		p.removeThread(unborn)
	}
	t.removeProcess(p)
	if p == t.child {
		t.child = nil
	}
	t.report(Exit{p, s.WaitStatus})
}
