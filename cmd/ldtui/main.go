// Command ldtui is a debugger, flight recorder and doctor for the Linux dynamic
// loader.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// statusTrouble is the exit status of an error that names no other.
const statusTrouble = 2

// exitError ends ldtui with a given status, after printing err if there is one.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "ldtui",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newViewCommand(),
		newDumpCommand(),
		newWhyCommand(),
		newDoctorCommand(),
		newDiffCommand(),
		newReportCommand(),
		newInspectCommand(),
		newCompletionCommand(),
	)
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
		fmt.Fprintln(os.Stderr, "ldtui:", exit.err)
	}
	os.Exit(exit.status)
}
