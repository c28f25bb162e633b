package lesson

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"ldtui/elf/elftest"
	tracing "ldtui/ptrace/session"
	"ldtui/views/timeline"
)

func launch(dir string, argv, env []string, tty *os.File) (timeline.Process, error) {
	s, err := tracing.Start(tracing.Options{
		Argv: argv, Env: env, Dir: dir, Stdio: [3]*os.File{tty, tty, tty}, Terminal: true, Live: true, Version: "lesson",
	})
	if err != nil {
		return nil, err
	}
	if err := s.StartError(); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func live(t *testing.T) Options {
	elftest.Need(t, "cc", "c++", "objdump")
	t.Setenv("TMPDIR", t.TempDir())
	return Options{Launch: launch}
}

func TestEveryLessonPlaysLive(t *testing.T) {
	for _, l := range all(t) {
		t.Run(l.ID, func(t *testing.T) {
			c := attend(t, l, live(t))
			c.playToEnd()
			if err := c.session.notLive; err != nil {
				t.Errorf("it fell back on the recording: %v", err)
			}
		})
	}
}

func TestSpaceResumesWhereverTheProcessWasLeft(t *testing.T) {
	for _, try := range [][2]string{
		{"lazy-binding", "c"}, {"lazy-binding", "i i"}, {"lazy-binding", "n"}, {"lazy-binding", "r"}, {"sharing", "c"}, {"lifetime", "c"},
	} {
		t.Run(try[0]+" "+try[1], func(t *testing.T) {
			c := attend(t, lessonCalled(t, try[0]), live(t))
			c.exploreEveryPoint(try[1])
			c.Expect("● live")
		})
	}
}

func TestTheRecordingStandsIn(t *testing.T) {
	refuse := func(string, []string, []string, *os.File) (timeline.Process, error) {
		return nil, errors.New("forbidden")
	}
	for _, try := range []struct {
		name, lesson, variable, value string
		launch                        Launcher
		want                          string
	}{
		{"no compiler", "dlopen", "PATH", t.TempDir(), launch, "there is no C compiler"},
		{"no C++ compiler", "mangling", "PATH", t.TempDir(), launch, "there is no C++ compiler"},
		{"noexec", "dlopen", "CC", "umask 177; cc", launch, "TMPDIR"},
		{"failing build", "dlopen", "CC", "cc --no-such-flag", launch, "the build failed"},
		{"no temporary folder", "dlopen", "TMPDIR", "/dev/null/none", launch, "no temporary folder"},
		{"no ptrace", "dlopen", "CC", "", refuse, "forbidden"},
		{"another kind of PLT", "lazy-binding", "CC", "cc -fno-plt", launch, "it goes otherwise here"},
	} {
		t.Run(try.name, func(t *testing.T) {
			o := live(t)
			temporary := os.TempDir()
			t.Setenv(try.variable, try.value)
			o.Launch = try.launch
			c := attend(t, lessonCalled(t, try.lesson), o)
			c.Expect("◇ recording", try.want)
			c.Press("end esc")
			wantEmpty(t, temporary)
		})
	}
}

func TestTheRecordingTakesOverMidway(t *testing.T) {
	l := lessonCalled(t, "callback")
	c := attend(t, l, live(t))
	must(t, os.Remove(filepath.Join(c.session.dir, "exporting")))
	c.Press("end")
	c.Expect("This is a recording", l.points[len(l.points)-1].heading.text, "log: the plugin has started")
}

func TestQuittingDuringTheBuildLeavesNothing(t *testing.T) {
	o := live(t)
	started := filepath.Join(t.TempDir(), "started")
	must(t, syscall.Mkfifo(started, 0o600))
	t.Setenv("CC", "mktemp > "+started+"; sleep 1000; cc")
	s := open(lessonCalled(t, "dlopen"), o, 0)
	_, err := os.ReadFile(started)
	must(t, errors.Join(err, s.close()))
	wantEmpty(t, os.TempDir())
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the temporary folder holds %v (%v)", left, err)
	}
}

func TestExportedMakefilesBuild(t *testing.T) {
	elftest.Need(t, "cc", "c++", "make")
	for _, l := range all(t) {
		t.Run(l.ID, func(t *testing.T) {
			dir := t.TempDir()
			must(t, l.Export(dir))
			// Asking for the last first shows up a missing prerequisite.
			for _, target := range slices.Backward(l.targets) {
				elftest.Output(t, "make", "-C", dir, target.file)
			}
			elftest.Output(t, "make", "-C", dir, "--question", "all")
			elftest.Output(t, "make", "-C", dir, "run")
			elftest.Output(t, "make", "-C", dir, "clean")
			if left, _ := os.ReadDir(dir); len(left) != len(l.sources)+2 {
				t.Errorf("make clean left %v", left)
			}
		})
	}
}
