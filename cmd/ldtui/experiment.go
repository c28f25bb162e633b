package main

import (
	"slices"

	"github.com/spf13/cobra"
)

// with adds the flags of a finding's experiment.
func (f startFlags) with(experiment []string) (startFlags, error) {
	var cmd cobra.Command
	more := addStartFlags(&cmd)
	err := cmd.Flags().Parse(experiment)
	f.env = slices.Concat(f.env, more.env)
	f.overrides = f.overrides.plus(more.overrides)
	return f, err
}
