// Command ldtui is a debugger, flight recorder and doctor for the Linux dynamic
// loader.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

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

// withoutStatus leaves only the cause of an error, if it has one.
func withoutStatus(err error) error {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.err
	}
	return err
}

var commands = []func() *cobra.Command{
	newRunCommand,
	newAttachCommand,
	newRecordCommand,
	newViewCommand,
	newDumpCommand,
	newWhyCommand,
	newDoctorCommand,
	newDiffCommand,
	newLibsCommand,
	newProfileCommand,
	newReportCommand,
	newInspectCommand,
	newDemoCommand,
	newCompletionCommand,
}

func newRootCommand() *cobra.Command {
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
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	return root
}

func main() {
	err := newRootCommand().Execute()
	if err == nil {
		return
	}
	exit := exitError{statusTrouble, err}
	errors.As(err, &exit)
	if exit.err != nil {
		remark("%v", exit.err)
	}
	os.Exit(exit.status)
}

// remark prints a line of ldtui's own on standard error. Whatever names it holds, it is only text.
func remark(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = text.Safe(line)
	}
	fmt.Fprintln(os.Stderr, "ldtui:", strings.Join(lines, "\n"))
}
