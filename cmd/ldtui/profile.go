package main

import (
	"io"

	"github.com/spf13/cobra"

	"ldtui/trace/profile"
	"ldtui/views/text"
)

func newProfileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profile [--json] {TRACE | -- PROGRAM [ARG...]}",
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
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var p profile.Profile
		t, err := openTrace(args[0])
		if err != nil {
			return err
		}
		for _, s := range t.Programs() {
			p.Add(s)
		}
		if *asJSON {
			err = text.WriteJSON(cmd.OutOrStdout(), map[string]any{"time_ns": p.Times.Total(), "sections": p.Sections()})
		} else {
			_, err = io.WriteString(cmd.OutOrStdout(), text.Profile(&p, terminalWidth(cmd.OutOrStdout())))
		}
		if err != nil {
			return err
		}
		return troubleIfSpoilt(t)
	}
	return cmd
}
