package session

import (
	"cmp"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/ptrace/relay"
	"ldtui/ptrace/rtld"
	"ldtui/trace"
)

// root is the process that a session starts or attaches to. It adds the events of a program
// that never comes under the tracer.
type root struct {
	*Options
	tracer *ptrace.Tracer
	queue  *rtld.Queue
	relay  *relay.Relay // nil without RelaySignals

	pid      int
	starting string          // the program's file, until its exec is seen
	untraced *ptrace.Command // not started yet
	refusal  error           // the kernel's, of the program's file
}

// begin attaches, or starts the program.
func (r *root) begin(leave func()) error {
	if r.PID != 0 {
		process, err := attach(r.tracer, r.PID)
		if err == nil {
			r.pid = process.PID
		}
		return err
	}
	command, err := r.command()
	if err != nil {
		return err
	}
	if err := cmp.Or(r.checkOverrides(command.Path), r.setPersonality()); err != nil {
		return err
	}
	if r.RelaySignals {
		if r.relay, err = relay.New(leave); err != nil {
			return err
		}
	}
	if command.Untraced { // it cannot be held at its first instruction, so it waits until it is to run
		r.untraced = &command
		return nil
	}
	return r.start(command)
}

func (r *root) startUntraced() error {
	command := r.untraced
	if command == nil {
		return nil
	}
	r.untraced = nil
	return r.start(*command)
}

func (r *root) start(command ptrace.Command) error {
	file := rtld.Absolute(r.Dir, command.Path)
	process, err := start(r.tracer, command)
	if refusal, ok := errors.AsType[*StartError](err); ok {
		r.refusal, r.pid = refusal, os.Getpid()
		r.queue.Add(r.pid, &trace.ExecFailed{Path: file, Errno: unix.ErrnoName(refusal.errno)})
		r.queue.Add(r.pid, &trace.Exit{Status: refusal.Status})
		return nil
	} else if err != nil {
		return err
	}
	r.pid = process.PID
	r.relay.Start(process.PID, !command.Untraced)
	if command.Untraced {
		r.queue.Add(r.pid, &trace.Exec{Path: file})
		r.queue.Add(r.pid, &trace.Detach{Reason: privilegeReason(file), Early: true})
	} else {
		r.starting = file
	}
	return nil
}

// relayOf is nil for any process but the program itself.
func (r *root) relayOf(p *ptrace.Process) *relay.Relay {
	if p.PID != r.pid {
		return nil
	}
	return r.relay
}

// ended comes before the event of its exit.
func (r *root) ended(status unix.WaitStatus) {
	if r.starting != "" && status.Signal() == unix.SIGSEGV { // the kernel gave up half-way, as it does with a truncated file
		r.queue.Add(r.pid, &trace.ExecFailed{Path: r.starting, Errno: unix.ErrnoName(unix.EFAULT)})
	}
	r.relay.ProgramEnded()
}
