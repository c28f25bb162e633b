// Package rtldtest traces real programs for tests.
package rtldtest

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/session"
	"ldtui/trace"
)

// BaseEnv is the environment of every traced case, before its own.
var BaseEnv = []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}

// Options says how to run a case with no input. Stdio[1] is a file that takes
// all of its output.
func Options(t testing.TB, c elftest.Case) session.Options {
	t.Helper()
	in, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	out, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = in.Close(), out.Close() })
	return session.Options{Argv: c.Argv, Env: slices.Concat(BaseEnv, c.Env), Dir: c.Dir, Stdio: [3]*os.File{in, out, out}, Version: "test"}
}

// Start starts a session that ends with the test.
func Start(t testing.TB, o session.Options) *session.Session {
	t.Helper()
	s, err := session.Start(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// Run traces a program to its end.
func Run(t testing.TB, o session.Options) *trace.Trace {
	t.Helper()
	s := Start(t, o)
	tr := &trace.Trace{Header: s.Header()}
	err := s.Continue(t.Context(), func(e trace.Event) bool {
		tr.Append(e)
		return false
	})
	if !errors.Is(err, io.EOF) {
		t.Fatalf("the run ended with %v", err)
	}
	_ = s.Close()
	return tr
}

// Record traces a case to its end.
func Record(t testing.TB, c elftest.Case) *trace.Trace {
	t.Helper()
	return Run(t, Options(t, c))
}
