package views

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

func TestObjectsComeAndGo(t *testing.T) {
	u := onTour(t).sees("Nothing is loaded yet")
	u.keys("n").sees("▸└ libgreet.so").sees("RUNPATH of app")
	u.goTo("dlsym").sees("├ libc.so.6").sees("└ libplugin.so", "6/6")
	u.keys("c").misses("└ libplugin.so")
}

func TestMapsPane(t *testing.T) {
	u := onTour(t).goTo("load:libgreet").keys("z 1")
	u.sees("r-x", "libgreet.so", "0x1000", "shareable", ".text").sees("▲").sees("╳", "ldtui's own").misses("RELRO")
	u.keys("z").misses("╳").keys("z")
	u.keys("m / libgreet enter").sees("r-- RELRO", "libgreet.so", "4 KiB private", ".got").misses("RELRO", ".bss")
	u.sees("rw-", "libgreet.so", ".data")
	u.keys("/ libc.so space r-x enter").sees("libc.so.6", "shared")
}

func TestMapsSelectsTheCodeOfTheObjectInView(t *testing.T) {
	u := onTour(t).keys("1 n").sees("┃▸█", "libgreet.so").keys("S").sees("┃▸◆", "rw-", "libgreet.so")
	u.keys("m").sees("┃▸█", "app").clicks("libfrench.so").sees("│▸█", "libfrench.so")
}

func TestGOTPane(t *testing.T) {
	u := onTour(t).keys("m").sees("app", "lazy", "5/13 bound").sees("○", "greet", "app!greet@plt+6", "not yet")
	u.goTo("bind:greet").sees("6/13 bound").sees("◆", "greet", "libgreet.so!greet", "just now")
	u.sees("main", "─►", "greet@plt", "┄►", "resolver", "┄►", "greet")
	u.keys("c 2").sees("●", "greet", "lazily").sees("○", "farewell")
	u.keys("/ finalize enter").sees(".plt.got").keys("/ gmon enter").sees("nothing (weak)")
}

func TestEagerSlotsFillBeforeInitializers(t *testing.T) {
	onTour(t).goTo("init:libplugin").keys("2").sees("libplugin.so", "now: RTLD_NOW", "6/6 bound")
}

func TestSymbolsPane(t *testing.T) {
	u := onTour(t).keys("c 3 / salutation enter").sees("salutation", "libgreet.so", "libgreet.so", "JUMP_SLOT")
	u.sees("1 · app").sees("2 ● libgreet.so", "wins").sees("3 ▽ libfrench.so", "shadowed")
	u.keys("/ oracle enter").sees("plugin::Oracle::answer(int)").keys("d").sees("_ZN6plugin6Oracle6answerEi")
	u.keys("/ puts enter").sees("puts", "app", "libc.so.6", "GLIBC_2.2.5")
	u.keys("esc").clicks("├ libfrench.so").sees("libfrench.so asked 4, provided 0")
}

func TestSearchPane(t *testing.T) {
	u := onTour(t).keys("c 4").sees("libgreet.so", "app", "RUNPATH of app").sees("=", "libc.so.6", "already loaded")
	u.sees("∅ libabsent.so", "not found").sees("+ default folder", "/usr/lib/…", "misses")
	u.keys("enter").sees("tried", "/lib/libabsent.so: missing")
	u.keys("esc").resize(80, 24).sees("+ default folder", "several folders", "misses")
}

func TestCallsPane(t *testing.T) {
	u := onTour(t).goTo("dlopen:libgreet").sees("○ dlopen(libplugin.so, RTLD_NOW)", "running")
	u.keys("c 5").sees("● dlopen(libplugin.so, RTLD_NOW)", "libplugin.so", "1").sees("└ dlopen(libgreet.so, RTLD_LAZY)")
	u.sees("dlsym(libplugin.so, run)").sees("dlclose(libplugin.so)", "unloaded", "0").sees("∅ dlopen(libabsent.so", "cannot open")
}

