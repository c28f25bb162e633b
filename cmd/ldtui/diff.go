package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/trace/diff"
	"ldtui/views/text"
)

func newDiffCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff [--json] TRACE TRACE",
		Short: "Compare two runs",
		Long: `Compare what two runs mean: their libraries, build IDs, providers, symbol
versions, binding modes, loader variables, errors and outcomes. Addresses, ids,
times and the order of events are ignored. The difference most likely to matter
comes first.

The exit status is 0 when the runs are equal, 1 when they differ, and 2 on trouble.`,
		Example: `  ldtui record -o good.ldtrace -- ./app
  ldtui record -o bad.ldtrace -e LD_LIBRARY_PATH=/opt/lib -- ./app
  ldtui diff good.ldtrace bad.ldtrace`,
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 2 {
			return fmt.Errorf("diff takes 2 traces; usage: %s", cmd.UseLine())
		}
		return readFiles(args, func(files []*trace.File) (err error) {
			found := diff.CompareFiles(files[0], files[1])
			if asJSON {
				err = writeDifferences(cmd.OutOrStdout(), found)
			} else {
				_, err = io.WriteString(cmd.OutOrStdout(), text.Differences(args[0], args[1], found))
			}
			if err == nil && len(found) > 0 {
				return exitError{status: 1}
			}
			return err
		})
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the differences as JSON")
	return cmd
}

func writeDifferences(out io.Writer, found []diff.Difference) error {
	safe := make([]diff.Difference, len(found))
	for i, d := range found {
		safe[i] = text.SafeDifference(d)
	}
	return text.WriteJSON(out, map[string]any{"equal": len(found) == 0, "differences": safe})
}
