package evidence_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"ldtui/elf/search"
	"ldtui/ptrace/evidence"
	"ldtui/trace"
)

// prober is a process that stays at the end of its start-up, to fail dlopen calls.
type prober struct {
	*evidence.Gatherer
	libc string
}

func newProber(t *testing.T, root, dir string) prober {
	t.Helper()
	s := newStartup(t, "true")
	p := prober{evidence.New(), s.loads[len(s.loads)-1].Path}
	p.Pass(evidence.Event{Event: trace.Event{PID: 1, Data: &trace.Exec{Dir: dir}}, Root: search.Root(root)}, func(trace.Event) {})
	evidenceOf(p.Gatherer, 1, &trace.Load{Object: 1, Role: trace.RoleProgram, Path: filepath.Join(dir, "app")}, s.files[0])
	return p
}

func (p prober) fail(name string) (near []string, told bool) {
	evidenceOf(p.Gatherer, 1, &trace.Request{Name: name, By: 1, Reason: trace.ReasonDlopen}, nil)
	for _, data := range evidenceOf(p.Gatherer, 1, &trace.Dlopen{Name: name, Error: name + ": cannot open"}, nil) {
		for _, miss := range data.(*trace.Unmet).Near {
			near = append(near, miss.Place.Path)
		}
		told = true
	}
	return near, told
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestNearMissesAreLibrariesUnderTheRoot(t *testing.T) {
	root := t.TempDir()
	p, dir := newProber(t, root, "/srv/app"), filepath.Join(root, "srv/app")
	library, err := os.ReadFile(p.libc)
	check(t, err,
		os.MkdirAll(filepath.Join(dir, "deps"), 0o700),
		os.WriteFile(filepath.Join(root, "only-inside"), library, 0o600),
		os.Symlink("/only-inside", filepath.Join(dir, "deps/libx.so.1")),
		os.Symlink(p.libc, filepath.Join(dir, "deps/libx.so.5")), // only outside
		unix.Mkfifo(filepath.Join(dir, "libx.so.1"), 0o600),      // opening it would block
		os.Symlink("/dev/zero", filepath.Join(dir, "libx.so.2")),
		os.WriteFile(filepath.Join(dir, "libx.so.3"), []byte("text"), 0o600),
		os.Symlink("libx.so.4", filepath.Join(dir, "libx.so.4")),
	)
	if near, _ := p.fail("libx.so"); !slices.Equal(near, []string{"/srv/app/deps/libx.so.1"}) {
		t.Errorf("got %q", near)
	}
}

func TestARepeatedFailureIsDugIntoOnce(t *testing.T) {
	p := newProber(t, "", t.TempDir())
	_, first := p.fail("libx.so")
	_, again := p.fail("libx.so")
	_, other := p.fail("liby.so")
	if !first || again || !other {
		t.Errorf("evidence for the first %v, its repeat %v, another %v", first, again, other)
	}
}
