package scope_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/trace/walk"
)

var logLine = regexp.MustCompile("symbol=(\\S+);  lookup in file=(\\S+) \\[|binding file (\\S+) \\[\\d+\\] to (\\S+) \\[.*`(\\S+)'")

// loggedWalks gives each look-up in an LD_DEBUG log as a line that [spell] would give.
func loggedWalks(log string) map[string]bool {
	walks := map[string]bool{}
	var symbol string
	var files []string
	for _, m := range logLine.FindAllStringSubmatch(log, -1) {
		if m[1] == "" {
			walks[fmt.Sprint(filepath.Base(m[3]), " ", m[5], files, filepath.Base(m[4]))] = true
			symbol = ""
			continue
		}
		if m[1] != symbol {
			symbol, files = m[1], nil
		}
		if file := filepath.Base(m[2]); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return walks
}

func spell(tr *trace.Trace, b *trace.Bind, w *trace.Walk) string {
	var files []string
	for _, v := range w.Visits {
		files = append(files, filepath.Base(tr.Path(v.Object)))
	}
	return fmt.Sprint(filepath.Base(tr.Path(b.From)), " ", w.Symbol, files, filepath.Base(tr.Path(w.Provider)))
}

// checkWalks repeats every nth look-up of a run. Each must end at what the run bound and,
// on glibc, pass through the files that LD_DEBUG names.
func checkWalks(t *testing.T, c elftest.Case, nth int) (rules map[trace.WalkRule]bool) {
	logs := t.TempDir()
	c.Env = append(slices.Clip(c.Env), "LD_DEBUG=symbols,bindings", "LD_DEBUG_OUTPUT="+logs+"/log")
	tr := rtldtest.Record(t, c)
	log, _ := os.ReadFile(fmt.Sprint(logs, "/log.", tr.RootPID()))
	logged := loggedWalks(string(log))
	glibc := rtldtest.All[*trace.Loader](tr)[0].Flavor == trace.Glibc

	rules = map[trace.WalkRule]bool{}
	for e, b := range trace.Each[*trace.Bind](tr.OfKind(trace.KindBind)) {
		if e.Seq%nth != 0 {
			continue
		}
		w, err := walk.Ask(tr, e.Seq, false).Answer()
		if err != nil {
			t.Fatal(err)
		}
		rules[w.Rule] = true
		plain := b.Type == "JUMP_SLOT" || b.Type == "GLOB_DAT" || b.Type == "COPY"
		if w.Provider != b.To || plain && !w.Ifunc && w.Address != b.Value {
			t.Errorf("%s ends at %#x, but the run bound %#x in %s", spell(tr, b, w), w.Address, b.Value, tr.Path(b.To))
		}
		if glibc && b.To != 0 && w.Rule != trace.WalkProtected && !logged[spell(tr, b, w)] {
			t.Errorf("the loader did not walk %s", spell(tr, b, w))
		}
	}
	return rules
}

func TestWalksMatchLDDebug(t *testing.T) {
	for _, cc := range []string{"cc", "musl-gcc"} {
		for seed := range *graphs / 2 {
			t.Run(fmt.Sprint(cc, "/", seed), func(t *testing.T) {
				t.Parallel()
				checkWalks(t, newGraph(t, cc, seed).Case, 1)
			})
		}
	}
	for name, rule := range map[string]trace.WalkRule{
		"capture/unique-thread-local": trace.WalkUnique, "diagnose/library-too-old": trace.WalkCopy, "undisturbed/dlmopen": "",
	} {
		t.Run(name, func(t *testing.T) {
			if rules := checkWalks(t, elftest.Build(t, name), 1); !rules[rule] {
				t.Errorf("no look-up followed the rule %q: %v", rule, rules)
			}
		})
	}
	t.Run("i386", func(t *testing.T) {
		elftest.Need(t, elftest.M32Runtime)
		checkWalks(t, elftest.Build(t, "elf/filter", elftest.Flags(elftest.M32)), 1)
	})
	t.Run("curl", func(t *testing.T) {
		elftest.Need(t, "curl")
		path, _ := exec.LookPath("curl")
		checkWalks(t, elftest.Case{Argv: []string{path, "--version"}}, 13)
	})
}

func TestWalkRefusesAFileThatWasReplaced(t *testing.T) {
	c := elftest.Build(t, "elf/filter")
	tr := rtldtest.Record(t, c)
	if err := os.Rename(c.Path("libfilter.so"), c.Path("libreal.so")); err != nil {
		t.Fatal(err)
	}
	binds := tr.OfKind(trace.KindBind)
	for e, b := range trace.Each[*trace.Bind](binds) {
		if b.Symbol == "entry" {
			if _, err := walk.Ask(tr, e.Seq, false).Answer(); err == nil || !strings.Contains(err.Error(), "libreal.so") {
				t.Errorf("got %v", err)
			}
			return
		}
	}
	t.Error("entry was not bound")
}
