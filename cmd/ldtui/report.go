package main

import (
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"ldtui/trace/explain"
	"ldtui/trace/words"
	"ldtui/views/text"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [--attach FILE.gz] TRACE",
		Short: "Print a summary of a run for a bug tracker",
		Long: `Print Markdown that fits a GitHub issue: the system, the doctor's findings, the
library tree and the last events. Home folders are shortened to ~.

The trace itself keeps its full paths. --attach writes the copy to attach: it is
gzipped, its home folders are shortened too, and every command opens it.`,
		Example: `  ldtui record -o bug.ldtrace -- ./app
  ldtui report --attach bug.ldtrace.gz bug.ldtrace > bug.md`,
		Args: traceArguments(1),
	}
	attach := cmd.Flags().String("attach", "", "write a copy of the trace without home folders to `FILE.gz`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		attaching := cmd.Flags().Changed("attach")
		if attaching {
			if err := checkAttachment(*attach, args[0]); err != nil {
				return err
			}
		}
		t, err := openTrace(args[0])
		if err != nil {
			return err
		}
		homes := knownHomes(t.Header.Home)
		if attaching {
			if err := writeAttachment(*attach, t, homes); err != nil {
				return err
			}
		}
		if _, err := io.WriteString(cmd.OutOrStdout(), text.Printer{Trace: t}.Report(explain.Findings(t), homes)); err != nil {
			return err
		}
		return troubleIfSpoilt(t)
	}
	return cmd
}

// knownHomes gives the recorder's home folder and this user's, also by their real paths.
func knownHomes(recorders string) words.Homes {
	homes := words.Homes{recorders, os.Getenv("HOME")}
	for _, home := range homes {
		if target, err := filepath.EvalSymlinks(home); err == nil && filepath.IsAbs(target) {
			homes = append(homes, target)
		}
	}
	return homes
}
