package views

import (
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"ldtui/trace"
	"ldtui/views/breakpoint"
	"ldtui/views/timeline"
)

func TestStepsAndLandmarks(t *testing.T) {
	u := onTour(t).sees("event 0/").keys("S").sees("This is the first event")
	u.keys("s s s S").sees("event 2/")
	u.keys("n").at(trace.KindLoad, "libgreet.so").keys("n n N").at(trace.KindLoad, "libfrench.so")
	u.keys("m").at(trace.KindMain, "").keys("n m").sees("M goes back").keys("M").at(trace.KindMain, "")
	u.keys("c s").sees("This is the last event").keys("r").sees("event 0/")
}

func TestGoToAnEvent(t *testing.T) {
	u := onTour(t).keys(": 100 enter").sees("event 100/").keys("esc").sees("event 0/")
	u.keys(": 99999 enter").sees("no event 99999").keys("ctrl+u 7 enter").sees("event 7/")
}

func TestBreakpointsHoldInBothDirections(t *testing.T) {
	for spec, want := range map[string][]string{
		"load:libgre*":          {"libgreet.so"},
		"load:*/lib/libf*":      {"libfrench.so"},
		"libplugin":             {"libplugin.so"},
		"unload":                {"libplugin.so"},
		"bind:printf":           {"libgreet.so → libc", "app → libc"},
		"plugin::*::answer":     {"Oracle"},
		"bind:_ZN6plugin*":      {"Oracle"},
		"init:libc.so":          {"libc.so.6"},
		"init:set_up":           {"set_up"},
		"fini:lib[fp]*":         {"libplugin.so", "libfrench.so"},
		"dlopen":                {"libplugin.so", "libgreet.so", "libabsent.so"},
		"dl:libplugin.so":       {"RTLD_NOW", "libplugin.so"},
		"dlsym:run":             {"run"},
		"dlerror":               {"cannot open"},
		"fail":                  {"libabsent.so failed"},
		"bind:nothing_has_this": {},
	} {
		t.Run(spec, func(t *testing.T) {
			u := onTour(t, spec)
			var stops []int
			for _, fragment := range want {
				u.keys("c").at(u.panels.scene().Event().Data.Kind(), fragment).sees("Breakpoint " + spec)
				stops = append(stops, u.Timeline().Cursor())
			}
			u.keys("c").at(trace.KindExit, "")
			for i := range stops {
				u.keys("C").sees(fmt.Sprintf("event %d/", stops[len(stops)-1-i]))
			}
			u.keys("C").sees("event 0/")
		})
	}
}

func TestBadBreakpoints(t *testing.T) {
	for spec, want := range map[string]string{
		"": "use load:", "lod:x": `"lod" is no kind`, "load:[": "not a glob", "fail:x": "takes no name",
	} {
		if _, err := breakpoint.Parse(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", spec, err, want)
		}
	}
}

func TestBreakpointsFromTheScreen(t *testing.T) {
	u := onTour(t).keys("m 2 / dlclose enter b").sees("break at:", "bind:dlclose")
	u.keys("enter c").at(trace.KindBind, "dlclose").sees("▸◉", "bind")
	u.keys("b lod:x enter").sees("no kind of breakpoint").keys("esc B").sees("→ bind:dlclose")
	u.keys("enter").sees("There are none").keys("esc C").sees("event 0/")
}

func TestRecordedInstructions(t *testing.T) {
	u := onTour(t).keys("m 2 / greet enter t").sees("◆", "ff 25", "jmp", "through the slot")
	first := u.Timeline().Cursor()
	u.keys("i").sees("◆", "push").keys("i i i i i").sees("just now").sees("◆", "libgreet.so!greet", "arrived")
	u.keys("t i").sees("◆", "arrived").misses("; to the resolver")
	u.keys("i").sees("No further instruction").keys("I T").sees(fmt.Sprintf("event %d/", first))
	u.keys("/ farewell enter t").sees("No other call to farewell")
	u.keys("1 t").sees("Select the slot")
}

func TestTheLogFoldsBatches(t *testing.T) {
	u := onTour(t).keys("n n n n").at(trace.KindRelocate, "libc").sees("relocate", "+", "bindings").misses("bind  ")
	batch := u.Timeline().Cursor()
	u.keys("j").at(trace.KindMprotect, "RELRO").keys("k enter").sees("▾", "bindings").sees("bind  ")
	u.keys("enter").misses("bind  ").keys("s s").sees(fmt.Sprintf("▸   %d", batch+2), "bind")
}

func TestFilteringTheLogFindsFoldedEvents(t *testing.T) {
	u := onTour(t).keys("/ STDERR").sees("▸", "bind", "stderr").sees("/STDERR", " of ").sees("event 0/")
	u.keys("x").sees("Nothing here matches").keys("backspace enter enter").at(trace.KindBind, "stderr")
	u.keys("esc").misses("/STDERR")
}

func TestTheRowThatAFilterFindsIsChosen(t *testing.T) {
	u := onTour(t).keys("m 2 / dlsym enter esc").sees("▸○", "dlsym").sees("○", "farewell")
	u.keys("h / french enter").sees("libfrench.so", "bound").keys("esc").sees("▸├ libfrench.so")
}