func TestTimePane(t *testing.T) {
	u := onTour(t).keys("c 6").sees("ldtui's share:", "to exit").sees("libplugin.so (gone)").sees("libgreet.so", "░", "▒", "▓", "█")
	s := u.keys("o o").sees("by search time").panels.scene()
	var slowest trace.Object
	for _, load := range trace.Each[*trace.Load](s.OfKind(trace.KindLoad)) {
		if o, _ := s.Object(load.Object); o.Times.Search > slowest.Times.Search {
			slowest = o
		}
	}
	_, heading, _ := u.locate("by search time")
	if _, y, _ := u.locate("┃▸", s.Names.Object(slowest.ID)); y != heading+1 {
		t.Errorf("%s is not first:\n%s", slowest.Path, u.screen())
	}
}

func TestFindingsPane(t *testing.T) {
	u := onTour(t).keys("7").sees("Nothing has gone wrong")
	u.keys("c").sees("∅ 1").misses("✗").sees("∅", "library-not-found").sees("Fix:")
	u.keys("enter").at(trace.KindDlopen, "libabsent.so failed")
	u.keys("enter").sees("→", "#").keys("esc esc").at(trace.KindExit, "")
}

func TestOutputPaneShowsThePast(t *testing.T) {
	u := onTour(t).keys("8").sees("nothing so far")
	u.goTo("dlopen").sees("hello, again").misses("the plugin says")
	u.keys("c").sees("the plugin says 42").keys("enter").sees("Only a running program")
}

func TestThePaneFollowsUntilOneIsPicked(t *testing.T) {
	u := onTour(t).keys("n").sees("[1 Maps]").goTo("bind:greet").sees("[2 GOT]").goTo("dlopen").sees("[5 Calls]")
	u.keys("3 n n").sees("[3 Symbols]").keys("]").sees("[4 Search]").keys("[ [ [ [").sees("[9 Memory]")
	u.keys("f").sees("following").misses("[8 Output]")
}

func TestAnIncompleteTraceSaysSo(t *testing.T) {
	tour := readTour(t)
	tour.Incomplete = trace.ErrCut
	newUser(t, timeline.Replay(tour), 80, 24).sees(trace.ErrCut.Error()).keys("s").sees("! incomplete")
}

func TestEmbedding(t *testing.T) {
	tl := timeline.Replay(readTour(t))
	d := New(tl, Options{})
	tl.Move(timeline.Forwards, timeline.OfKind(trace.KindMain))
	tl.Finish()
	d.Show(pane.View{Pane: pane.GOT, Object: tl.State().Program(), Symbol: "farewell", Zoom: true})
	for _, block := range []string{d.Draw(40, 20), d.DrawPane("left", 40, 20)} {
		screen := ansi.Strip(block)
		if len(ui.Lines(screen)) != 20 || !strings.Contains(screen, "▸○ farewell") || strings.Contains(screen, "Events") {
			t.Errorf("got\n%s", screen)
		}
	}
}

func TestInstructionsStayWithTheirSlot(t *testing.T) {
	u := onTour(t).keys("m 2 / greet enter t esc i i").sees("◆", "jmp PLT0")
	u.keys("j").misses("◆", "jmp PLT0").sees("Unbound").keys("k").sees("◆", "jmp PLT0")
}

