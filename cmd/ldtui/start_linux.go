package main

import (
	"errors"

	"ldtui/ptrace/session"
)

// start returns a session that is held before its first event.
func (l launch) start() (tracee, error) {
	s, err := session.Start(session.Options{
		PID: l.pid, Snapshot: l.snapshot, Argv: l.argv, Env: l.env, Dir: l.dir, Stdio: l.stdio, Terminal: l.terminal,
		Bind: l.bind, KeepArgs: l.keepArgs, WaitChildren: l.waitChildren || l.live, Version: version(),
		Live: l.live, RelaySignals: !l.live && !l.keepSignals, Idle: l.idle, Overrides: l.overrides,
	})
	if err != nil {
		return nil, withStartStatus(err)
	}
	return s, nil
}

// withStartStatus gives a program that cannot be run the exit status that env would.
func withStartStatus(err error) error {
	if refusal, ok := errors.AsType[*session.StartError](err); ok {
		return exitError{refusal.Status, err}
	}
	return err
}
