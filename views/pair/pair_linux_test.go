package pair

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/ptrace/session"
	"ldtui/trace"
	"ldtui/trace/diff"
	"ldtui/views"
	"ldtui/views/breakpoint"
	"ldtui/views/timeline"
	"ldtui/views/viewstest"
)

func both(t *testing.T, breaks ...string) (*screen, viewstest.User) {
	return bothOf(t, "compare", breaks...)
}

func bothOf(t *testing.T, fixture string, breaks ...string) (*screen, viewstest.User) {
	c := elftest.Build(t, fixture)
	var timelines [2]*timeline.Timeline
	names := [2]string{"lazy", "now"}
	for i, bind := range names {
		tl, err := timeline.Start(timeline.Target{Launch: func(tty *os.File) (timeline.Process, error) {
			o := rtldtest.Options(t, c)
			o.Stdio, o.Terminal, o.Live, o.Bind = [3]*os.File{tty, tty, tty}, true, true, bind
			return session.Start(o)
		}})
		if err != nil {
			t.Fatal(err)
		}
		timelines[i] = tl
	}
	breakpoints, err := breakpoint.ParseSet(breaks)
	if err != nil {
		t.Fatal(err)
	}
	s := newScreen(names, timelines, views.Options{Breakpoints: breakpoints})
	t.Cleanup(func() { _ = s.Close() })
	return s, viewstest.Use(t, s)
}

func TestLazyAndNowKeepInStep(t *testing.T) {
	s, user := both(t)
	var forwards []string
	for s.event(0).Data.Kind() != trace.KindExit {
		user.Press("n")
		left, right := s.event(0).Data, s.event(1).Data
		if firstCall := left.Kind() == trace.KindBind; !s.moved(0) || s.moved(1) == firstCall || !firstCall && left.Kind() != right.Kind() {
			t.Fatalf("out of step:\n%s", user.See(80, 24))
		}
		forwards = append(forwards, user.See(80, 24))
	}
	user.Press("n")
	user.Expect("Both runs are at their end.")
	for i := len(forwards) - 2; i >= 0; i-- {
		user.Press("N")
		if got := user.See(80, 24); got != forwards[i] {
			t.Fatalf("N gave\n%s\nin place of\n%s", got, forwards[i])
		}
	}
}

func TestTheScoreAddsUp(t *testing.T) {
	s, user := both(t)
	user.Press("c")
	lazy, now := s.sides[0].tally(), s.sides[1].tally()
	// What lazy binding did not do, early or late, is what it never needed.
	if saved := now.beforeMain + now.afterMain - lazy.beforeMain - lazy.afterMain; saved != lazy.unused || saved == 0 || now.unused != 0 {
		t.Errorf("lazy binding saved %d bindings:\n%s", saved, user.See(80, 24))
	}
	user.Expect(fmt.Sprintf("%d bound before main, %d after", lazy.beforeMain, lazy.afterMain),
		fmt.Sprintf("%d slots never needed", lazy.unused), "to exit")
	user.Press("u")
	user.Expect(fmt.Sprintf("no call has needed: %d", lazy.unused))
	user.Expect("fopen")
	user.Press("/ f o p e n enter")
	user.Expect("/fopen  1 of", "▸○ lazy")
}

func TestMainBreakpointsAndRestart(t *testing.T) {
	s, user := both(t, "dlsym:greet")
	for range 2 {
		user.Press("m")
		user.ExpectTwice("◆ main", "0 after")
		user.Press("n")
		user.Expect("◆ bind app → libgreet.so", "waits at main", "◆ greet", "● greet")
		user.Press("c")
		user.ExpectTwice("◆ dlsym greet")
		user.Press("r")
		user.ExpectTwice("◆ exec", "▲ app")
	}
	if !s.sides[0].Timeline().Alive() {
		t.Error("the restart left no process")
	}
}

