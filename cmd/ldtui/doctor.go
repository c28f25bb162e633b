package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/views/text"
)

func newDoctorCommand() *cobra.Command {
	var asJSON, all bool
	var start *startFlags
	cmd := &cobra.Command{
		Use:   "doctor [--json] {TRACE | -- PROGRAM [ARG...]}",
		Short: "Name the root cause of a loader fault",
		Long: `Diagnose a trace, or run a program and diagnose that. Each finding gives a cause,
its evidence and a fix, and the likeliest cause of a failed run comes first. The
numbers such as #42 are events, as dump and view show them.

The exit status is 0 when there are at most notes, 1 when there is an error or a
warning, and 2 on trouble.`,
		Example: `  ldtui doctor -- ./app --port 80
  ldtui doctor bug.ldtrace
  ldtui doctor --json bug.ldtrace | jq -r '.findings[0].fix'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := patient(cmd, start, args)
			if err != nil {
				return err
			}
			findings := explain.Findings(t)
			if asJSON {
				err = text.WriteFindingsJSON(cmd.OutOrStdout(), findings)
			} else {
				_, err = io.WriteString(cmd.OutOrStdout(), page(cmd, all).Findings(t, findings))
			}
			if err == nil {
				err = troubleIfSpoilt(t)
			}
			if err == nil && explain.Problems(findings) > 0 {
				return exitError{status: 1}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "give every note in full")
	start = addStartFlags(cmd)
	cmd.Flags().SetInterspersed(true) // a program comes only after --
	return cmd
}

// patient gives the trace that the arguments name, or makes it by running their program.
func patient(cmd *cobra.Command, start *startFlags, args []string) (*trace.Trace, error) {
	switch dash := cmd.ArgsLenAtDash(); {
	case dash == 0 && len(args) > 0:
		return recordInMemory(start, args)
	case dash >= 0 || len(args) != 1:
		return nil, fmt.Errorf("doctor takes one trace, or a program after --; usage: %s", cmd.UseLine())
	case len(start.env) > 0 || start.bind != "" || start.stdin != "":
		return nil, errors.New("-e, --bind and --stdin are for running a program; put -- before its name")
	}
	return openTrace(args[0])
}
