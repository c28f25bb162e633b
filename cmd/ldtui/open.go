package main

import (
	"errors"
	"fmt"
	"os"

	"ldtui/trace"
)

// openTrace reads a trace, and warns if its events end early.
func openTrace(path string) (*trace.Trace, error) {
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
		fmt.Fprintf(os.Stderr, "ldtui: warning: %s is %v; using the events up to there\n", path, t.Incomplete)
	}
	return t, nil
}
