package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/views/text"
)

// largeTrace is the number of events from which memory matters more than speed.
const largeTrace = 400_000

// openTrace reads a trace, and warns if its events end early.
func openTrace(path string) (*trace.Trace, error) {
	// Reading makes little garbage. These pages are never touched, and put off
	// the collections that would take a third of its time.
	defer runtime.KeepAlive(make([]byte, 32<<20))

	t, err := trace.Open(path)
	switch {
	case errors.Is(err, trace.ErrNewer):
		return nil, fmt.Errorf("%w; upgrade ldtui to open it", err)
	case errors.Is(err, trace.ErrCut), errors.Is(err, trace.ErrDamaged):
		return nil, fmt.Errorf("%w; copy or record it again", err)
	case err != nil:
		return nil, fmt.Errorf("%w; `ldtui record -o FILE -- PROGRAM` makes a trace", err)
	case t.Len() == 0:
		return nil, fmt.Errorf("%s holds no events; record it again", path)
	case t.Incomplete != nil:
		fmt.Fprintf(os.Stderr, "ldtui: warning: %s is %v; using the events up to there\n", text.Safe(path), t.Incomplete)
	}
	if t.Len() > largeTrace {
		// The events stay to the end, and by default garbage may grow to match them.
		debug.SetGCPercent(20)
	}
	return t, nil
}

// troubleIfSpoilt gives a failing status for an answer drawn from part of a file.
// A trace that was only cut short holds nothing more, so it passes.
func troubleIfSpoilt(traces ...*trace.Trace) error {
	for _, t := range traces {
		if t.Incomplete != nil && !errors.Is(t.Incomplete, trace.ErrCut) {
			return exitError{status: statusTrouble}
		}
	}
	return nil
}

// traceArguments checks that a command was given n traces.
func traceArguments(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != n {
			return fmt.Errorf("%s takes %s; usage: %s", cmd.Name(), text.Count(n, "trace"), cmd.UseLine())
		}
		return nil
	}
}
