package text

import (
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

func TestAWriteToRelroIsNamedInTheVerdict(t *testing.T) {
	p := printer(&trace.Exec{Path: "/app"}, &trace.Load{Object: 1, Path: "/app"},
		&trace.Crash{Signal: "SIGSEGV", Fault: trace.Location{Object: 1}, Relro: true, Slot: "puts"})
	if got := verdict(p.Trace, nil); !strings.Contains(got, "app's slot for puts. RELRO had made that read-only") {
		t.Error(got)
	}
}