func TestANarrowDiagramKeepsTheSlot(t *testing.T) {
	u := onTour(t).keys("m 2 / greet enter")
	if got := ansi.Strip(u.DrawPane("", 40, 14)); !regexp.MustCompile(`PLT +slot +loader +target.*\n.*→ …98020 ⇢`).MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

func TestColumnsStandStillThroughACall(t *testing.T) {
	u := onTour(t).keys("m 2 / greet enter t")
	for range 9 {
		got := ansi.Strip(u.keys("i").DrawPane("", 80, 14))
		if !regexp.MustCompile(`slot +symbol +holds +value +bound`).MatchString(got) {
			t.Fatalf("got\n%s", got)
		}
	}
}

func TestAnObjectsDetailSaysHowItStandsNow(t *testing.T) {
	onTour(t).keys("m").clicks("├ libgreet.so").keys("enter").sees("libgreet.so is initialized").misses("cannot run")
}

func TestSearchSaysWhyNoEarlierRuleWon(t *testing.T) {
	u := onTour(t).keys("c 4 / absent enter").sees("– ld.so.cache")
	u.keys("/ libc.so enter g").sees("no folder from RPATH, LD_LIBRARY_PATH").sees("● ld.so.cache", "/libc.so.6", "found")
	u.resize(80, 24).keys("/ libgreet enter g").sees("●", "/libgreet.so", "found")
}

func TestTheFirstMinute(t *testing.T) {
	u := onTour(t).resize(80, 24).sees("Press m", "then n", "ldtui demo").sees("[1 Maps]", "2 GOT", "8 Output")
	for !u.shows("The dynamic loader") {
		u.keys("s").misses("ldtui's")
	}
	u.sees("█ code").keys("?").sees("Words and marks on this screen").sees("loader", "runs before yours")
	u.keys("esc").clicks("4 Search").sees("[4 Search]")
}

func TestAnUnresolvedWeakSymbolHasOneMark(t *testing.T) {
	onTour(t).keys("m 2 / gmon enter").sees("▸∅", "__gmon_start__").keys("3 / gmon enter").sees("▸∅", "__gmon_start__")
}

func TestALookUpFoldsTheObjectsThatItRulesOut(t *testing.T) {
	tr := new(trace.Trace)
	walk := &trace.Walk{Symbol: "f", Visits: slices.Repeat([]trace.Visit{{Object: 1, Buckets: 1, Rejected: true}}, 4)}
	for _, data := range []trace.Data{&trace.Exec{}, &trace.Load{Object: 1, Path: "/app"}, &trace.Bind{From: 1, Symbol: "f"}, walk} {
		tr.Append(trace.Event{PID: 1, TID: 1, Data: data})
	}
	newUser(t, timeline.Replay(tr), 80, 24).keys("c 3 L").sees("1 to 4", "in each of 4 objects").keys("j j enter").sees("4 app", "not here")
}

// withLongNames gives the tour, with 60 kB in the middle of the name greet.
func withLongNames(t testing.TB) (_ *trace.Trace, name string) {
	name, tr := "gr"+strings.Repeat("e", 60_000)+"t", new(trace.Trace)
	for _, e := range readTour(t).Events() {
		e.Data = trace.Rewrite(e.Data, func(s string) string { return cmp.Or(ui.When(s == "greet", name), s) })
		tr.Append(e)
	}
	return tr, name
}

func TestAVeryLongNameLosesItsMiddleButIsCopiedWhole(t *testing.T) {
	tr, name := withLongNames(t)
	u := newUser(t, timeline.Replay(tr), 140, 40).goTo("bind:gree*").keys("3 y")
	if copied := fmt.Sprint(u.asked); !strings.Contains(copied, name) {
		t.Errorf("copied only %d bytes", len(copied))
	}
	u.keys("enter / symbol enter G").sees("e…e").checkShape()
}

func TestASearchOfThePathIsNoFailure(t *testing.T) {
	tr := new(trace.Trace)
	for _, data := range []trace.Data{
		&trace.Exec{Path: "/bin/env"},
		&trace.ExecFailed{Path: "/sbin/sh", Errno: "ENOENT"}, &trace.ExecFailed{Path: "/bin/sh", Errno: "EACCES"},
	} {
		tr.Append(trace.Event{PID: 1, TID: 1, Data: data})
	}
	u := newUser(t, timeline.Replay(tr), 140, 40).keys("s").sees("replay", "∅ 1").misses("replay", "✗")
	u.keys("s").sees("replay", "✗ 1", "∅ 1")
}
