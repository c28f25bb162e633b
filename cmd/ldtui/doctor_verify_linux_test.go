package main

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/trace/explain"
)

// startVerify verifies a script in which ./app fails for lack of a library that is nearby.
func startVerify(t *testing.T, script string, flags ...string) (*process, elftest.Case) {
	t.Helper()
	c := elftest.Build(t, "diagnose/runpath-transitive")
	return command(t, c.Dir, slices.Concat([]string{"ldtui", "doctor", "--json"}, flags, []string{"--", "sh", "-c", script})...).start(), c
}

func (p *process) firstFinding() explain.Finding {
	p.t.Helper()
	status, output := p.finish()
	var answer struct{ Findings []explain.Finding }
	if err := json.Unmarshal([]byte(output), &answer); err != nil || status != 1 || len(answer.Findings) == 0 {
		p.t.Fatalf("status %d, %v, in:\n%s\n%s", status, err, output, &p.stderr)
	}
	return answer.Findings[0]
}

func logOf(t *testing.T, c elftest.Case) string {
	t.Helper()
	log, err := os.ReadFile(c.Path("log"))
	must(t, err)
	return string(log)
}

func TestVerifyConfirmsACauseAndRepeatsTheInput(t *testing.T) {
	t.Parallel()
	p, c := startVerify(t, "echo output; head -n 1 >>log; ./app", "--verify")
	_, err := io.WriteString(p.stdin, "input\n")
	must(t, err)
	f := p.firstFinding()
	said := p.stderr.String()
	runs := strings.Count(logOf(t, c), "\n")
	if f.Verdict != explain.Confirmed || runs < 6 || logOf(t, c) != strings.Repeat("input\n", runs) {
		t.Errorf("%+v after runs that read %q", f, logOf(t, c))
	}
	if !strings.HasPrefix(said, "ldtui: --verify runs the program several times") || strings.Count(said, "\noutput\n") != 1 {
		t.Errorf("it says:\n%s", said)
	}
	argv := slices.Concat([]string{"ldtui", "record", "-o", "t"}, f.Experiment, c.Argv)
	if status, _ := command(t, c.Dir, argv...).start().finish(); status != 0 {
		t.Errorf("under %q the status is %d", f.Experiment, status)
	}
}

func TestNothingIsRerunWithoutVerify(t *testing.T) {
	t.Parallel()
	p, c := startVerify(t, "echo run >>log; ./app")
	if f := p.firstFinding(); f.Verdict != explain.Untested || logOf(t, c) != "run\n" {
		t.Errorf("%+v after %q", f, logOf(t, c))
	}
}

func TestVerifyEndsARunThatGoesOn(t *testing.T) {
	t.Parallel()
	p, c := startVerify(t, "./app || exit; sleep 1000 & echo $! >log; wait", "--verify", "--timeout", "3s")
	if f := p.firstFinding(); f.Verdict != explain.Changed || !strings.Contains(f.Outcome, "--timeout") {
		t.Errorf("%+v", f)
	}
	if status, _ := os.ReadFile("/proc/" + strings.TrimSpace(logOf(t, c)) + "/status"); strings.Contains(string(status), "sleeping") {
		t.Error("its child runs on")
	}
}

func TestAnInterruptedVerifyStillAnswers(t *testing.T) {
	t.Parallel()
	p, c := startVerify(t, "./app || exit; echo >ready; trap '' INT; sleep 1000", "--verify", "--timeout", "1h")
	waitUntil(t, "the experiment", func() bool {
		_, err := os.Stat(c.Path("ready"))
		return err == nil
	})
	must(t, p.Process.Signal(syscall.SIGINT))
	if f := p.firstFinding(); f.Verdict != explain.Untested || !strings.Contains(f.Outcome, "interrupted") {
		t.Errorf("%+v", f)
	}
}
