package rtld_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/trace/memory"
)

// shape is a run of testdata/stacks/shapes, and the stack of its last event of a kind.
type shape struct {
	name string
	kind trace.Kind
	// frames is a pattern for the functions. A "-" has no name, and "…" is any frames outside the fixture.
	frames    string
	glibcOnly bool
}

var shapes = []shape{
	{"calls", trace.KindDlopen, "open_plugin load_plugins use_plugin main …", false},
	{"calls", trace.KindDlsym, "use_plugin main …", false},
	{"calls", trace.KindDlclose, "use_plugin main …", false},
	{"calls", trace.KindEnter, "use_plugin main …", false},
	{"thread", trace.KindDlopen, "open_plugin load_plugins use_plugin worker …", false},
	{"nested", trace.KindRequest, "start … open_plugin load_plugins use_plugin main …", true},
	{"null", trace.KindCrash, "- call_back main …", false},
	{"unloaded", trace.KindCrash, "clean_up call_back main …", true},
	{"handler", trace.KindCrash, "handler signal touch main …", false},
	{"info-handler", trace.KindCrash, "handler signal touch main …", false},
	{"vdso", trace.KindCrash, "… ask_the_time main …", true},
	{"abort", trace.KindCrash, "… give_up main …", true},
	{"destructor", trace.KindCrash, "(clean_up )+… use_plugin main …", true},
	{"overflow", trace.KindCrash, "(recurse ){255}recurse", false},
	{"terminated", trace.KindUnfinished, "… wait_for_ever start … open_plugin load_plugins use_plugin main …", true},
	{"killed", trace.KindUnfinished, "… wait_for_ever start … open_plugin load_plugins use_plugin main …", true},
}

func (s shape) record(t *testing.T, c elftest.Case) trace.Stack {
	c.Argv = append(slices.Clip(c.Argv), s.name)
	tr := rtldtest.Record(t, c)
	seq := tr.OfKind(s.kind).Last()
	if s.kind == trace.KindUnfinished { // a forked child may have some too
		seq = tr.At(tr.Len()).For(tr.RootPID()).OfKind(s.kind).Last()
	}
	if seq == trace.None {
		t.Fatalf("there is no %s", s.kind)
	}
	if s.kind == trace.KindRequest {
		seq = tr.Inside(seq)
	}
	return trace.StackOf(tr.Events()[seq].Data)
}

