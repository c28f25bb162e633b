package rtld_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

// checkEveryRequestIsMet holds for a program that loads all that it asks for.
func checkEveryRequestIsMet(t *testing.T, tr *trace.Trace) {
	t.Helper()
	for e, r := range trace.Each[*trace.Request](tr.OfKind(trace.KindRequest)) {
		if l, _ := tr.At(tr.Len() - 1).Lookup(e.Seq); r.Inferred || l.Outcome == trace.Failed {
			t.Errorf("the request %+v ended as %v", r, l.Outcome)
		}
	}
	for _, unmet := range rtldtest.All[*trace.Unmet](tr) {
		t.Errorf("%s is said to be unmet", unmet.Name)
	}
	for _, s := range rtldtest.All[*trace.Scope](tr) {
		if s.Inferred {
			t.Errorf("the scope of %s was not read from the loader", tr.Path(s.Owner))
		}
	}
}

func TestAnAuditorThatDeclinesLeavesNoMark(t *testing.T) {
	t.Parallel()
	checkEveryRequestIsMet(t, rtldtest.CheckAgainstLoader(t, elftest.Build(t, "capture/auditor-declines")))
}

func TestRTLDNextLooksPastItsCaller(t *testing.T) {
	t.Parallel()
	tr := rtldtest.CheckAgainstLoader(t, elftest.Build(t, "capture/next-time"))
	var got []string
	for _, call := range rtldtest.All[*trace.Dlsym](tr) {
		got = append(got, base(tr, call.Caller.Object)+" → "+base(tr, call.Provider))
	}
	checkLines(t, got, "first.so → second.so", "second.so → libc.so.6")
}

func TestDlopenFromTheAllocatorOfAnotherDlopen(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "capture/nested-open")
	const neverCalled = 2 // the program's status once the allocations run out
	for allocation := 1; ; allocation++ {
		c.Argv = []string{"./app", strconv.Itoa(allocation)}
		untraced := c.Command()
		if _ = untraced.Run(); untraced.ProcessState.ExitCode() == neverCalled {
			break
		} else if !untraced.ProcessState.Success() {
			continue // some loaders cannot bear it at some points
		}
		t.Run(c.Argv[1], func(t *testing.T) {
			tr := rtldtest.CheckAgainstLoader(t, c)
			checkEveryRequestIsMet(t, tr)
			var got []string
			for _, call := range rtldtest.All[*trace.Dlopen](tr) {
				got = append(got, fmt.Sprint(call.Name, " is ", base(tr, call.Object)))
			}
			for _, l := range rtldtest.All[*trace.Load](tr)[4:] {
				got = append(got, fmt.Sprint(base(tr, l.Object), " for ", base(tr, l.By)))
			}
			slices.Sort(got)
			got = slices.DeleteFunc(got, func(line string) bool { return line == "libdl.so.2 for app" || line == "libc.so.6 for app" })
			checkLines(t, got,
				"./inner.so is inner.so", "./outer.so is outer.so", "inner.so for app",
				"libinner-base.so for inner.so", "libouter-base.so for outer.so", "outer.so for app")
		})
	}
}

func TestASlotThatTheResolverLeavesAloneStaysUnbound(t *testing.T) {
	t.Parallel()
	checkUnwrittenSlots(t, elftest.Build(t, "capture/plt-auditor"))
}

func checkUnwrittenSlots(t *testing.T, audited elftest.Case) {
	for name, env := range map[string][]string{"auditor": audited.Env, "LD_BIND_NOT": {"LD_BIND_NOT=1"}, "plain": nil} {
		t.Run(name, func(t *testing.T) {
			c := audited
			c.Env = env
			tr := rtldtest.CheckAgainstLoader(t, c)
			checkNoGap(t, tr)
			b, _ := first(t, tr, binding("entry"))
			slots := tr.At(tr.Len() - 1).Slots(b.From)
			slot := slots[slices.IndexFunc(slots, func(g trace.GOTSlot) bool { return g.Addr == b.Slot })]
			if written := env == nil; b.Is(trace.BindUnwritten) == written || (slot.Value() == b.Value) != written {
				t.Errorf("bound as %+v, and the slot ends as %#x", b, slot.Value())
			}
			if base(tr, b.To) != "libentry.so" || b.Caller.Function != "main" {
				t.Errorf("bound to %s, from %+v", base(tr, b.To), b.Caller)
			}
		})
	}
}

func TestAUniqueThreadLocalHasOneOwnerEvenAfterAFork(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "capture/unique-thread-local")
	rtldtest.CheckAgainstLoader(t, c)
	c.Argv = append(c.Argv, "fork")
	rtldtest.CheckAgainstLoader(t, c)
}
