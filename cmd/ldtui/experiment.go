package main

import (
	"slices"

	"github.com/spf13/cobra"

	"ldtui/trace/override"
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

// otherFlags spells all but the -e settings, for a command that repeats the run.
func (f *startFlags) otherFlags() []string {
	overrides, _ := f.overrides.parse() // the run has started, so they are well-formed
	flags := override.Words(overrides...)
	if f.bind != "" {
		flags = append(flags, "--bind", f.bind)
	}
	if f.stdin != "" {
		flags = append(flags, "--stdin", f.stdin)
	}
	return flags
}
