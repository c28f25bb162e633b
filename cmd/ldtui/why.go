package main

import (
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/trace/explain"
)

// maxAnswers is how many matches why explains without --all.
const maxAnswers = 20

func newWhyCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "why NAME " + traceOrProgram,
		Short: "Explain a library or a symbol",
		Long: `Explain a library: who needed it, why this copy, which copies lost, and why it
is still loaded. Or a symbol: who bound it, to what, when, and who was shadowed.

NAME is a path, a file name, a soname, a plain or mangled symbol, or a glob.
The numbers such as #42 are events, as dump and view show them.

The exit status is 1 when nothing in the trace has that name.`,
		Example: `  ldtui why libssl.so.3 run.ldtrace
  ldtui why malloc -- ./app
  ldtui why 'llvm::cl::*' run.ldtrace`,
	}
	source := addSource(cmd).orProcess()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || cmd.ArgsLenAtDash() == 0 {
			return fmt.Errorf("why takes a name, and a trace or a program; usage: %s", cmd.UseLine())
		}
		name, limit := args[0], maxAnswers
		if all {
			limit = math.MaxInt
		}
		return source.read(args[1:], func(f *trace.File) error {
			answers, more := explain.WhyIn(f, name, limit)
			if len(answers) == 0 {
				const hint = "a glob such as '*part*' matches part of a name"
				return exitError{1, fmt.Errorf("the run used no library or symbol named %q; %s", name, hint)}
			}
			_, err := io.WriteString(cmd.OutOrStdout(), page(cmd, all).Answers(answers, more))
			return err
		})
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "explain every match, and shorten no list")
	return cmd
}
