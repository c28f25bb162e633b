package evidence_test

import (
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/ptrace/evidence"
	"ldtui/trace"
)

// startup is the loading of an installed program, as ldd lists it.
type startup struct {
	loads []*trace.Load
	files []*elf.File
}

func newStartup(t testing.TB, program string) startup {
	t.Helper()
	elftest.Need(t, program, "ldd")
	program, _ = exec.LookPath(program)
	loads := []*trace.Load{{Role: trace.RoleProgram, Path: program}, {Role: trace.RoleLoader}}
	for line := range strings.Lines(elftest.Output(t, "ldd", program)) {
		switch words := strings.Fields(line); {
		case words[1] == "=>":
			loads = append(loads, &trace.Load{Role: trace.RoleLibrary, Name: words[0], Path: words[2], By: 1, Reason: trace.ReasonNeeded})
		case path.IsAbs(words[0]):
			loads[1].Path = words[0]
		}
	}
	s := startup{loads: loads}
	for i, load := range loads {
		load.Object = trace.ObjectID(i + 1)
		f, err := elf.Open(load.Path)
		if err != nil {
			t.Fatal(err)
		}
		s.files = append(s.files, f)
	}
	return s
}

// evidenceOf gives what a gatherer adds after an event.
func evidenceOf(g *evidence.Gatherer, pid int, data trace.Data, f *elf.File) (passed []trace.Data) {
	e := evidence.Event{Event: trace.Event{PID: pid, TID: pid, Data: data}, File: f}
	g.Pass(e, func(e trace.Event) { passed = append(passed, e.Data) })
	return passed[1:]
}

// play runs the start-up in a process, and returns its evidence.
func (s startup) play(g *evidence.Gatherer, pid int) (found []trace.Data) {
	observe := func(data trace.Data, f *elf.File) {
		found = append(found, evidenceOf(g, pid, data, f)...)
	}
	observe(&trace.Exec{Path: s.loads[0].Path, Dir: "/"}, nil)
	for i, load := range s.loads {
		if load.Role == trace.RoleLibrary {
			observe(&trace.Search{Path: load.Path, Rule: trace.RuleCache, Result: trace.ResultFound}, nil)
		}
		observe(load, s.files[i])
		if load.Role == trace.RoleLoader {
			observe(&trace.Loader{Object: load.Object}, nil)
		}
	}
	observe(&trace.Exit{}, nil)
	return found
}

func TestDuplicatesMatchNm(t *testing.T) {
	s := newStartup(t, "ffmpeg")
	ids, want := map[string]trace.ObjectID{}, map[string][]trace.ObjectID{}
	arguments := []string{"--dynamic", "--defined-only", "--print-file-name", "--no-sort"}
	for _, load := range s.loads {
		ids[load.Path], arguments = load.Object, append(arguments, load.Path)
	}
	markers := []string{"_init", "_fini", "_end", "_edata", "__bss_start"}
	for line := range strings.Lines(elftest.Output(t, "nm", arguments...)) {
		words := strings.Fields(line)
		file, _, _ := strings.Cut(words[0], ":")
		name, version, _ := strings.Cut(words[2], "@")
		if words[1] != "A" && !strings.HasSuffix(version, "GLIBC_PRIVATE") && !slices.Contains(markers, name) &&
			!slices.Contains(want[name], ids[file]) {
			want[name] = append(want[name], ids[file])
		}
	}
	maps.DeleteFunc(want, func(_ string, owners []trace.ObjectID) bool { return len(owners) < 2 })
	if len(want) == 0 {
		t.Fatal("nm finds no symbol that is defined twice")
	}

	// The second process is served from what the first left behind. The third has files that each came first alone.
	first, apart := evidence.New(), evidence.New()
	for i, load := range slices.Backward(s.loads) {
		startup{[]*trace.Load{load}, s.files[i : i+1]}.play(apart, 1)
	}
	for i, g := range []*evidence.Gatherer{first, first, apart} {
		pid := i + 1
		got := map[string][]trace.ObjectID{}
		for _, data := range s.play(g, pid) {
			if dup, ok := data.(*trace.Duplicates); ok {
				for _, def := range dup.Symbols {
					got[def.Symbol] = append(got[def.Symbol], dup.Object)
				}
			}
		}
		for name, owners := range got {
			slices.Sort(owners)
			owners = slices.Compact(owners)
			if !slices.Equal(owners, want[name]) {
				t.Errorf("process %d: %s is in objects %v, but nm says %v", pid, name, owners, want[name])
			}
		}
		if len(got) != len(want) {
			t.Errorf("process %d: %d symbols are defined twice, but nm says %d", pid, len(got), len(want))
		}
	}
}

func BenchmarkStartup(b *testing.B) {
	for _, program := range []string{"true", "ffmpeg", "clang"} {
		b.Run(program, func(b *testing.B) {
			s := newStartup(b, program)
			for b.Loop() {
				s.play(evidence.New(), 1)
			}
		})
	}
}
