package rtld_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

func TestDemandingProgramsAreUndisturbed(t *testing.T) {
	for _, name := range elftest.List(t, "undisturbed") {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			c := elftest.Build(t, name)
			rtldtest.CheckUndisturbed(t, c)
			if c.Exact {
				rtldtest.CheckAgainstLoader(t, c)
			}
		})
	}
}

func TestInstalledProgramsAgreeWithTheLoaderAndStrace(t *testing.T) {
	for _, argv := range [][]string{
		{"ls", "/"},
		{"curl", "--version"},
		{"ffmpeg", "-version"},
		{"clang", "--version"},
		{"/usr/bin/python3", "-c", "import ssl, sqlite3, ctypes, decimal"},
	} {
		t.Run(filepath.Base(argv[0]), func(t *testing.T) {
			t.Parallel()
			elftest.Need(t, argv[0], "strace", "readelf")
			c := elftest.Case{Dir: t.TempDir(), Argv: argv}
			tr := rtldtest.CheckAgainstLoader(t, c)
			checkAgainstStrace(t, c, tr)
			for _, gap := range rtldtest.All[*trace.Gap](tr) {
				t.Errorf("gap: %+v", gap)
			}
			for _, attempt := range rtldtest.All[*trace.Search](tr) {
				if attempt.Rule == trace.RuleUnknown {
					t.Errorf("no rule for %s", attempt.Path)
				}
			}
		})
	}
}

// checkAgainstStrace compares the files tried and the segments mapped, in order.
func checkAgainstStrace(t *testing.T, c elftest.Case, tr *trace.Trace) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "strace")
	c.Argv = slices.Concat([]string{"strace", "-y", "-o", log, "-e", "trace=openat,mmap"}, c.Argv)
	cmd := c.Command()
	cmd.Env = rtldtest.BaseEnv
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	pattern := regexp.MustCompile(`openat\(.*?, "(.*?\.so(?:\.\d+)*)", O_RDONLY\|O_CLOEXEC[) ]|` +
		`mmap\(\w+, (\d+), [\w|]+, [\w|]*MAP_DENYWRITE, \d+<(.*?)>, (\w+)`)
	for _, m := range pattern.FindAllStringSubmatch(string(text), -1) {
		want = append(want, strings.TrimSpace(strings.Join(m[1:], " ")))
	}
	for _, e := range tr.Events() {
		switch d := e.Data.(type) {
		case *trace.Search:
			got = append(got, d.Path)
		case *trace.Mmap:
			if d.By == trace.ByLoader && d.Object != 0 && d.Path != "" {
				file, _ := filepath.EvalSymlinks(d.Path)
				got = append(got, strings.Replace(fmt.Sprintf("%d %s %#x", d.Size, file, d.Offset), " 0x0", " 0", 1))
			}
		}
	}
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("the trace has\n%s\nstrace saw\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestRacingThreadsBindEachSlotOnce(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "undisturbed/plt-race"))
	slots, threads := map[string]int{}, map[int]bool{}
	for _, e := range tr.Events() {
		if b, ok := e.Data.(*trace.Bind); ok && strings.HasPrefix(b.Symbol, "slot_") {
			slots[b.Symbol]++
			threads[e.TID] = true
		}
	}
	if len(slots) != 176 || len(threads) != 40 {
		t.Errorf("%d slots were bound by %d threads, want 176 by 40", len(slots), len(threads))
	}
	for symbol, n := range slots {
		if n != 1 {
			t.Errorf("%s was bound %d times", symbol, n)
		}
	}
}

