package main

import (
	"os"

	"github.com/spf13/cobra"

	"ldtui/views"
	"ldtui/views/breakpoint"
	"ldtui/views/pair"
	"ldtui/views/timeline"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] PROGRAM [ARG...]",
		Short: "Debug a program live",
		Long: `Open the debugger on a program, stopped at the loader's first instruction. Press
s for the next event, n for the next landmark, c to continue, ? for every key,
and q to end the program and quit.`,
		Example: `  ldtui run curl --version
  ldtui run --break 'load:libssl*' python3 -c 'import ssl'
  ldtui run -e LD_LIBRARY_PATH=build/lib --bind now ./app
  ldtui run --bind both ./app`,
		Args: cobra.ArbitraryArgs,
	}
	start, options := addStartFlags(cmd), addScreenFlags(cmd)
	keep := addKeepFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, argv []string) error {
		if len(argv) == 0 {
			_ = cmd.Help()
			return exitError{status: statusTrouble}
		}
		start.runs = new(screenRuns)
		defer start.runs.remarkOnIdle()
		if start.bind == "both" {
			lazy, now := *start, *start
			lazy.bind, now.bind = "lazy", "now"
			return pair.Debug(lazy.target(argv, keep), now.target(argv, keep), *options)
		}
		return pair.Experiment(func(experiment []string) (timeline.Target, error) {
			varied, err := start.with(experiment)
			return varied.target(argv, keep), err
		}, *options)
	}
	return cmd
}

// target describes a program for the screen, which gives it a terminal.
func (f startFlags) target(argv []string, keep *keepFlags) timeline.Target {
	return timeline.Target{KeepOutput: keep.output, Launch: func(tty *os.File) (timeline.Process, error) {
		l, done, err := f.launch(argv, [3]*os.File{tty, tty, tty})
		if err != nil {
			return nil, err
		}
		defer done()
		l.terminal, l.keepArgs = true, keep.args
		s, err := l.startLive()
		f.runs.add(s)
		return s, err
	}}
}

func (l launch) startLive() (tracee, error) {
	l.live = true
	s, err := l.start()
	if err != nil {
		return nil, err
	}
	if err := s.StartError(); err != nil {
		_ = s.Close()
		return nil, withStartStatus(err)
	}
	return s, nil
}

// addScreenFlags adds the flags of every command that opens the debugger. They are read before it runs.
func addScreenFlags(cmd *cobra.Command) *views.Options {
	breaks := cmd.Flags().StringArrayP("break", "b", nil, "make continue stop at `EVENT`: "+breakpoint.Syntax)
	options := new(views.Options)
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		options.Breakpoints, err = breakpoint.ParseSet(*breaks)
		return err
	}
	return options
}

// keepFlags opt in to what a trace leaves out as possibly secret.
type keepFlags struct {
	args, output bool
}

func addKeepFlags(cmd *cobra.Command) *keepFlags {
	f := new(keepFlags)
	cmd.Flags().BoolVar(&f.args, "keep-args", false, "keep each program's arguments in the trace")
	cmd.Flags().BoolVar(&f.output, "keep-output", false, "keep the program's output in the trace")
	return f
}
