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
		Use:   "view TRACE [TRACE]",
		Short: "Replay a trace, or two side by side",
		Long: `Replay a trace on the debugger's screen, forwards and backwards. It needs none
of the files that the program used. Press ? for the keys.

Two traces open side by side and step together. What diff finds is marked, and
d goes to each difference in turn.`,
		Example: `  ldtui view curl.ldtrace
  ldtui view --break 'load:libssl*' --break fail curl.ldtrace
  ldtui view works.ldtrace fails.ldtrace`,
		Args: cobra.ArbitraryArgs,
	}
	screen := addScreenFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		var traces [2]*trace.Trace
		if len(paths) == 0 || len(paths) > len(traces) {
			return fmt.Errorf("view takes one trace or two; usage: %s", cmd.UseLine())
		}
		options, err := screen.options()
		if err != nil {
			return err
		}
		for i, path := range paths {
			if traces[i], err = openTrace(path); err != nil {
				return err
			}
		}
		if len(paths) == 1 {
			return views.Replay(traces[0], options)
		}
		return pair.Replay([2]string(paths), traces, options)
	}
	return cmd
}
