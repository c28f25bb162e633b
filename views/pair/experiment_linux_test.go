package pair

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/ptrace/session"
	"ldtui/views"
	"ldtui/views/timeline"
	"ldtui/views/viewstest"
)

// experimentOn debugs a program that lacks a folder on its search path. Unless
// obeyed is set, the flags of an experiment have no effect.
func experimentOn(t *testing.T, obeyed bool) (*experimenter, viewstest.User) {
	c := elftest.Build(t, "diagnose/runpath-transitive")
	e, err := newExperimenter(func(flags []string) (timeline.Target, error) {
		return timeline.Target{Launch: func(tty *os.File) (timeline.Process, error) {
			o := rtldtest.Options(t, c)
			o.Stdio, o.Terminal, o.Live = [3]*os.File{tty, tty, tty}, true, true
			if i := slices.Index(flags, "-e"); i >= 0 && obeyed {
				o.Env = append(o.Env, flags[i+1])
			}
			return session.Start(o)
		}}, nil
	}, views.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e, viewstest.Use(t, e)
}

func TestAFindingOpensBesideItsExperiment(t *testing.T) {
	e, user := experimentOn(t, true)
	user.Press("7 v")
	user.Expect("Only a finding that shows an experiment")
	user.Press("c v")
	user.Expect("as it ran", "experiment", "Press c", "LD_LIBRARY_PATH=")
	user.Resize()
	for range 2 {
		user.Press("c")
		user.Expect("■ status 127", "■ exited", "The run succeeds")
		user.Press("d")
		user.Expect("≠ 1/")
		user.Press("r")
	}
	trial := e.trial.sides[1].Timeline()
	user.Press("n esc")
	user.Expect("[7 Findings]", "status 127")
	if _, err := os.Stat("/proc/" + strconv.Itoa(trial.Trace().RootPID())); err == nil {
		t.Error("the experiment's process is still there")
	}
}

func TestAnExperimentThatChangesNothingSaysSo(t *testing.T) {
	_, user := experimentOn(t, false)
	user.Press("c v c")
	user.Expect("The ending is the same (status 127)")
}

func TestATraceGivesTheExperimentAsACommand(t *testing.T) {
	run := rtldtest.Record(t, elftest.Build(t, "diagnose/runpath-transitive"))
	user := viewstest.Use(t, views.New(timeline.Replay(run), views.Options{}))
	user.Press("c 7 v")
	user.Expect("cannot be repeated", "ldtui -e")
}
