package views

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"

	"ldtui/views/guard"
)

// jobControl keeps the terminal right while ldtui is stopped and resumed.
type jobControl struct {
	ended         context.Context // by a signal
	stoppedItself atomic.Bool
	lent          atomic.Bool // another program has the terminal
	// abandoned is closed if ldtui is to end while the shell has the terminal, as after `kill %1`.
	abandoned chan struct{}
}

// run runs the program until it quits or ldtui is told to end.
func (j *jobControl) run(program *tea.Program) error {
	defer j.watch(program)()
	defer context.AfterFunc(j.ended, func() {
		if inBackground() { // after a SIGSTOP from elsewhere, restoring the terminal must not stop ldtui again
			signal.Ignore(unix.SIGTTOU, unix.SIGTTIN)
		}
		program.Quit()
	})()
	result := make(chan error, 1)
	guard.Go(func() {
		_, err := program.Run()
		result <- err
	})
	select {
	case err := <-result:
		return err
	case <-j.abandoned:
		return nil
	}
}

func inBackground() bool {
	group, err := unix.IoctlGetInt(int(os.Stdout.Fd()), unix.TIOCGPGRP)
	return err == nil && group != unix.Getpgrp()
}

// endsInBackground is asked after SIGCONT. A shell's kill sends that together with its own signal.
func (j *jobControl) endsInBackground() bool {
	const together = 200 * time.Millisecond
	if !inBackground() {
		return false
	}
	select {
	case <-j.ended.Done():
		return true
	case <-time.After(together):
		return false
	}
}

// watch makes a SIGTSTP from elsewhere act as Ctrl-Z, which restores the terminal first.
// After a SIGSTOP from elsewhere it takes the terminal back from the shell.
func (j *jobControl) watch(program *tea.Program) (stop func()) {
	return onSignals(func(sig os.Signal) {
		switch {
		case j.lent.Load() && sig == unix.SIGTSTP:
			_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // with the other program, so that the shell sees the job stop
		case j.lent.Load():
		case sig == unix.SIGTSTP:
			program.Send(tea.Suspend())
		case !j.stoppedItself.Swap(false) && !j.endsInBackground():
			program.Send(withoutTerminal(func() error { return nil }))
		}
	}, unix.SIGTSTP, unix.SIGCONT)
}

// onSignals handles some signals one at a time, until stop is called.
func onSignals(handle func(os.Signal), which ...os.Signal) (stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, which...)
	guard.Go(func() {
		for sig := range signals {
			handle(sig)
		}
	})
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// filter carries out the messages that give the terminal up.
func (j *jobControl) filter(_ tea.Model, msg tea.Msg) tea.Msg {
	switch msg := msg.(type) {
	case tea.SuspendMsg:
		return j.suspend()
	case lendMsg:
		return j.lend(msg)
	}
	return msg
}

// suspend replaces Bubble Tea's suspension, which needs SIGTSTP uncaught. There is
// none when no shell could resume ldtui, as under `docker run` or `ssh -t`.
func (j *jobControl) suspend() tea.Msg {
	if session, err := unix.Getsid(0); err != nil || session == unix.Getpgrp() {
		return nil
	}
	return withoutTerminal(j.stopUntilResumed)
}

func (j *jobControl) stopUntilResumed() error {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	defer signal.Stop(resumed)
	for {
		j.stoppedItself.Store(true)
		if err := unix.Kill(0, unix.SIGSTOP); err != nil {
			return err
		}
		<-resumed
		if j.endsInBackground() {
			close(j.abandoned)
			select {} // Bubble Tea would take the terminal from the shell
		}
		if !inBackground() {
			return nil
		}
	}
}

// withoutTerminal is the message that gives the terminal up, runs a function, and sets it up afresh.
func withoutTerminal(run execFunc) tea.Msg { return tea.Exec(run, nil)() }

// execFunc is a [tea.ExecCommand].
type execFunc func() error

func (e execFunc) Run() error        { return e() }
func (execFunc) SetStdin(io.Reader)  {}
func (execFunc) SetStdout(io.Writer) {}
func (execFunc) SetStderr(io.Writer) {}
