package views

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/ptrace/session"
	"ldtui/trace"
	"ldtui/views/timeline"
)

func target(options session.Options) timeline.Target {
	return timeline.Target{Launch: func(tty *os.File) (timeline.Process, error) {
		options.Stdio, options.Terminal, options.Live = [3]*os.File{tty, tty, tty}, true, true
		s, err := session.Start(options)
		if err != nil {
			return nil, err
		}
		return s, nil
	}}
}

func fixture(t *testing.T, name string, env ...string) session.Options {
	t.Helper()
	return rtldtest.Options(t, elftest.Build(t, "screen/"+name, env...))
}

func debug(t *testing.T, target timeline.Target, breaks ...string) *user {
	t.Helper()
	tl, err := timeline.Start(target)
	if err != nil {
		t.Fatal(err)
	}
	u := newUser(t, tl, 140, 40, breaks...)
	t.Cleanup(func() {
		if err := u.Close(); err != nil {
			t.Error(err)
		}
	})
	return u
}

func (u *user) pid() int { return u.Timeline().State().Process().PID }

// reallyHas asks the kernel whether the process has mapped a file.
func (u *user) reallyHas(file string) bool {
	u.t.Helper()
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", u.pid()))
	if err != nil {
		u.t.Fatalf("%v", err)
	}
	return strings.Contains(string(maps), file)
}

func TestTheProcessIsWhereTheScreenSays(t *testing.T) {
	u := debug(t, target(fixture(t, "tour"))).sees("● stopped")
	for _, library := range []string{"libgreet.so", "libfrench.so", "libc.so"} {
		if u.reallyHas(library) {
			t.Fatalf("%s is mapped too early", library)
		}
		u.keys("n").at(trace.KindLoad, library)
		if !u.reallyHas(library) {
			t.Fatalf("%s is not mapped", library)
		}
	}
	head := u.Timeline().Head()
	u.keys("N S S").sees("◇ history").sees(fmt.Sprint("the process waits at event ", head))
	u.keys("n n")
	if u.Timeline().Head() != head {
		t.Error("stepping through history ran the process")
	}
}

func TestABatchIsSteppedWhileTheProcessWaits(t *testing.T) {
	u := debug(t, target(fixture(t, "tour")))
	for u.Timeline().State().Event().Data.Kind() != trace.KindRelocate {
		u.keys("n")
	}
	head := u.Timeline().Head()
	u.keys("s s").at(trace.KindBind, "").sees("the process waits")
	if u.Timeline().Head() != head {
		t.Error("the process ran")
	}
}

func TestFastTypingDoesTheSameAsSlow(t *testing.T) {
	options := fixture(t, "tour")
	slow, fast := debug(t, target(options)), debug(t, target(options))
	slow.keys("s s s n n s m n")
	fast.hit("s s s n n s m n").rest()
	if fast.Timeline().Cursor() != slow.Timeline().Cursor() {
		t.Errorf("ended at event %d, not %d", fast.Timeline().Cursor(), slow.Timeline().Cursor())
	}
}

// stepThroughCall runs to the next call to greet, and gives its instructions' roles.
func (u *user) stepThroughCall() (roles []trace.StepRole) {
	u.t.Helper()
	for u.keys("t"); !slices.Contains(roles, trace.StepTarget); u.keys("i") {
		roles = append(roles, u.at(trace.KindStep, "").Timeline().State().Event().Data.(*trace.Step).Role)
		if roles[len(roles)-1] == trace.StepTarget {
			break
		}
	}
	return roles
}

func TestRunningToACallStopsAtABreakpointOnTheWay(t *testing.T) {
	u := debug(t, target(fixture(t, "tour"))).keys("m 2 / dlclose enter b dlopen enter t").sees("Breakpoint dlopen")
	u.keys("b dlopen enter t").at(trace.KindStep, "").sees("dlclose@plt")
}

