package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"ldtui/trace/explain"
	"ldtui/views/text"
)

func newReportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report TRACE",
		Short: "Print a summary of a run for a bug tracker",
		Long: `Print Markdown that fits a GitHub issue: the system, the doctor's findings, the
library tree and the last events. Home folders are shortened to ~.

The trace itself keeps its full paths.`,
		Example: `  ldtui record -o bug.ldtrace -- ./app
  ldtui report bug.ldtrace > bug.md`,
		Args: traceArguments(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := openTrace(args[0])
			if err != nil {
				return err
			}
			report := text.Printer{Trace: t}.Report(explain.Findings(t), os.Getenv("HOME"))
			if _, err := io.WriteString(cmd.OutOrStdout(), report); err != nil {
				return err
			}
			return troubleIfSpoilt(t)
		},
	}
}
