package ptrace

import (
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// goOffMain is like Go, but passes over the main thread, which the runtime never ends.
func goOffMain(run func()) {
	Go(func() {
		if unix.Gettid() == unix.Getpid() {
			goOffMain(run)
		} else {
			run()
		}
	})
}

// runToSignal starts a shell that signals itself, and calls then at that signal, on
// a thread that ends straight after. It returns what the shell printed.
func runToSignal(t *testing.T, then func(*Tracer)) string {
	t.Helper()
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	started := make(chan int, 1)
	goOffMain(func() {
		defer close(started)
		defer write.Close()
		tracer, err := New()
		if err != nil {
			t.Error(err)
			return
		}
		defer tracer.Close()
		argv := []string{"sh", "-c", "trap 'echo got' USR1; kill -USR1 $$; echo end"}
		process, err := tracer.Start(Command{Path: "/bin/sh", Argv: argv, Stdio: [3]*os.File{read, write, write}})
		if err != nil {
			t.Error(err)
			return
		}
		started <- process.PID
		for {
			switch tracer.Next(Forever).(type) {
			case Signal, Done:
				then(tracer)
				return
			}
		}
	})
	output, _ := io.ReadAll(read)
	for pid := range started {
		_, _ = unix.Wait4(pid, nil, 0, nil)
	}
	return string(output)
}

func TestASignalOutlivesTheTracerThatHeldIt(t *testing.T) {
	if output := runToSignal(t, func(*Tracer) {}); output != "got\nend\n" {
		t.Errorf("the program says %q", output)
	}
}

func TestASignalIsReportedOnce(t *testing.T) {
	output := runToSignal(t, func(tracer *Tracer) {
		if tracer.reaper.poll() {
			t.Errorf("it is reported again: %+v", tracer.reaper.queue)
		}
		for tracer.Next(Forever) != (Done{}) {
			continue
		}
	})
	if output != "got\nend\n" {
		t.Errorf("the program says %q", output)
	}
}
