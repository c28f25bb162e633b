package rtld_test

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

// mappedUnder lists the files in a folder that this process has mapped.
func mappedUnder(t *testing.T, dir string) (files []string) {
	t.Helper()
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(maps)) {
		if _, name, ok := strings.Cut(line, dir+"/"); ok {
			files = append(files, strings.TrimSpace(name))
		}
	}
	return files
}

func TestNoFileIsHeldLongerThanTheProgramHoldsIt(t *testing.T) {
	c := elftest.Build(t, "capture/held-files")
	var checked int
	o := rtldtest.Options(t, c)
	in, goOn, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	defer goOn.Close()
	o.Stdio[0] = in
	err = rtldtest.Start(t, o).Continue(t.Context(), func(e trace.Event) bool {
		if failed, ok := e.Data.(*trace.ExecFailed); ok && failed.Path == "/checkpoint" {
			checked++
			if files := mappedUnder(t, c.Dir); len(files) > 0 {
				t.Errorf("at checkpoint %d ldtui still has %q", checked, files)
			}
			_, _ = goOn.WriteString("\n")
		}
		return false
	})
	if !errors.Is(err, io.EOF) || checked != 5 {
		t.Errorf("the run ended with %v after %d checkpoints", err, checked)
	}
}

func TestAFileThatWasLetGoStillServes(t *testing.T) {
	tr := rtldtest.Record(t, elftest.Build(t, "capture/held-files"))
	if !slices.ContainsFunc(rtldtest.All[*trace.Duplicates](tr), func(d *trace.Duplicates) bool { return d.Symbols[0].Symbol == "entry" }) {
		t.Error("two libraries that were first loaded apart are not seen to share a name")
	}
	if crashes := rtldtest.All[*trace.Crash](tr); len(crashes) != 1 || crashes[0].PC.Function != "entry" {
		t.Errorf("the call into an unloaded library is %+v", crashes)
	}
	if undefined := rtldtest.All[*trace.Undefined](tr); len(undefined) == 0 || undefined[0].Symbols[0].Symbol != "absent" {
		t.Errorf("the evidence of the failed dlopen is %+v", undefined)
	}
	if gaps := rtldtest.All[*trace.Gap](tr); len(gaps) > 0 {
		t.Errorf("gap: %+v", gaps[0])
	}
}

func TestALibraryCutShortGivesTrueBindingsOrAGap(t *testing.T) {
	const loads, variables = 20, 20000
	tr := rtldtest.Record(t, elftest.Build(t, "capture/library-cut-short"))
	var pids []int
	counts, gaps := map[int]int{}, map[int]bool{}
	for _, e := range tr.Events() {
		switch d := e.Data.(type) {
		case *trace.Dlopen:
			pids = append(pids, e.PID)
		case *trace.Gap:
			gaps[e.PID] = true
		case *trace.Bind:
			if d.From == d.To && strings.HasSuffix(tr.Path(d.From), "copy.so") {
				counts[e.PID]++
				if !strings.HasPrefix(d.Symbol, "variable") {
					t.Fatalf("a binding of %q", d.Symbol)
				}
			}
		}
	}
	for _, pid := range pids {
		if count := counts[pid]; count != variables && !gaps[pid] {
			t.Errorf("process %d has %d bindings and no gap", pid, count)
		}
	}
	if len(pids) != loads {
		t.Errorf("%d loads are accounted for", len(pids))
	}
}

func TestEachProcessReturnsFromADlopenThatForks(t *testing.T) {
	c := elftest.Build(t, "capture/fork-in-dlopen")
	tr := rtldtest.Record(t, c)
	calls := rtldtest.All[*trace.Dlopen](tr)
	if len(calls) != 4 || calls[0] == calls[2] {
		t.Fatalf("the calls returned as %v", calls)
	}
	var entered time.Duration
	for _, e := range tr.Events() {
		if e.Data.Kind() == trace.KindEnter && entered == 0 {
			entered = e.Time
		}
		if call, ok := e.Data.(*trace.Dlopen); ok && call.Duration > e.Time-entered {
			t.Errorf("a call that returned within %v took %v", e.Time-entered, call.Duration)
		}
	}
	for i, call := range calls {
		if want := []string{"", c.Dir + "/library.so"}[i%2]; call.Path != want {
			t.Errorf("call %d has the path %q, not %q", i, call.Path, want)
		}
	}
}