func TestDetailsFollowReferences(t *testing.T) {
	u := onTour(t).keys("c 3 / puts enter enter").sees("bind").sees("scope 4", "libc.so.6", "wins")
	if before, _, _ := strings.Cut(u.screen(), "scope 1"); !strings.Contains(before, "→ to") {
		t.Errorf("the scope, which may be long, comes before the details:\n%s", u.screen())
	}
	u.clicks("→ to", "libc.so.6").keys("enter").sees("soname", "libc.so.6").misses("┃   addr 0x")
	u.clicks("its GOT").keys("enter").sees("[2 GOT]").sees("libc.so.6", "bound").sees("pinned")
	u.keys("esc").sees("[3 Symbols]").keys("enter enter").at(trace.KindBind, "puts")
}

func TestEscapeAndAKeyAtOnce(t *testing.T) {
	u := onTour(t).keys("/ x")
	u.send(tea.KeyPressMsg{Code: 's', Mod: tea.ModAlt})
	u.misses("/x").sees("event 1/")
}

func TestPagingAndZoom(t *testing.T) {
	u := onTour(t).keys("G").at(trace.KindExit, "").keys("g j j").sees("event 2/").keys("pgdown pgup k").sees("event 1/")
	u.keys("z").misses("Objects").misses("Maps").keys("tab").sees("Objects").misses("Events").keys("esc").sees("Events")
}

func TestTheMouse(t *testing.T) {
	u := onTour(t).keys("m").clicks("6 Time").sees("[6 Time]").clicks("2 GOT").clicks("○", "farewell").sees("┃▸○", "farewell")
	u.clicks("○", "farewell").sees("A slot of app").sees("set up by", "relocate").keys("esc")
	u.clicks("├ libgreet.so").sees("libgreet.so", "4/6 bound")
	x, y, _ := u.locate("app!main")
	before := u.Timeline().Cursor()
	u.send(tea.MouseWheelMsg{X: x, Y: y, Button: tea.MouseWheelUp})
	if u.Timeline().Cursor() >= before {
		t.Error("the wheel did not move back through the log")
	}
}

func TestCopyGivesTheWholeRow(t *testing.T) {
	u := onTour(t).resize(60, 24).keys("c 3 / oracle enter y").sees("Copied")
	if got := fmt.Sprint(u.asked); !strings.Contains(got, "plugin::Oracle::answer(int)  libplugin.so  libplugin.so") {
		t.Errorf("copied %s", got)
	}
}

func TestHelpListsEveryKeyOnce(t *testing.T) {
	u, seen := onTour(t).resize(120, 100).keys("?"), map[string]bool{}
	for _, group := range u.Debugger.keys() {
		for _, b := range group.keys {
			u.sees(b.Detail)
			for _, key := range b.Keys() {
				if seen[key] {
					t.Errorf("%s is bound twice", key)
				}
				seen[key] = true
			}
		}
	}
	u.keys("q")
	if len(u.asked) != 1 || u.asked[0] != tea.Quit() {
		t.Errorf("q asked for %v", u.asked)
	}
}

func TestSaveReplacesNoOtherFile(t *testing.T) {
	u, notes := onTour(t), filepath.Join(t.TempDir(), "notes")
	t.Chdir(filepath.Dir(notes))
	if err := os.WriteFile(notes, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	u.keys("w notes enter").sees("is not a trace").keys("ctrl+u . enter").sees("not a regular file")
	u.keys("ctrl+u enter").sees("Saved", "app-")
	if got, err := os.ReadFile(notes); string(got) != "mine" {
		t.Errorf("the file now holds %q, %v", got, err)
	}
}

func TestTheColoursFollowTheBackground(t *testing.T) {
	u := onTour(t)
	looks := map[string]bool{u.styled(): true}
	for _, background := range []color.Color{color.White, color.Black} {
		u.send(tea.BackgroundColorMsg{Color: background})
		looks[u.styled()] = true
	}
	if len(looks) != 3 {
		t.Errorf("unknown, light and dark give %d looks", len(looks))
	}
}

func TestThePromptEditsRecallsAndCompletes(t *testing.T) {
	u := onTour(t).keys("b ind:puts ctrl+a b enter").sees("now stop at bind:puts")
	u.keys("b lo tab libfr tab enter").sees("now stop at load:libfrench.so")
	u.keys("b bind:dl").sees("bind:dlclose", "bind:dlerror").keys("ctrl+n tab enter").sees("now stop at bind:dlerror")
	u.keys("b up up up down enter").sees("Removed the breakpoint load:libfrench.so")
}

func TestABreakpointKnowsEveryNameOfAnObject(t *testing.T) {
	var run trace.Trace
	for _, data := range []trace.Data{
		&trace.Exec{Path: "/app"},
		&trace.Load{Object: 1, Role: trace.RoleLibrary, Path: "/lib/libopenblas.so.0", Name: "libopenblas.so.0"},
		&trace.Reuse{Object: 1, Name: "libopenblas.so.0"},
		&trace.Reuse{Object: 1, Name: "libblas.so.3"},
		&trace.Fini{Object: 1},
		&trace.Exit{},
	} {
		run.Append(trace.Event{PID: 1, TID: 1, Data: data})
	}
	u := newUser(t, timeline.Replay(&run), 80, 24, "load:libopenblas", "load:libblas.so.3", "fini:libblas")
	u.keys("c").sees("event 1/").keys("c").sees("event 3/").keys("c").sees("event 4/")
}
