package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/views/text"
)

func newDumpCommand() *cobra.Command {
	var (
		asJSON, perfetto, mangled bool
		with                      text.DumpOptions
		kinds                     []string
		filter                    trace.Filter
	)
	cmd := &cobra.Command{
		Use:   "dump [flags] " + traceOrProgram,
		Short: "Print a trace's events",
		Long: `Print a trace's events, one to a line: for people, as JSON, or as a timeline
that https://ui.perfetto.dev opens.

An event must pass every filter that is given. Repeat a filter to allow more.`,
		Example: `  ldtui dump run.ldtrace
  ldtui dump --kind search,load --object 'libssl*' run.ldtrace
  ldtui dump --stacks --kind dlopen,crash run.ldtrace
  ldtui dump --json run.ldtrace | jq -r 'select(.kind == "load").path'
  ldtui dump --perfetto run.ldtrace > timeline.json`,
	}
	source := addSource(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		filter.Kinds, err = parseKinds(kinds)
		if err != nil {
			return err
		}
		return source.read(args, func(f *trace.File) (err error) {
			f.Progress = nil // the events show it
			none := true
			events := func(yield func(*trace.Trace, trace.Event) bool) {
				for t, e := range f.Select(filter) {
					none = false
					if !yield(t, e) {
						return
					}
				}
			}
			switch out := cmd.OutOrStdout(); {
			case asJSON:
				err = text.DumpJSON(out, events)
			case perfetto:
				err = text.Printer{Mangled: mangled}.Perfetto(out, f, events)
			default:
				err = text.Printer{Trace: f.Outline(), Mangled: mangled}.Dump(out, events, with)
			}
			if none {
				remark("no event passes the filters; `ldtui dump --kind exec,load` lists the processes and objects")
			}
			return err
		})
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "print one JSON object per event")
	flags.BoolVar(&perfetto, "perfetto", false, "print a timeline for Perfetto")
	flags.BoolVar(&with.Sentence, "explain", false, "follow each event with a sentence that explains it")
	flags.BoolVar(&with.Stack, "stacks", false, "follow each dl* call, crash and hang with its stack")
	flags.BoolVar(&mangled, "mangled", false, "show C++ and Rust symbols as the files spell them")
	flags.StringSliceVarP(&kinds, "kind", "k", nil, "only events of these `KINDS`, such as load,bind")
	flags.StringArrayVar(&filter.Objects, "object", nil, "only events about the object with this `NAME`, path or glob")
	flags.IntSliceVarP(&filter.PIDs, "pid", "p", nil, "only events of these `PIDS`")
	cmd.MarkFlagsMutuallyExclusive("json", "perfetto", "explain")
	cmd.MarkFlagsMutuallyExclusive("perfetto", "stacks")
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(kindNames(), cobra.ShellCompDirectiveNoFileComp)) // it exists
	return cmd
}

// kindNames is indexed by kind.
func kindNames() (names []string) {
	for _, kind := range trace.Kinds() {
		names = append(names, kind.String())
	}
	return names
}

func parseKinds(names []string) ([]trace.Kind, error) {
	var kinds []trace.Kind
	known := kindNames()
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			slices.Sort(known)
			return nil, fmt.Errorf("%q is not a kind of event; choose from %s", name, strings.Join(known, ", "))
		}
		kinds = append(kinds, trace.Kind(i))
	}
	return kinds, nil
}
