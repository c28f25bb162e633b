package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/views"
	"ldtui/views/pair"
)

func newViewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "view {TRACE [TRACE] | -- PROGRAM [ARG...]}",
		Short: "Replay a trace, or two side by side",
		Long: `Replay a trace on the debugger's screen, forwards and backwards. It needs none
of the files that the program used. Press ? for the keys.

A long trace, such as a whole build's, opens on its process tree, and enter reads
the process that you pick.

Two traces open side by side and step together. What diff finds is marked, and
d goes to each difference in turn.`,
		Example: `  ldtui view curl.ldtrace
  ldtui view --break 'load:libssl*' --break fail curl.ldtrace
  ldtui view works.ldtrace fails.ldtrace`,
		Args: cobra.ArbitraryArgs,
	}
	options, source := addScreenFlags(cmd), addSource(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case source.program() != nil:
			if err := views.NeedTerminal(); err != nil {
				return err
			}
		case len(args) == 0 || len(args) > 2:
			return fmt.Errorf("view takes one trace or two, or a program after --; usage: %s", cmd.UseLine())
		case len(args) == 2:
			return viewPair(source, args, *options)
		}
		// The user sees the warning of a damaged file, and needs no status for it.
		return withoutStatus(source.read(args, func(f *trace.File) error { return views.ReplayFile(f, *options) }))
	}
	return cmd
}

func viewPair(source *source, paths []string, options views.Options) error {
	if err := source.refuseStartFlags(); err != nil {
		return err
	}
	return withoutStatus(readFiles(paths, func(files []*trace.File) error {
		for i, f := range files {
			if !f.Fits() {
				return fmt.Errorf("%s is too long to show beside another; use `ldtui diff`, and view each alone", paths[i])
			}
		}
		return pair.Replay([2]string(paths), [2]*trace.Trace{files[0].Whole(), files[1].Whole()}, options)
	}))
}
