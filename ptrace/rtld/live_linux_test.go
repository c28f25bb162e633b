package rtld_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/ptrace/session"
	"ldtui/trace"
)

// debugger drives a live session as the screen does.
type debugger struct {
	*testing.T
	*session.Session
	trace *trace.Trace
}

func debug(t *testing.T, c elftest.Case) debugger {
	t.Helper()
	o := rtldtest.Options(t, c)
	o.Live = true
	return debugger{t, rtldtest.Start(t, o), new(trace.Trace)}
}

func (d debugger) keep(e trace.Event) bool {
	d.trace.Append(e)
	return false
}

func (d debugger) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d debugger) until(kind trace.Kind) {
	d.Helper()
	d.check(d.Continue(d.Context(), func(e trace.Event) bool { return d.keep(e) || e.Data.Kind() == kind }))
}

func (d debugger) finish() {
	d.Helper()
	if err := d.Continue(d.Context(), d.keep); !errors.Is(err, io.EOF) {
		d.Fatal(err)
	}
}

func (d debugger) last() trace.Event { return d.trace.Events()[d.trace.Len()-1] }

func (d debugger) step(into bool) *trace.Step {
	d.Helper()
	d.check(d.Step(d.Context(), d.last().TID, into, d.keep))
	return d.last().Data.(*trace.Step)
}

func (d debugger) proc(name string) string {
	d.Helper()
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", d.trace.RootPID(), name))
	d.check(err)
	return string(text)
}

// eventually waits for something that the kernel does on its own.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

func TestTheProcessIsWhereTheEventsSay(t *testing.T) {
	t.Parallel()
	d := debug(t, elftest.Build(t, "capture/own-slot"))
	stopped := func() bool { return strings.Contains(d.proc("status"), "tracing stop") }
	for _, stop := range []struct {
		kind        trace.Kind
		has, hasNot string
	}{{trace.KindExec, "ld-", "libgreet"}, {trace.KindLoad, "libgreet", "libc."}, {trace.KindLoad, "libc.", "libm."}} {
		d.until(stop.kind)
		eventually(t, "a real stop", stopped)
		if maps := d.proc("maps"); !strings.Contains(maps, stop.has) || strings.Contains(maps, stop.hasNot) {
			t.Errorf("at %s the maps are\n%s", stop.kind, maps)
		}
	}
	d.check(d.Close())
	if err := unix.Kill(d.trace.RootPID(), 0); !errors.Is(err, unix.ESRCH) {
		t.Errorf("after Close the process gives %v", err)
	}
}

// stepThroughCall returns the roles from the next call through a slot up to its
// target, without repeats.
func (d debugger) stepThroughCall(slot uint64, into bool) (roles []trace.StepRole, steps int) {
	d.Helper()
	d.check(d.RunToCall(d.Context(), d.trace.RootPID(), slot, d.keep))
	for step := d.last().Data.(*trace.Step); ; step = d.step(into) {
		if step.Slot != slot || step.Caller.Function != "main" {
			d.Fatalf("left the call: %+v", step)
		}
		roles, steps = append(roles, step.Role), steps+1
		if step.Role == trace.StepTarget {
			if step.At.Function != "greet" || step.At.Offset != 0 {
				d.Errorf("the target is %+v", step.At)
			}
			return slices.Compact(roles), steps
		}
	}
}

func (d debugger) slotOfGreet() uint64 {
	const symbol = "greet"
	for _, r := range rtldtest.All[*trace.Relocate](d.trace) {
		if i := slices.IndexFunc(r.Unbound, func(s trace.Slot) bool { return s.Symbol == symbol }); i >= 0 {
			return r.Unbound[i].Addr
		}
	}
	b, _ := first(d.T, d.trace, binding(symbol))
	return b.Slot
}

func TestSteppingThroughTwoCalls(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string][2]string{
		"":                                   {"[got-jump push plt0 resolver target]", "[got-jump target]"},
		"-fuse-ld=lld":                       {"[got-jump push plt0 resolver target]", "[got-jump target]"},
		"-fcf-protection=full -Wl,-z,ibtplt": {"[stub got-jump push plt0 resolver target]", "[stub got-jump target]"},
		"-fuse-ld=mold":                      {"[stub got-jump plt0 resolver target]", "[stub got-jump target]"},
		"-fno-plt":                           {"[got-jump target]", "[got-jump target]"},
	} {
		t.Run(flags, func(t *testing.T) {
			if linker, ok := strings.CutPrefix(flags, "-fuse-ld="); ok {
				elftest.Need(t, "ld."+linker)
			}
			d := debug(t, elftest.Build(t, "capture/two-calls", elftest.Flags(flags)))
			d.until(trace.KindMain)
			for _, want := range want {
				if roles, steps := d.stepThroughCall(d.slotOfGreet(), false); fmt.Sprint(roles) != want || steps > 12 {
					t.Errorf("%v in %d steps, want %s", roles, steps, want)
				}
			}
			if d.finish(); rtldtest.Status(d.trace) != 0 {
				t.Errorf("it exits %d", rtldtest.Status(d.trace))
			}
		})
	}
}

func TestSteppingIntoTheResolverShowsOnlyTheFilesBytes(t *testing.T) {
	t.Parallel()
	d := debug(t, elftest.Build(t, "capture/two-calls"))
	d.until(trace.KindMain)
	if _, steps := d.stepThroughCall(d.slotOfGreet(), true); steps < 100 {
		t.Errorf("only %d steps", steps)
	}
	for _, step := range rtldtest.All[*trace.Step](d.trace) {
		load := d.trace.LoadOf(step.At.Object)
		if load == nil {
			t.Fatalf("a step outside every object: %+v", step)
		}
		file, err := os.ReadFile(load.Path)
		d.check(err)
		for _, s := range load.Segments {
			offset := step.At.Addr - s.Addr
			if offset < s.FileSize && (step.Code == "" || !strings.HasPrefix(string(file[s.Offset+offset:][:16]), step.Code)) {
				t.Errorf("%+v is not in the file", step)
			}
		}
	}
}

func TestSteppingKeepsSIGTRAPBlocked(t *testing.T) {
	t.Parallel()
	d := debug(t, elftest.Build(t, "undisturbed/sigtrap-blocked"))
	d.until(trace.KindEnter)
	for range 300 {
		d.step(true)
	}
	if d.finish(); rtldtest.Status(d.trace) != 0 {
		t.Errorf("it exits %d", rtldtest.Status(d.trace))
	}
}

func TestHoldingAtEveryEventDisturbsNothing(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"no-eintr", "dl-threads", "spawn", "thread-exec", "job-control", "seccomp-filter"} {
		t.Run(name, func(t *testing.T) {
			c := elftest.Build(t, "undisturbed/"+name)
			d := debug(t, c)
			var err error
			for err == nil {
				err = d.Continue(t.Context(), func(e trace.Event) bool { return !d.keep(e) })
			}
			if status := rtldtest.Status(d.trace); !errors.Is(err, io.EOF) || status != c.Exit {
				t.Errorf("it ends with %v and status %d", err, status)
			}
		})
	}
}

func TestCancellingPausesARunningProcess(t *testing.T) {
	t.Parallel()
	d := debug(t, elftest.Build(t, "capture/hang"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	d.check(d.Continue(ctx, func(e trace.Event) bool {
		if b, ok := e.Data.(*trace.Bind); ok && b.Symbol == "pause" {
			time.AfterFunc(10*time.Millisecond, cancel)
		}
		return d.keep(e)
	}))
	eventually(t, "a real stop", func() bool { return strings.Contains(d.proc("status"), "tracing stop") })
}
