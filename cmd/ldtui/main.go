// Command ldtui is a debugger, flight recorder and doctor for the Linux dynamic
// loader.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"ldtui/views/text"
)

// statusTrouble is the exit status of an error that names no other.
const statusTrouble = 2

// exitError ends ldtui with a given status, after printing err if there is one.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

var commands = map[string]func() *cobra.Command{
	"run":        newRunCommand,
	"attach":     newAttachCommand,
	"record":     newRecordCommand,
	"view":       newViewCommand,
	"dump":       newDumpCommand,
	"why":        newWhyCommand,
	"doctor":     newDoctorCommand,
	"diff":       newDiffCommand,
	"libs":       newLibsCommand,
	"profile":    newProfileCommand,
	"report":     newReportCommand,
	"inspect":    newInspectCommand,
	"demo":       newDemoCommand,
	"completion": newCompletionCommand,
}

// newRootCommand builds every command, or only the one that args start with: the
// rest would add a fiftieth to a short recording.
func newRootCommand(args ...string) *cobra.Command {
	root := newRunCommand()
	root.Use = "ldtui [flags] PROGRAM [ARG...]"
	root.Short = "A debugger, flight recorder and doctor for the Linux dynamic loader"
	root.Long = `ldtui steps a real process through the dynamic loader: the search for each
library, its mappings, relocation, lazy binding, initializers and dl* calls.

Given a program, it opens the debugger on it. Use "ldtui run" for a program that
has the name of one of the commands below.`
	root.Example = `  ldtui ls /
  ldtui record -o bug.ldtrace -- ./app
  ldtui doctor bug.ldtrace
  ldtui demo lazy-binding`
	root.Version, root.SilenceErrors, root.SilenceUsage = version(), true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%s; see `%s --help`", text.Safe(err.Error()), cmd.CommandPath())
	})
	if len(args) > 0 && commands[args[0]] != nil {
		root.AddCommand(commands[args[0]]())
		return root
	}
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	return root
}

func main() {
	prepareHeap(os.Args[1:])
	err := newRootCommand(os.Args[1:]...).Execute()
	if err == nil {
		return
	}
	exit := exitError{statusTrouble, err}
	errors.As(err, &exit)
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "ldtui:", exit.err)
	}
	os.Exit(exit.status)
}
