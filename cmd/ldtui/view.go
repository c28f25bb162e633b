package main

import (
	"github.com/spf13/cobra"

	"ldtui/views"
)

func newViewCommand() *cobra.Command {
	var breaks []string
	cmd := &cobra.Command{
		Use:   "view TRACE",
		Short: "Replay a trace on the debugger's screen",
		Long: `Replay a trace on the debugger's screen, forwards and backwards. It needs none
of the files that the program used. Press ? for the keys.`,
		Example: `  ldtui view curl.ldtrace
  ldtui view --break 'load:libssl*' --break fail curl.ldtrace`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			breakpoints, err := views.ParseBreakpoints(breaks)
			if err != nil {
				return err
			}
			t, err := openTrace(args[0])
			if err != nil {
				return err
			}
			return views.Replay(t, views.Options{Breakpoints: breakpoints})
		},
	}
	cmd.Flags().StringArrayVarP(&breaks, "break", "b", nil, "make continue stop at `EVENT`: "+views.BreakpointSyntax)
	return cmd
}