func TestRunningToACallKeepsItsSlotPastABreakpoint(t *testing.T) {
	u := debug(t, target(fixture(t, "tour")), "bind:greet", "load:libplugin").keys("m 2 / dlclose enter esc")
	u.keys("t").at(trace.KindBind, "greet").sees("▸○", "dlclose")
	u.keys("t").at(trace.KindLoad, "libplugin").sees("▸○", "dlclose")
	u.keys("t").at(trace.KindStep, "dlclose@plt")
	u.keys("/ farewell enter esc t").sees("No call to farewell came before the end").sees("▸○", "farewell")
}

func TestFirstAndSecondCallWithEveryKindOfPLT(t *testing.T) {
	for name, c := range map[string]struct {
		tool, flags string
		lazy        bool
	}{
		"bfd":    {"ld.bfd", "-fuse-ld=bfd", true},
		"lld":    {"ld.lld", "-fuse-ld=lld", true},
		"mold":   {"mold", "-fuse-ld=mold", true},
		"ibt":    {"ld.bfd", "-Wl,-z,ibtplt", true},
		"no-plt": {"ld.bfd", "-fno-plt", false},
	} {
		t.Run(name, func(t *testing.T) {
			elftest.Need(t, c.tool)
			u := debug(t, target(fixture(t, "tour", elftest.Flags(c.flags)))).keys("m 2 / greet enter")
			if c.lazy {
				u.sees("○", "greet", "app!", "not yet").sees("caller", "PLT stub", "GOT slot", "loader", "target")
			} else {
				u.sees("●", "greet", "libgreet.so!greet").misses("PLT stub")
			}
			if first := u.stepThroughCall(); slices.Contains(first, trace.StepResolver) != c.lazy {
				t.Errorf("the first call took %v", first)
			}
			u.sees("greet", "libgreet.so!greet").sees("◆", "libgreet.so!greet", "; arrived")
			if second := u.stepThroughCall(); slices.Contains(second, trace.StepResolver) || len(second) > 4 {
				t.Errorf("the second call took %v", second)
			}
			u.misses("┄►").keys("c").sees("■ exited")
		})
	}
}

func TestInstructionsOutsideAnyCall(t *testing.T) {
	u := debug(t, target(fixture(t, "tour"))).keys("i i").sees("▸◆", "ld-linux")
	u.keys("m i i i").sees("instructions").sees("◆", "app!main").misses("PLT stub")
}

func TestStepIntoTheResolver(t *testing.T) {
	u := debug(t, target(fixture(t, "tour"))).keys("m 2 / greet enter t")
	u.keys(strings.Repeat("e ", 12)).sees("◆", "resolver+").sees("○", "greet")
}

func TestLiveBreakpointsAndRestart(t *testing.T) {
	u := debug(t, target(fixture(t, "tour")), "bind:greet", "fail")
	u.keys("c").at(trace.KindBind, "greet").keys("8").sees("nothing so far")
	u.keys("c").at(trace.KindDlopen, "libabsent.so failed").sees("the plugin says 42")
	u.keys("C").misses("hello, world")
	u.keys("c c").sees("■ exited").keys("s").sees("The run is over")

	u.keys("r m")
	first := u.pid()
	u.keys("r").sees("● stopped")
	if u.pid() == first || u.reallyHas("libc.so") {
		t.Error("restart did not start afresh")
	}
	if err := syscall.Kill(first, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the earlier process is still there: %v", err)
	}
	u.keys("c").at(trace.KindBind, "greet")
}

func TestAFailedRestartKeepsTheRun(t *testing.T) {
	working, launches := target(fixture(t, "tour")), 0
	u := debug(t, timeline.Target{Launch: func(tty *os.File) (timeline.Process, error) {
		if launches++; launches > 1 {
			return nil, errors.New("app is gone")
		}
		return working.Launch(tty)
	}})
	u.keys("m r").sees("app is gone").keys("n").at(trace.KindBind, "greet")
}

func TestTypingToTheProgram(t *testing.T) {
	u := debug(t, target(fixture(t, "prompt")))
	u.hit("c").awaits("tty=1>").sees("▶ running").sees("space pause")
	u.hit("space").rest().sees("Paused").sees("● stopped").sees("tty=1>")

	u.hit("a libm.so.6 enter").awaits("opened").awaits("└", "libm.so.6")
	u.hit("q enter").awaits("refused")
	if len(u.asked) > 0 {
		t.Error("ldtui acted on a key that was the program's")
	}

	// A breakpoint takes effect while the program runs, and returns the keyboard.
	u.hit("ctrl+] b dlopen enter").until("it to run on", func() bool { return len(u.runner.queued) == 0 && u.Timeline().Running() })
	u.hit("a libz enter").rest().at(trace.KindEnter, "libz").keys("S").sees("◇ history")
	u.hit("a").awaits("∅ 2").hit("ctrl+c").rest().sees("killed by SIGINT")
}

