package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ldtui/trace"
	"ldtui/trace/explain"
)

// play makes a run that an override has changed, and that ends with a status and a last line.
func play(status int, lastLine string, before ...trace.Data) *Run {
	run := &Run{LastLine: [2]string{1: lastLine}}
	for _, data := range slices.Concat([]trace.Data{&trace.Override{}}, before, []trace.Data{&trace.Exit{Status: status}}) {
		run.Observe(trace.Event{PID: 1, Data: data})
	}
	return run
}

// program gives its nth run, which hides a file or, for "", nothing.
type program func(n int, hidden string) *Run

// verifyAll gives each name a warning whose experiment hides it, or a note if it starts with "note".
func verifyAll(ctx context.Context, p program, names ...string) (ranked string, runs int) {
	var findings []explain.Finding
	for _, name := range names {
		f := explain.Finding{Summary: name, Severity: explain.Warning, Verdict: explain.Untested, Experiment: []string{"--hide", name}}
		if strings.HasPrefix(name, "note") {
			f.Severity = explain.Note
		}
		findings = append(findings, f)
	}
	v := Verifier{Progress: func(string) {}, Rerun: func(experiment []string, _ time.Duration) (*Run, error) {
		runs++
		if run := p(runs, strings.Join(experiment[min(1, len(experiment)):], "")); run != nil {
			return run, nil
		}
		return nil, errors.New("refused")
	}}
	var verdicts []string
	for _, f := range v.Verify(ctx, p(0, ""), findings) {
		verdicts = append(verdicts, fmt.Sprint(f.Summary, ":", f.Severity, ":", f.Verdict))
	}
	return strings.Join(verdicts, " "), runs + 1
}

func TestFindingsAreRankedByTheirVerdicts(t *testing.T) {
	got, _ := verifyAll(t.Context(), func(n int, hidden string) *Run {
		switch hidden {
		case "note-cure":
			return play(0, "")
		case "note-breaks":
			return play(127, "", &trace.Message{Text: "cannot open"})
		case "further":
			return play(1, "another error")
		case "serves":
			return &Run{TimedOut: true}
		case "idle":
			return &Run{ending: "status 1", LastLine: [2]string{1: "12:00:00 failed at 0x1"}}
		case "bad":
			return nil
		}
		return play(1, fmt.Sprintf("12:00:%02d failed at %#x", n, n))
	}, "same", "idle", "note-breaks", "bad", "further", "serves", "note-cure")
	want := "note-cure:error:confirmed further:warning:changed serves:warning:changed idle:warning:untested bad:warning:untested " +
		"note-breaks:note:changed same:note:ruled-out"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLuckConfirmsNothing(t *testing.T) {
	for name, test := range map[string]struct {
		fails func(n int) bool
		want  explain.Verdict
	}{
		"it never fails":                 {func(int) bool { return false }, explain.Untested},
		"it fails only the first time":   {func(n int) bool { return n == 0 }, explain.Untested},
		"it stops failing by itself":     {func(n int) bool { return n < 3 }, explain.Untested},
		"it succeeds once by chance":     {func(n int) bool { return n != 3 }, explain.Changed},
		"it fails two times out of four": {func(n int) bool { return n%4 < 2 }, explain.Untested},
	} {
		got, _ := verifyAll(t.Context(), func(n int, _ string) *Run {
			if test.fails(n) {
				return play(1, "")
			}
			return play(0, "")
		}, "x")
		if got != "x:warning:"+string(test.want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWhatVariesAnywayIsNoChange(t *testing.T) {
	got, _ := verifyAll(t.Context(), func(n int, _ string) *Run {
		return play(139, strings.Repeat("x", n), &trace.Crash{Signal: "SIGSEGV", PC: trace.Location{Function: strings.Repeat("f", n)}})
	}, "x")
	if got != "x:note:ruled-out" {
		t.Error(got)
	}
}

func TestRunsAreBounded(t *testing.T) {
	names := strings.Split("abcdefghijklmnopqrstuvwxyz", "")
	got, runs := verifyAll(t.Context(), func(int, string) *Run { return play(1, "") }, names...)
	if runs != maxRuns || !strings.HasPrefix(got, "v:warning:untested") {
		t.Errorf("%d runs give %s", runs, got)
	}
	if _, runs := verifyAll(t.Context(), func(int, string) *Run { return &Run{ending: "status 1", Took: time.Hour} }, "x"); runs != 1 {
		t.Errorf("a slow program is run %d times", runs)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, runs = verifyAll(ctx, func(_ int, hidden string) *Run {
		if hidden != "" {
			cancel()
		}
		return play(130, "")
	}, "x", "y")
	if runs != 4 || got != "x:warning:untested y:warning:untested" {
		t.Errorf("%d runs give %s after an interrupt", runs, got)
	}
}