func TestRacingCallsAreAllCounted(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "undisturbed/dl-threads"))
	failed := 0
	for _, call := range rtldtest.All[*trace.Dlsym](tr) {
		if (call.Error != "") != (call.Symbol == "absent") {
			t.Errorf("dlsym(%s) has the error %q", call.Symbol, call.Error)
		}
		if call.Error != "" {
			failed++
		}
	}
	const calls = 8 * 16
	for kind, want := range map[trace.Kind]int{
		trace.KindDlopen: calls, trace.KindDlsym: 2 * calls, trace.KindDlerror: calls, trace.KindDlclose: calls,
	} {
		if got := tr.OfKind(kind).Len(); got != want {
			t.Errorf("%d %s events, want %d", got, kind, want)
		}
	}
	parts := slices.DeleteFunc(rtldtest.All[*trace.Load](tr), func(l *trace.Load) bool { return l.Reason != trace.ReasonDlopen })
	if unloads := tr.OfKind(trace.KindUnload).Len(); failed != calls || len(parts) != unloads {
		t.Errorf("%d failed look-ups, %d loads and %d unloads", failed, len(parts), unloads)
	}
}

func TestAFullRingDropsNothing(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "undisturbed/flood"))
	if got := tr.OfKind(trace.KindDlsym).Len(); got != 4*5000 {
		t.Errorf("%d dlsym events, want %d", got, 4*5000)
	}
}

// A thousand threads that polled for room would keep the tracer from making any.
func TestAThreadSleepsWhileTheRingIsFull(t *testing.T) {
	t.Parallel()
	session := rtldtest.Start(t, rtldtest.Options(t, elftest.Build(t, "capture/ring-filler")))
	sleeps := func(pid int) (n int) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, count, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
		_, _ = fmt.Sscan(count, &n)
		return n
	}
	stalled := false
	err := session.Continue(t.Context(), func(e trace.Event) bool {
		if _, ok := e.Data.(*trace.Dlsym); ok && !stalled {
			stalled = true
			start, before := time.Now(), sleeps(e.PID)
			time.Sleep(200 * time.Millisecond)
			if n := sleeps(e.PID) - before; n > 20+int(time.Since(start)/(10*time.Millisecond)) {
				t.Errorf("it went to sleep %d times in %v", n, time.Since(start))
			}
		}
		return stalled
	})
	if !stalled {
		t.Errorf("the run ended with %v before any dlsym", err)
	}
}

func TestForkedProcessesBindTheirOwnSlots(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "undisturbed/fork-bind"))
	binds := map[int]int{}
	for _, e := range tr.Events() {
		if b, ok := e.Data.(*trace.Bind); ok && strings.HasPrefix(b.Symbol, "slot_") {
			binds[e.PID]++
		}
	}
	if exits := tr.OfKind(trace.KindExit).Len(); len(binds) != 13 || exits != 13 {
		t.Errorf("%d processes bound slots and %d exited, want 13", len(binds), exits)
	}
	for pid, n := range binds {
		if n != 32 {
			t.Errorf("process %d bound %d slots, want 32", pid, n)
		}
	}
}

func TestLeakSanitizerGetsItsTurn(t *testing.T) {
	t.Parallel()
	elftest.Need(t, "cc", "clang")
	elftest.Need(t, strings.TrimSpace(elftest.Output(t, "cc", "-print-file-name=libasan.so")))
	for _, compiler := range []string{
		"cc -fsanitize=address", "cc -fsanitize=address -static-libasan -s", "cc -fsanitize=leak",
		"clang -fsanitize=address -s", "clang -fsanitize=leak -s -no-pie",
	} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			c := elftest.Build(t, "capture/leak-check", "SANITIZING_CC="+compiler)
			for _, args := range [][]string{nil, {"early"}} {
				o := rtldtest.Options(t, c)
				o.Argv = slices.Concat(o.Argv, args)
				tr := rtldtest.Run(t, o)
				said, _ := os.ReadFile(o.Stdio[2].Name())
				closes, checks := tr.OfKind(trace.KindDlclose).Len(), strings.Count(string(said), "detected memory leaks")
				if closes != 2 || rtldtest.Status(tr) != c.Exit || checks != 1+len(args) {
					t.Errorf("%q: %d dlclose calls, status %d, output %s", args, closes, rtldtest.Status(tr), said)
				}
			}
		})
	}
}