func TestTheOtherRunCatchesUpWithAnExploredOne(t *testing.T) {
	_, user := both(t)
	user.Press("right m")
	user.Expect("Events", "return to both runs")
	user.Press("backspace")
	user.ExpectTwice("◆ main")
	user.Press("left r backspace")
	user.ExpectTwice("◆ exec")
	user.Press("c")
	user.ExpectTwice("■ exited")
}

func TestAKeyTypedAheadDoesNotWaitForAnIdleProgram(t *testing.T) {
	s, user := bothOf(t, "screen/prompt")
	// Pressing c would wait for the runs to end.
	for s.travel(s.options.Breakpoints.Match, 1); s.work(); {
		continue
	}
	user.Press("right")
	user.Expect("return to both runs")
}

func TestTwoTraces(t *testing.T) {
	c := elftest.Build(t, "compare")
	works := rtldtest.Record(t, c)
	c.Env = append(c.Env, "LD_LIBRARY_PATH=old")
	s := compare([2]string{"works\x1b[2J", "fails"}, [2]*trace.Trace{works, rtldtest.Record(t, c)}, views.Options{})
	user := viewstest.Use(t, s)
	user.Expect("differences; d goes to")
	if strings.Contains(user.See(80, 24), "\x1b") {
		t.Error("a file's name reached the terminal raw")
	}
	user.Press("n")
	user.ExpectTwice("≠ load")
	user.Expect("libgreet.so is another file")
	for n, d := range s.differences {
		user.Press("d")
		user.Expect(fmt.Sprintf("≠ %d/%d", n+1, len(s.differences)))
		user.Resize()
		for i, side := range evidence(d) {
			if got := s.sides[i].Timeline().Cursor(); len(side.Seqs) > 0 && got != side.Seqs[0] {
				t.Errorf("%q put run %d at event %d, not %d", d.Summary, i, got, side.Seqs[0])
			}
		}
	}
	user.Press("l home enter")
	user.Expect("≠ 1/")
	user.Press("c")
	user.Expect("■ exited", "■ status 127")

	same := viewstest.Use(t, compare([2]string{"a", "b"}, [2]*trace.Trace{works, works}, views.Options{}))
	same.Press("d")
	same.Expect("No differences")
}

func TestTheScoreIsTheSameHoweverItWasReached(t *testing.T) {
	run := rtldtest.Record(t, elftest.Build(t, "compare"))
	rapid.Check(t, func(t *rapid.T) {
		var moved tally
		for _, seq := range rapid.SliceOf(rapid.IntRange(0, run.Len()-1)).Draw(t, "seqs") {
			var fresh tally
			fresh.moveTo(run.At(seq))
			moved.moveTo(run.At(seq))
			if moved.unused != fresh.unused || moved.relocating != fresh.relocating {
				t.Fatalf("at event %d the score is %+v, want %+v", seq, moved, fresh)
			}
		}
	})
}

func TestBothSidesSelectTheSameSlotOfAnotherObject(t *testing.T) {
	_, user := both(t)
	user.Press("m n tab")
	selected := regexp.MustCompile(`▸. (\w+)`).FindAllStringSubmatch(user.See(80, 24), -1)
	if len(selected) != 2 || selected[0][1] != selected[1][1] {
		t.Errorf("selected %q in\n%s", selected, user.See(80, 24))
	}
}

func TestHelpOffersNoKeyThatDoesNothing(t *testing.T) {
	_, user := both(t)
	user.Press("?")
	if screen := user.See(80, 24); strings.Contains(screen, "go there") {
		t.Errorf("enter leads nowhere in\n%s", screen)
	}
}

func TestADifferenceNamesItsProgramAndObjects(t *testing.T) {
	s, user := both(t)
	s.differences = []diff.Difference{{Summary: "It differs", Program: "/bin/cc\x1b", Objects: []string{"/lib/libz.so\x1b"}}}
	user.Press("l")
	user.ExpectTwice(`It differs (in cc\x1b)`)
	user.Expect(`objects  /lib/libz.so\x1b`)
}
