package views

import (
	"context"
	"fmt"
	"os"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"
)

// lendMsg is the message that lends the terminal to another program. Its context ends when ldtui has to.
type lendMsg struct {
	run   func(context.Context) error
	ended tea.ExecCallback
}

func (j *jobControl) lend(l lendMsg) tea.Msg {
	return tea.Exec(execFunc(func() error {
		j.lent.Store(true)
		defer j.lent.Store(false)
		return l.run(j.ended)
	}), l.ended)()
}

// endOnSignals sets j.ended. While the terminal is lent, the signals that its keys send are the borrower's.
func (j *jobControl) endOnSignals() (stop func()) {
	var end context.CancelCauseFunc
	j.ended, end = context.WithCancelCause(context.Background())
	return onSignals(func(sig os.Signal) {
		if !j.lent.Load() || sig != unix.SIGINT && sig != unix.SIGQUIT {
			end(fmt.Errorf("%s signal received", sig))
		}
	}, unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT)
}
