package main

import (
	"errors"

	"ldtui/ptrace/rtld"
)

// start returns a session that is held before its first event.
func (l launch) start() (session, error) {
	o := rtld.Options{
		Argv: l.argv, Env: l.env, Dir: l.dir, Stdio: l.stdio, Terminal: l.terminal,
		Bind: l.bind, KeepArgs: l.keepArgs, WaitChildren: l.waitChildren || l.live, Version: version(),
		Live: l.live, RelaySignals: !l.live, OneGoroutine: !l.live, Idle: l.idle, Borrow: l.borrow,
	}
	var s *rtld.Session
	var err error
	if l.pid != 0 {
		s, err = rtld.Attach(l.pid, o)
	} else {
		s, err = rtld.Start(o)
	}
	if err != nil {
		return nil, withStartStatus(err)
	}
	return s, nil
}

// withStartStatus gives a program that cannot be run the exit status that env would.
func withStartStatus(err error) error {
	if refusal, ok := errors.AsType[*rtld.StartError](err); ok {
		return exitError{refusal.Status, err}
	}
	return err
}