func TestGoingBackPausesTheProgram(t *testing.T) {
	u := debug(t, target(fixture(t, "prompt"))).hit("c").awaits("tty=1>")
	u.hit("M").rest().at(trace.KindMain, "")
}

func TestSavedOutputIsOptIn(t *testing.T) {
	for _, keep := range []bool{false, true} {
		live := target(fixture(t, "tour"))
		live.KeepOutput = keep
		path := filepath.Join(t.TempDir(), "run.ldtrace")
		u := debug(t, live).keys("c w " + path + " enter").sees("Saved")
		saved, err := trace.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := saved.Len() - saved.OfKind(trace.KindOutput).Len(); got != u.Timeline().Trace().Len() {
			t.Errorf("saved %d of %d events", got, u.Timeline().Trace().Len())
		}
		if replay := newUser(t, timeline.Replay(saved), 140, 40).keys("c 8"); keep {
			replay.sees("hello, again")
		} else {
			replay.sees("--keep-output").misses("hello")
		}
	}
}

func TestChoosingAProcess(t *testing.T) {
	options := fixture(t, "tour")
	options.Argv = []string{"/bin/sh", "-c", "./app; ./app; :"}
	u := debug(t, target(options)).keys("c p").sees("├", "/app", "status 0").sees("└", "/app")
	u.keys("j j enter").sees("app", "only").sees("libgreet.so")
	pid := u.pid()
	u.resize(80, 24).sees(fmt.Sprint("Events of pid ", pid)).resize(140, 40)
	for u.keys("C"); u.Timeline().State().Process().Exit == nil; u.keys("n") {
		if e := u.Timeline().State().Event(); e.PID != pid {
			t.Fatalf("stopped in process %d", e.PID)
		}
	}
	u.keys("p g enter c").misses("only").misses("libgreet.so", "/")
}

func TestAStaticProgramHasNoLoader(t *testing.T) {
	u := debug(t, target(fixture(t, "prompt", elftest.Flags("-static")))).sees("no loader to watch")
	u.keys("2").sees("static", "no loader to watch")
	newUser(t, timeline.Replay(u.Timeline().Trace()), 80, 24).sees("no loader to watch")
}

func TestAttachHasNoTerminalAndNoRestart(t *testing.T) {
	cmd := elftest.Build(t, "screen/prompt").Command()
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := output.Read(make([]byte, 64)); err != nil {
		t.Fatal(err)
	}
	u := debug(t, timeline.Target{Attach: true, Launch: func(*os.File) (timeline.Process, error) {
		return session.Start(session.Options{PID: cmd.Process.Pid, Live: true})
	}})
	u.sees("stopped until you press c").misses("m main").keys("m").sees("main began before ldtui attached")
	u.sees("before attach").misses("just now").keys("5").sees("before ldtui attached")
	u.keys("8").sees("its own terminal").keys("r").sees("cannot restart")
	if err := errors.Join(u.Close(), input.Close(), cmd.Wait()); err != nil {
		t.Error(err)
	}
}

func TestOddNamesKeepTheLayout(t *testing.T) {
	u := debug(t, target(fixture(t, "odd-names"))).keys("c 3").sees("関数").sees("std::map<").sees(`\x1b]0;title`)
	for _, size := range [][2]int{{80, 24}, {131, 37}} {
		u.resize(size[0], size[1]).keys("f r c M")
		for ; ; u.keys("n") {
			for key := range strings.FieldsSeq("f 1 2 3 enter esc 4 enter esc 5 enter esc 6 7 8 b esc") {
				u.keys(key).checkShape()
			}
			if u.Timeline().Cursor() == u.Timeline().Head() {
				break
			}
		}
	}
}
