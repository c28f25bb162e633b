package main

import (
	"io"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/trace/profile"
	"ldtui/views/text"
)

func newProfileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profile [--json] " + traceOrProgram,
		Short: "Show why start-up is slow",
		Long: `Rank what loading cost, on one screenful: initializers by name, searching by the
folder that wastes it, relocation and mapping by object, and libraries that were
loaded and never used. Each kind says what would save the time.

It counts dlopen and child processes too. --json gives every cost, each with its
advice.`,
		Example: `  ldtui profile -- python3 -c 'import numpy'
  ldtui profile --json run.ldtrace | jq '.sections[0].costs[0]'`,
	}
	asJSON := cmd.Flags().Bool("json", false, "print every cost as JSON")
	source := addSource(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return source.read(args, func(f *trace.File) error {
			var p profile.Profile
			for s := range f.Programs(0) {
				p.Add(s)
			}
			if *asJSON {
				return text.WriteJSON(cmd.OutOrStdout(), map[string]any{"time_ns": p.Times.Total(), "sections": p.Sections()})
			}
			_, err := io.WriteString(cmd.OutOrStdout(), text.Profile(&p, terminalWidth(cmd.OutOrStdout())))
			return err
		})
	}
	return cmd
}
