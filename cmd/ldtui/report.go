package main

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/trace/words"
	"ldtui/views/text"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [--attach FILE.gz] " + traceOrProgram,
		Short: "Print a summary of a run for a bug tracker",
		Long: `Print Markdown that fits a GitHub issue: the system, the doctor's findings, the
library tree and the last events. Home folders are shortened to ~.

The trace itself keeps its full paths. --attach writes the copy to attach: it is
gzipped, its home folders are shortened too, and every command opens it.`,
		Example: `  ldtui record -o bug.ldtrace -- ./app
  ldtui report --attach bug.ldtrace.gz bug.ldtrace > bug.md`,
	}
	attach := cmd.Flags().String("attach", "", "write a copy of the trace without home folders to `FILE.gz`")
	source := addSource(cmd).orProcess()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		attaching := cmd.Flags().Changed("attach")
		if attaching && len(args) > 0 {
			if err := checkAttachment(*attach, args[0]); err != nil {
				return err
			}
		}
		return source.read(args, func(f *trace.File) error {
			homes := knownHomes(f.Header.Home)
			if attaching {
				if err := writeAttachment(*attach, f, homes); err != nil {
					return err
				}
			}
			findings := explain.Diagnose(f)
			_, err := io.WriteString(cmd.OutOrStdout(), text.Printer{Trace: focus(f, findings)}.Report(findings, homes))
			return err
		})
	}
	return cmd
}

// focus reads the process that went wrong, or else the first.
func focus(f *trace.File, findings []explain.Finding) *trace.Trace {
	started := 0
	if explain.Problems(findings) > 0 {
		for _, node := range f.Processes() {
			if p := node.Item; p.PID == findings[0].PID && p.Started <= findings[0].Seq {
				started = max(started, p.Started)
			}
		}
	}
	return f.Process(context.Background(), started, f.Window)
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
