package views

import (
	"io"
	"os"
	"os/signal"
	"sync/atomic"

	"ldtui/views/guard"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"
)

// jobControl keeps the terminal right while ldtui is stopped and resumed.
type jobControl struct {
	stoppedItself atomic.Bool
}

// watch makes a SIGTSTP from elsewhere act as Ctrl-Z, which restores the terminal first.
// After a SIGSTOP from elsewhere it takes the terminal back from the shell.
func (j *jobControl) watch(program *tea.Program) (stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, unix.SIGTSTP, unix.SIGCONT)
	guard.Go(func() {
		for sig := range signals {
			if sig == unix.SIGTSTP {
				program.Send(tea.Suspend())
			} else if !j.stoppedItself.Swap(false) {
				program.Send(away(func() error { return nil }))
			}
		}
	})
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// suspend replaces Bubble Tea's suspension, which needs SIGTSTP uncaught. There is
// none when no shell could resume ldtui, as under `docker run` or `ssh -t`.
func (j *jobControl) suspend(_ tea.Model, msg tea.Msg) tea.Msg {
	if _, ok := msg.(tea.SuspendMsg); !ok {
		return msg
	}
	if session, err := unix.Getsid(0); err != nil || session == unix.Getpgrp() {
		return nil
	}
	return away(j.stopUntilResumed)
}

func (j *jobControl) stopUntilResumed() error {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	defer signal.Stop(resumed)
	j.stoppedItself.Store(true)
	if err := unix.Kill(0, unix.SIGSTOP); err != nil {
		return err
	}
	<-resumed
	return nil
}

// away is the message that gives the terminal up, runs an errand, and sets it up afresh.
func away(run errand) tea.Msg { return tea.Exec(run, nil)() }

// errand is a [tea.ExecCommand].
type errand func() error

func (e errand) Run() error        { return e() }
func (errand) SetStdin(io.Reader)  {}
func (errand) SetStdout(io.Writer) {}
func (errand) SetStderr(io.Writer) {}
