package views

import (
	"io"
	"os"
	"os/signal"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"
)

// suspendOnSignal makes a SIGTSTP from elsewhere act as Ctrl-Z, which restores the
// terminal first.
func suspendOnSignal(program *tea.Program) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGTSTP)
	go func() {
		for range signals {
			program.Send(tea.Suspend())
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// ownSuspend replaces Bubble Tea's suspension, which needs SIGTSTP uncaught. There is
// none when no shell could resume ldtui, as under `docker run` or `ssh -t`.
func ownSuspend(_ tea.Model, msg tea.Msg) tea.Msg {
	if _, ok := msg.(tea.SuspendMsg); !ok {
		return msg
	}
	if session, err := unix.Getsid(0); err != nil || session == unix.Getpgrp() {
		return nil
	}
	return tea.Exec(suspension{}, nil)()
}

// suspension is a [tea.ExecCommand] that stops ldtui's job until it is resumed.
type suspension struct{}

func (suspension) Run() error {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	defer signal.Stop(resumed)
	if err := unix.Kill(0, unix.SIGSTOP); err != nil {
		return err
	}
	<-resumed
	return nil
}

func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
