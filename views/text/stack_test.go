package text

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"ldtui/trace"
	"ldtui/trace/explain"
)

func frameIn(function string, offset uint64, line int) trace.Frame {
	at := trace.Location{Addr: 0x1000 + offset, Object: 1, Function: function, Offset: offset}
	return trace.Frame{Location: at, File: "/src/host.c", Line: line, Inlined: offset == 0}
}

func TestRecursionIsFolded(t *testing.T) {
	turn := []trace.Frame{frameIn("malloc", 4, 7), frameIn("log", 20, 9)}
	stack := trace.Stack{Frames: append([]trace.Frame{frameIn("peek", 0, 3)}, slices.Repeat(turn, 50)...), Incomplete: "it is too deep"}
	var got []string
	for _, line := range printer(&trace.Load{Object: 1, Path: "/app"}).Stack(stack) {
		got = append(got, line.Value)
	}
	want := []string{
		"#0   app!peek (inlined) at host.c:3", "#1   app!malloc+4 at host.c:7", "#2   app!log+0x14 at host.c:9",
		"… and 98 more frames of the same", "The stack cannot be followed further: it is too deep.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestReportShowsEachStackOnce(t *testing.T) {
	opening, crashing := trace.Stack{Frames: []trace.Frame{frameIn("load", 4, 41)}}, trace.Stack{Frames: []trace.Frame{frameIn("use",
		4, 50)}}
	p := printer(
		&trace.Exec{Path: "/app"}, &trace.Load{Object: 1, Path: "/app"},
		&trace.Enter{Func: "dlopen", Stack: opening}, &trace.Request{Name: "a.so"}, &trace.Dlopen{Func: "dlopen", Stack: opening},
		&trace.Crash{Signal: "SIGSEGV", Stack: crashing},
	)
	got := p.Report([]explain.Finding{{Severity: explain.Error, PID: 1, Seq: 3}, {Severity: explain.Warning, PID: 1, Seq: 4}}, nil)
	if strings.Count(got, "app!load+4 at host.c:41") != 1 || strings.Count(got, "app!use+4 at host.c:50") != 1 {
		t.Error(got)
	}
}

func TestReportOnALongRunShowsTheStackOfItsFinding(t *testing.T) {
	run := printer(&trace.Exec{Path: "/bin/make"}).Trace
	var started int
	for pid := 2; pid < 200; pid++ {
		stack := trace.Stack{Frames: []trace.Frame{frameIn("load", 4, pid)}}
		started = run.Append(trace.Event{PID: 1, TID: 1, Data: &trace.Fork{Child: pid}}).Seq + 1
		for _, data := range []trace.Data{&trace.Exec{Path: "/app"}, &trace.Enter{Func: "dlopen", Stack: stack}, &trace.Exit{}} {
			run.Append(trace.Event{PID: pid, TID: pid, Data: data})
		}
	}
	var spool trace.Spool
	saveErr := run.Save(&spool)
	f, err := trace.NewFile(&spool)
	if err := errors.Join(saveErr, err); err != nil {
		t.Fatal(err)
	}
	f.Window = 10_000
	p := Printer{Trace: f.Process(t.Context(), started, 1<<20)}
	got := p.Report([]explain.Finding{{Severity: explain.Error, PID: 199, Seq: started + 1}}, nil)
	if !p.Trace.IsExcerpt() || !strings.Contains(got, "load+4 at host.c:199") {
		t.Error(got)
	}
}

func TestAWriteToRelroIsNamedInTheVerdict(t *testing.T) {
	p := printer(&trace.Exec{Path: "/app"}, &trace.Load{Object: 1, Path: "/app"},
		&trace.Crash{Signal: "SIGSEGV", Fault: trace.Location{Object: 1}, Relro: true, Slot: "puts"})
	if got := verdict(p.Trace, nil); !strings.Contains(got, "app's slot for puts. RELRO had made that read-only") {
		t.Error(got)
	}
}
