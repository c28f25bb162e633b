package views

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/views/pane"
)

func debugCase(t *testing.T, name string, argv []string, breaks ...string) *user {
	t.Helper()
	c := elftest.Build(t, name)
	c.Argv = argv
	return debug(t, target(rtldtest.Options(t, c)), breaks...)
}

// examine types an answer to x.
func (u *user) examine(what string) *user {
	return u.keys("x " + strings.Join(strings.Split(what, ""), " ") + " enter")
}

func TestTheMemoryPane(t *testing.T) {
	u := debugCase(t, "stacks/examined", []string{"./app"}, "dlerror").keys("c 9")
	events := u.Timeline().Trace().Len()
	u.awaits("stop_here+", "app.c:").sees("▸", "// the stop")
	u.keys("o").awaits("[threads]").keys("down enter").awaits("wait_in_thread+")
	u.keys("o o").awaits("[registers]").sees("rsp", "→ anonymous memory")
	u.examine("auxv").awaits("AT_ENTRY", "_start in app")
	u.examine("r_debug").awaits("r_state", "RT_CONSISTENT")
	u.keys("down enter").awaits("l_next", "link_map of")
	u.keys("down down enter").awaits("DT_NEEDED", `"libc.so.6"`)
	u.keys("esc").awaits("l_prev").keys("esc").awaits("r_brk")
	u.examine("got").awaits("GOT[1]", "link_map of app")
	u.examine("tls").awaits("block of plugin.so", "not allocated")
	u.examine("greeting").awaits("greeting", `"hello there"`)
	u.examine("nonsense").awaits(`"nonsense" is no address`)
	u.keys("2 x enter").awaits("slot of")
	if u.Timeline().Trace().Len() != events {
		t.Error("looking has added events")
	}
	u.keys("c 9").awaits("The process has ended")
}

func TestTheMemoryPaneAtSmallSizes(t *testing.T) {
	u := debugCase(t, "stacks/examined", []string{"./app"}, "dlerror").keys("c 9")
	for _, what := range []string{"stack", "registers", "got", "greeting", "nonsense"} {
		u.resize(80, 24).examine(what)
		for _, width := range []int{0, 3, 5, 20} {
			for height := range 14 {
				u.resize(width, height).checkShape()
			}
		}
	}
}

func TestAHostGetsItsSectionAtOnce(t *testing.T) {
	u := debugCase(t, "stacks/examined", []string{"./app"}).keys("m")
	u.Show(pane.View{Pane: pane.Memory, Examine: "got"})
	if !u.Narrow("", "GOT[2]") {
		t.Error(u.screen())
	}
}

func TestAReplayHasNoMemory(t *testing.T) {
	onTour(t).keys("9").sees("A trace holds no memory").keys("!").sees("no process to hand to gdb")
}

func TestAnOverwrittenSlotShowsAtTheNextStop(t *testing.T) {
	u := debugCase(t, "capture/slot-writer", []string{"./app"}, "dlsym:getpid").keys("c")
	u.Show(pane.View{Pane: pane.GOT, Object: u.Timeline().State().Program()})
	u.sees("● stopped").sees("getppid", "app!impostor", "patched")
}

func TestAWriteBreakpoint(t *testing.T) {
	u := debugCase(t, "capture/slot-writer", []string{"./app"}, "write:getppid")
	u.keys("c").sees("The loader has just filled").keys("c").sees("app!hook", "main.c:").sees("getppid", "app!impostor", "patched")
	u = debugCase(t, "capture/slot-writer", []string{"./locked"}, "write:getppid")
	u.keys("c c").at(trace.KindCrash, "RELRO")
}

func TestNothingIsLostWithoutGDB(t *testing.T) {
	u := debugCase(t, "stacks/examined", []string{"./app"}, "dlerror")
	t.Setenv("PATH", t.TempDir())
	u.keys("m !").sees("gdb is not on the PATH").keys("c").at(trace.KindDlerror, "")
}

func TestGDBGetsTheProcessWhereItWas(t *testing.T) {
	elftest.Need(t, "gdb")
	c, home := elftest.Build(t, "stacks/shapes"), t.TempDir()
	const settings = "set debuginfod enabled off\nset style enabled off\n"
	if err := os.WriteFile(filepath.Join(home, ".gdbinit"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	term := inTerminal(t, `cd '`+c.Dir+`' && HOME='`+home+`' exec "$0" dlclose ./app thread`)
	term.await("quit")
	term.press("c")
	term.await("Breakpoint dlclose")
	term.press("!")
	term.await("(gdb) ")
	term.press("\x03") // which is gdb's now
	term.await("(gdb) ")
	term.press("bt\n")
	if frames := term.await("(gdb) "); !strings.Contains(frames, "dlclose") || !strings.Contains(frames, "in worker") {
		t.Errorf("the stack is %s", frames)
	}
	term.press("continue\n")
	if said := term.await("exited normally"); strings.Contains(said, "SIG") {
		t.Errorf("on the way gdb says %s", said)
	}
	term.press("quit\n")
	term.await("gdb has ended")
	term.press("q")
	term.awaitRestored("ended: <nil>")
}
