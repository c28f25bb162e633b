package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/views/text"
)

// largeTrace is the number of events from which memory matters more than speed.
const largeTrace = 400_000

// openTrace reads a trace, and warns if its events end early.
func openTrace(path string) (*trace.Trace, error) {
	t, err := readShowingProgress(path)
	switch {
	case errors.Is(err, trace.ErrNewer):
		return nil, fmt.Errorf("%w; upgrade ldtui to open it", err)
	case errors.Is(err, trace.ErrCut), errors.Is(err, trace.ErrDamaged):
		return nil, fmt.Errorf("%w; copy or record it again", err)
	case err != nil:
		return nil, fmt.Errorf("%w (`ldtui record -o FILE -- PROGRAM` makes a trace)", err)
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

// readShowingProgress keeps a line up to date on a terminal, once reading is slow.
func readShowingProgress(path string) (*trace.Trace, error) {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 || !term.IsTerminal(os.Stderr.Fd()) {
		return trace.Open(path)
	}
	next, shown := time.Now().Add(500*time.Millisecond), false
	t, err := trace.OpenWithProgress(path, func(bytes int64) {
		if now := time.Now(); now.After(next) {
			next, shown = now.Add(100*time.Millisecond), true
			fmt.Fprintf(os.Stderr, "\rldtui: reading the trace, %2d%%", 100*bytes/info.Size())
		}
	})
	if shown {
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine)
	}
	return t, err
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
