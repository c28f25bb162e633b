package rtldtest

import (
	"io"
	"os"
	"slices"
	"syscall"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/trace"
)

// capture gives run a pipe, and returns all that any process writes to it.
func capture(t testing.TB, run func(out *os.File)) string {
	t.Helper()
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	output := make(chan []byte, 1)
	go func() {
		all, _ := io.ReadAll(read)
		output <- all
	}()
	func() {
		defer write.Close()
		run(write)
	}()
	return string(<-output)
}

// RecordOutput traces a case, and also returns its standard output.
func RecordOutput(t testing.TB, c elftest.Case) (tr *trace.Trace, output string) {
	t.Helper()
	output = capture(t, func(out *os.File) {
		o := Options(t, c)
		o.Stdio[1] = out
		tr = Run(t, o)
	})
	return tr, output
}

// Status is the exit status of a trace's first process, or -1.
func Status(tr *trace.Trace) int {
	for _, e := range tr.Events() {
		if exit, ok := e.Data.(*trace.Exit); ok && e.PID == tr.RootPID() {
			return exit.Status
		}
	}
	return -1
}

// All returns the data of every event of one type.
func All[T trace.Data](tr *trace.Trace) (all []T) {
	for _, e := range tr.Events() {
		if data, ok := e.Data.(T); ok {
			all = append(all, data)
		}
	}
	return all
}

// CheckUndisturbed checks that a case prints and exits traced as it does untraced.
func CheckUndisturbed(t testing.TB, c elftest.Case) *trace.Trace {
	t.Helper()
	want := capture(t, func(out *os.File) {
		cmd := c.Command()
		cmd.Env, cmd.Stdout = slices.Concat(BaseEnv, c.Env), out
		if err := cmd.Run(); cmd.ProcessState == nil {
			t.Fatal(err)
		}
		status := cmd.ProcessState.ExitCode()
		if wait := cmd.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
			status = 128 + int(wait.Signal())
		}
		if status != c.Exit {
			t.Fatalf("untraced, it exits %d and not %d", status, c.Exit)
		}
	})
	tr, got := RecordOutput(t, c)
	if got != want || Status(tr) != c.Exit {
		t.Errorf("traced, it exits %d with output\n%s\nuntraced, it exits %d with output\n%s", Status(tr), got, c.Exit, want)
	}
	if len(All[*trace.Bind](tr)) == 0 {
		t.Error("the trace has no bindings")
	}
	return tr
}
