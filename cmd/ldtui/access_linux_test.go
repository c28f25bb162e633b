package main

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

// forEachWordSize runs a test on a fixture's native build and, on x86-64, its 32-bit one.
func forEachWordSize(t *testing.T, name string, test func(*testing.T, elftest.Case)) {
	t.Helper()
	t.Run("native", func(t *testing.T) {
		t.Parallel()
		test(t, elftest.Build(t, name))
	})
	if runtime.GOARCH == "amd64" {
		t.Run("i386", func(t *testing.T) {
			t.Parallel()
			elftest.Need(t, elftest.M32Runtime)
			test(t, elftest.Build(t, name, elftest.Flags(elftest.M32)))
		})
	}
}

// forEachKindOfHook also runs it under traps, by the command that it is given.
func forEachKindOfHook(t *testing.T, name string, test func(t *testing.T, c elftest.Case, argv []string)) {
	t.Helper()
	for hooks, argv := range map[string][]string{"probes": {"./app"}, "traps": {"prlimit", "--as=100000000", "./app"}} {
		t.Run(hooks, func(t *testing.T) {
			forEachWordSize(t, name, func(t *testing.T, c elftest.Case) { test(t, c, argv) })
		})
	}
}

// withFewDescriptors gives the command that records a program with a low RLIMIT_NOFILE.
func withFewDescriptors(t *testing.T, argv []string) []string {
	t.Helper()
	return append([]string{"prlimit", "--nofile=64", ldtuiPath(t), "record", "-o", "x"}, argv...)
}

func ldtuiPath(t *testing.T) string {
	t.Helper()
	path, err := built()
	must(t, err)
	return path
}

func TestMoreProcessesThanDescriptorsLoseNoEvent(t *testing.T) {
	t.Parallel()
	elftest.Need(t, "prlimit")
	forEachKindOfHook(t, "capture/many-workers", func(t *testing.T, c elftest.Case, argv []string) {
		p := command(t, c.Dir, withFewDescriptors(t, argv)...).start()
		if status, output := p.finish(); status != 0 || output != "0 workers failed\n" {
			t.Errorf("status %d, output %q, errors %q", status, output, &p.stderr)
		}
		tr := wholeTrace(t, c.Path("x"))
		for kind, want := range map[trace.Kind]int{trace.KindDlopen: 100, trace.KindExit: 101, trace.KindGap: 0, trace.KindDetach: 0} {
			if got := tr.OfKind(kind).Len(); got != want {
				t.Errorf("%d %s events, want %d", got, kind, want)
			}
		}
	})
}

// asOrdinaryUser makes a command run without privilege, in a folder that holds a case's program.
func asOrdinaryUser(t *testing.T, c elftest.Case, argv ...string) *process {
	t.Helper()
	dir, err := os.MkdirTemp(filepath.Dir(ldtuiPath(t)), "anyone") //nolint:usetesting // another user cannot enter t.TempDir
	must(t, err)
	must(t, os.Chmod(dir, 0o777))
	program, err := os.ReadFile(c.Path("app"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "app"), program, 0o755))
	p := command(t, dir, argv...)
	if os.Geteuid() == 0 {
		p.SysProcAttr.Credential = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	return p
}

func TestAProcessThatHidesItsMemoryIsLetGoUnharmed(t *testing.T) {
	t.Parallel()
	elftest.Need(t, "prlimit")
	forEachKindOfHook(t, "capture/undumpable-fork", func(t *testing.T, c elftest.Case, argv []string) {
		p := asOrdinaryUser(t, c, withFewDescriptors(t, argv)...).start()
		if status, output := p.finish(); status != 0 || output != "ok\n" || !strings.Contains(p.stderr.String(), "hides its memory") {
			t.Errorf("status %d, output %q, errors %q", status, output, &p.stderr)
		}
		tr := wholeTrace(t, filepath.Join(p.Dir, "x"))
		for _, call := range rtldtest.All[*trace.Dlopen](tr) {
			if call.Error != "" || call.Object == 0 {
				t.Errorf("a dlopen that succeeded is recorded as %+v", call)
			}
		}
		processes, seen, left := 1+tr.OfKind(trace.KindFork).Len(), tr.OfKind(trace.KindDlopen).Len(), tr.OfKind(trace.KindDetach).Len()
		if seen+left < processes {
			t.Errorf("of %d processes, %d are seen to load the library and %d are let go", processes, seen, left)
		}
	})
}

func TestADescriptorThatTheProgramClosesIsClosed(t *testing.T) {
	t.Parallel()
	p := command(t, t.TempDir(), "sh", "-c", `exec "$0" record -o x sh -c 'exec >&- 3>&-; read x; exit 7' 3>&1`, ldtuiPath(t)).start()
	if _, err := io.ReadAll(p.stdout); err != nil {
		t.Errorf("its output does not end: %v", err)
	}
	if status, _ := p.finish(); status != 7 {
		t.Errorf("status %d, errors %q", status, &p.stderr)
	}
}