// outline names the frames that come from the fixture's source.
func outline(stack trace.Stack) string {
	var names []string
	for _, f := range stack.Frames {
		name, _, _ := strings.Cut(f.Function, ".") // the compiler's cold parts and clones
		switch file := filepath.Base(f.File); {
		case f.Signal:
			name = "signal"
		case f.Object == 0:
			name = "-"
		case file != "app.c" && file != "plugin.c" && name != "clean_up":
			name = "…"
		}
		if name != "…" || len(names) == 0 || names[len(names)-1] != name {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func checkStacks(t *testing.T, s traits) {
	c := s.build(t, "stacks/shapes")
	for _, shape := range shapes {
		if shape.glibcOnly && s.musl {
			continue
		}
		stack := shape.record(t, c)
		if got := outline(stack); !regexp.MustCompile("^" + shape.frames + "$").MatchString(got) {
			t.Errorf("%s: the stack of the %s is %q (%s), want %q", shape.name, shape.kind, got, stack.Incomplete, shape.frames)
		}
		// musl has no tables, and its outermost functions never return.
		if complete := stack.Incomplete == ""; complete == (shape.name == "overflow") && !s.musl {
			t.Errorf("%s: the stack is incomplete because %q", shape.name, stack.Incomplete)
		}
	}
}

// A first call leads through stubs that most linkers give no table, the resolver, and a hook in it.
func TestEveryInstructionOfACallHasItsStack(t *testing.T) {
	for _, s := range systems(t) {
		if !slices.Contains([]string{"native", "lld", "mold", "ibt", "i386", "musl"}, s.name) {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			elftest.Need(t, cmp.Or(s.needs, "cc"))
			d := debug(t, s.build(t, "capture/two-calls"))
			d.until(trace.KindMain)
			d.check(d.RunToCall(d.Context(), d.trace.RootPID(), d.slotOfGreet(), d.keep))
			for step := d.last().Data.(*trace.Step); step.Role != trace.StepTarget; step = d.step(true) {
				rows := d.examine(memory.Query{Topic: memory.Stack}).Rows
				returns := func(row memory.Row) bool { return row.Frame.Addr == step.Caller.Addr }
				if rows[0].Frame.Addr != step.At.Addr || !slices.ContainsFunc(rows, returns) {
					t.Fatalf("at %+v the stack begins with %+v, and has %d frames", step, rows[0].Frame, len(rows))
				}
			}
		})
	}
}

// gdbStack gives the address and line of each frame, where gdb stops after some commands.
func gdbStack(t *testing.T, c elftest.Case, commands ...string) (frames []string) {
	const list = `python
f = gdb.newest_frame()
while f:
    if f.type() != gdb.TAILCALL_FRAME:
        sal = f.find_sal()
        print("frame %03x %s:%d" % (f.pc() % 4096, sal.symtab.filename.split("/")[-1] if sal.symtab else ".", sal.line))
    f = f.older()
end
`
	script := filepath.Join(t.TempDir(), "script")
	commands = slices.Concat([]string{"cd " + c.Dir, "set backtrace past-main on", "set breakpoint pending on"}, commands, []string{list})
	if err := os.WriteFile(script, []byte(strings.Join(commands, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex", "set auto-load off", "-x", script, "--args"}
	for line := range strings.Lines(elftest.Output(t, "gdb", append(args, c.Argv...)...)) {
		if frame, ok := strings.CutPrefix(strings.TrimSpace(line), "frame "); ok {
			frames = append(frames, frame)
		}
	}
	return frames
}

func likeGDB(stack trace.Stack) (frames []string) {
	for _, f := range stack.Frames {
		frames = append(frames, fmt.Sprintf("%03x %s:%d", f.Addr%4096, filepath.Base(f.File), f.Line))
	}
	return frames
}

func TestStacksAgreeWithGDB(t *testing.T) {
	c := elftest.Build(t, "stacks/shapes")
	for name, commands := range map[string][]string{
		"null": {"run"}, "handler": {"run", "continue"}, "vdso": {"run"}, "abort": {"run"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := shape{name: name, kind: trace.KindCrash}.record(t, c)
			want := gdbStack(t, elftest.Case{Dir: c.Dir, Argv: []string{c.Path("app"), name}}, commands...)
			if got := likeGDB(stack); !slices.Equal(got, want) {
				t.Errorf("the stack is\n%q, and gdb's\n%q", got, want)
			}
		})
	}
	t.Run("python", func(t *testing.T) {
		t.Parallel()
		elftest.Need(t, "/usr/bin/python3")
		c := elftest.Case{Dir: c.Dir, Argv: []string{"/usr/bin/python3", "-I", "-S", "-c", "import ssl"}}
		got := likeGDB(rtldtest.All[*trace.Dlopen](rtldtest.Record(t, c))[0].Stack)
		want := gdbStack(t, c, "break dlopen", "run")
		for i := range want { // a call's frames in libc have no lines
			want[i] = regexp.MustCompile(` libc[-_].*`).ReplaceAllString(want[i], " .:0")
		}
		if len(got) < 15 || !slices.Equal(got, want[1:]) {
			t.Errorf("the stack is\n%q, and gdb's\n%q", got, want)
		}
	})
}

func TestStrippedCodeHasTheSameFrames(t *testing.T) {
	c, nested := elftest.Build(t, "stacks/shapes"), shape{name: "nested", kind: trace.KindRequest}
	named := nested.record(t, c)
	elftest.Output(t, "strip", c.Path("app"), c.Path("plugin.so"))
	stripped := nested.record(t, c)
	places := func(stack trace.Stack) (all []uint64) {
		for _, f := range stack.Frames {
			all = append(all, f.Addr%4096)
		}
		return slices.Compact(all)
	}
	if first := stripped.Frames[0]; !slices.Equal(places(stripped), places(named)) || first.Function != "" || first.Line != 0 {
		t.Errorf("the stack is %+v, want the addresses of %+v", stripped, named)
	}
}

func TestAHangThatIsLeftHasItsStack(t *testing.T) {
	o := rtldtest.Options(t, elftest.Build(t, "capture/hang", elftest.Flags("-g")))
	s := rtldtest.Start(t, o)
	var stacks []trace.Stack
	go func() {
		for output := []byte(nil); len(output) == 0 && t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			output, _ = os.ReadFile(o.Stdio[1].Name())
		}
		s.Leave()
	}()
	_ = s.Continue(t.Context(), func(e trace.Event) bool {
		if u, ok := e.Data.(*trace.Unfinished); ok {
			stacks = append(stacks, u.Stack)
			_ = unix.Kill(e.PID, unix.SIGKILL)
		}
		return false
	})
	hangs := func(f trace.Frame) bool { return f.Function == "wait_for_ever" && f.Line > 0 }
	if len(stacks) != 2 || !slices.ContainsFunc(stacks[0].Frames, hangs) {
		t.Errorf("the stacks are %+v", stacks)
	}
}
