package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"ldtui/views"
	"ldtui/views/timeline"
)

func newAttachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach [flags] PID",
		Short: "Debug a running process",
		Long: `Open the debugger on a running process. It shows the libraries, maps and GOT as
they stand, and follows new events when you continue. Quitting restores the
process's code and lets it run on.`,
		Example: `  ldtui attach 4121
  ldtui attach --break dlopen "$(pgrep -n nginx)"`,
	}
	options := addScreenFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("attach takes one process ID; find it with ps or pgrep")
		}
		pid, err := parsePID(args[0])
		if err != nil {
			return err
		}
		start := func(*os.File) (timeline.Process, error) { return launch{pid: pid}.startLive() }
		return views.Debug(timeline.Target{Launch: start, Attach: true}, *options)
	}
	return cmd
}
