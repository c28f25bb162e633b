package main

import (
	"io"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/views/text"
)

func newDoctorCommand() *cobra.Command {
	var asJSON, all bool
	cmd := &cobra.Command{
		Use:   "doctor [--json] [--verify] " + traceOrProgram,
		Short: "Name the root cause of a loader fault",
		Long: `Diagnose a trace, or run a program and diagnose that. Each finding gives a cause,
its evidence and a fix, and the likeliest cause of a failed run comes first. The
numbers such as #42 are events, as dump and view show them.

With --verify it runs the program several times more: first as it is, to see that
the failure repeats, and then under each finding's experiment. A cause is confirmed
if the run succeeds without it.

With -p it takes a snapshot of a running process and leaves. That finds libraries
that were replaced or deleted while loaded, and slots that the loader did not fill.

The exit status is 0 when there are at most notes, 1 when there is an error or a
warning, and 2 on trouble.`,
		Example: `  ldtui doctor -- ./app --port 80
  ldtui doctor --verify -- ./app
  ldtui doctor bug.ldtrace
  ldtui doctor -p 4121
  ldtui doctor --json bug.ldtrace | jq -r '.findings[0].fix'`,
	}
	source, verification := addSource(cmd).orProcess(), addVerifyFlags(cmd)
	report := func(f *trace.File, findings []explain.Finding) (err error) {
		if asJSON {
			err = text.WriteJSON(cmd.OutOrStdout(), map[string]any{"findings": findings})
		} else {
			p := page(cmd, all)
			p.Argv, p.Env, p.Flags = source.program(), source.start.env, source.start.otherFlags()
			_, err = io.WriteString(cmd.OutOrStdout(), p.Findings(f.Outline(), findings))
		}
		if err == nil && explain.Problems(findings) > 0 {
			return exitError{status: 1}
		}
		return err
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := verification.check(source, args); err != nil {
			return err
		}
		if verification.enabled {
			return verification.diagnose(*source.start, args, report)
		}
		return source.read(args, func(f *trace.File) error { return report(f, explain.Diagnose(f)) })
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "give every finding in full")
	return cmd
}
