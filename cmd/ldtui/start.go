package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ldtui/trace"
	"ldtui/trace/override"
	"ldtui/views/timeline"
)

// tracee is a traced process.
type tracee interface {
	timeline.Process
	Record(on func(trace.Event)) error
	StartError() error
	Output(fd int, text string)
	Leave()
	Kill()
	IdleOverrides() []override.Override
}

// launch says what to trace: the process pid, or else the program argv.
type launch struct {
	pid      int
	snapshot bool // leave that process at once

	argv, env []string
	dir       string
	stdio     [3]*os.File
	terminal  bool // stdio[1] is a pty of the program's own

	bind         string
	overrides    []override.Override
	keepArgs     bool
	waitChildren bool
	keepSignals  bool   // those that ldtui gets are not the program's
	live         bool   // hold the process at every event
	idle         func() // called when events have stopped coming
}

// startFlags are the flags of every command that starts a program.
type startFlags struct {
	env       []string
	bind      string
	stdin     string
	overrides overrideFlags
	runs      *screenRuns // nil unless they are on the screen
}

func addStartFlags(cmd *cobra.Command) *startFlags {
	f, flags := new(startFlags), cmd.Flags()
	flags.SetInterspersed(false) // flags end at the program's name
	flags.StringArrayVarP(&f.env, "env", "e", nil, "set `KEY=VALUE` for the program only (repeatable)")
	flags.StringVar(&f.bind, "bind", "", "force a binding `MODE`: lazy, now, or on the screen both")
	flags.StringVar(&f.stdin, "stdin", "", "give the program `FILE` as its standard input")
	f.overrides.register(flags)
	return f
}

// launch describes a run of argv on the given streams. The caller calls done
// once the program has started.
func (f *startFlags) launch(argv []string, stdio [3]*os.File) (l launch, done func(), err error) {
	l = launch{argv: argv, env: os.Environ(), stdio: stdio, bind: f.bind}
	switch f.bind {
	case "", "lazy", "now":
	case "both":
		return l, nil, errors.New("--bind both needs the screen; record with --bind lazy and with --bind now, then `ldtui view` the two")
	default:
		return l, nil, fmt.Errorf("--bind takes lazy, now or both, not %q", f.bind)
	}
	if l.overrides, err = f.overrides.parse(); err != nil {
		return l, nil, err
	}
	for _, entry := range f.env {
		key, _, ok := strings.Cut(entry, "=")
		if !ok || key == "" {
			return l, nil, fmt.Errorf("-e takes KEY=VALUE, not %q", entry)
		}
		l.env = append(slices.DeleteFunc(l.env, func(old string) bool { return strings.HasPrefix(old, key+"=") }), entry)
	}
	if f.stdin == "" {
		return l, func() {}, nil
	}
	in, err := os.Open(f.stdin)
	if err != nil {
		return l, nil, fmt.Errorf("--stdin needs a readable file: %w", err)
	}
	l.stdio[0] = in
	return l, func() { _ = in.Close() }, nil
}

func parsePID(arg string) (int, error) {
	pid, err := strconv.ParseInt(arg, 10, 32)
	if err != nil || pid <= 0 {
		return 0, fmt.Errorf("%q is not a process ID; find one with ps or pgrep", arg)
	}
	return int(pid), nil
}
