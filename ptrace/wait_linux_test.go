package ptrace

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"testing"
	"time"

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

// The thread is in a step that cannot end, and the tracer then dies with the process frozen.
func TestABlockedWriteOutlivesTheTracerThatFrozeIt(t *testing.T) {
	const size = 1 << 20
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	frozen := make(chan int, 1)
	goOffMain(func() {
		defer close(frozen)
		defer write.Close()
		tracer, err := New()
		if err != nil {
			t.Error(err)
			return
		}
		defer tracer.Close()
		argv := []string{"dd", "if=/dev/zero", "bs=" + strconv.Itoa(size), "count=1"}
		process, err := tracer.Start(Command{Path: "/bin/dd", Argv: argv, Stdio: [3]*os.File{read, write, write}})
		if err != nil {
			t.Error(err)
			return
		}
		th := tracer.Thread(process.PID)
		awaitWrite := func() {
			for tracer.Next(time.Millisecond) != nil || !sleeps(th) {
				continue
			}
		}
		awaitWrite()
		th.Step()
		awaitWrite()
		th.CancelStep()
		for tracer.Freeze(); th.stop == running; {
			tracer.Freeze() // on a loaded machine it may have given up waiting
		}
		frozen <- process.PID
	})
	pid := <-frozen
	output, _ := io.ReadAll(read)
	var status unix.WaitStatus
	if _, err := unix.Wait4(pid, &status, 0, nil); err != nil || status != 0 || bytes.Count(output, []byte{0}) != size {
		t.Errorf("status %#x (%v), and %d bytes", status, err, len(output))
	}
}

func sleeps(th *Thread) bool {
	status, _ := th.ReadProc("status")
	return bytes.Contains(status, []byte("S (sleeping)"))
}
