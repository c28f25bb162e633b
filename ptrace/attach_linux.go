package ptrace

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Attach follows a running process, given the ID of any of its threads. An
// [Attached] event says when it has stopped.
func (t *Tracer) Attach(tid int) (*Process, error) {
	st, err := readStatus(tid)
	if err != nil {
		return nil, unix.ESRCH
	}
	p := t.addProcess(st.tgid, t.newSpace(t.names.tokenFor(st.nested)))
	p.nested = st.nested
	refusal := error(unix.ESRCH)
	// A thread that is not seized yet can start another, so look until none is new. Once the
	// leader is seized, an ignored signal may wake any thread, so it comes last.
	for found := true; found; {
		found = false
		entries, _ := os.ReadDir(procPath(p.PID, "task"))
		var tids []int
		for _, entry := range entries {
			if tid, _ := strconv.Atoi(entry.Name()); tid != p.PID {
				tids = append(tids, tid)
			}
		}
		for _, tid := range append(tids, p.PID) {
			if p.threads[tid] != nil {
				continue
			}
			if err := request(unix.PTRACE_SEIZE, tid, options); err != nil {
				refusal = err
				continue
			}
			p.addThread(tid, p.innerID(tid))
			found = true
		}
	}
	if len(p.threads) == 0 {
		t.removeProcess(p)
		return nil, refusal
	}
	p.Space.openMemory()
	for _, th := range p.threads {
		th.interrupt()
	}
	t.halting[p] = true
	return p, nil
}

// finishAttach reports a process that has halted. Its threads resume once the
// caller is done.
func (t *Tracer) finishAttach(p *Process) {
	var reporter *Thread
	for _, th := range p.threads {
		if th.parked() && (reporter == nil || th.ID == p.PID) {
			reporter = th
		}
	}
	if reporter == nil {
		return
	}
	delete(t.halting, p)
	for _, th := range p.threads {
		if th.parked() {
			t.parked = append(t.parked, th)
		}
	}
	t.report(Attached{Stopped{reporter}})
}
