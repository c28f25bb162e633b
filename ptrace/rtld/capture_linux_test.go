package rtld_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

// first returns the first event of a type that matches, with its position.
func first[T trace.Data](t *testing.T, tr *trace.Trace, matches func(T) bool) (T, int) {
	t.Helper()
	for _, e := range tr.Events() {
		if data, ok := e.Data.(T); ok && (matches == nil || matches(data)) {
			return data, e.Seq
		}
	}
	var none T
	t.Fatalf("no such %T", none)
	return none, 0
}

func binding(symbol string) func(*trace.Bind) bool {
	return func(b *trace.Bind) bool { return b.Symbol == symbol }
}

func base(tr *trace.Trace, id trace.ObjectID) string { return filepath.Base(tr.Path(id)) }

func checkLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestLazySlotHasTheValuesThatTheProgramSees(t *testing.T) {
	t.Parallel()
	tr, output := rtldtest.RecordOutput(t, elftest.Build(t, "capture/own-slot"))
	b, seq := first(t, tr, binding("greet"))
	if got := fmt.Sprintf("%#x %#x %#x\n", b.Slot, b.Old, b.Value); got != output {
		t.Errorf("the trace has %q, the program printed %q", got, output)
	}
	_, main := first[*trace.Main](t, tr, nil)
	if !b.Is(trace.BindLazy) || seq < main || b.Caller.Function != "main" || base(tr, b.To) != "libgreet.so" || b.Old != b.Stub+6 {
		t.Errorf("bound as %+v from %+v", b, b.Caller)
	}
}

func TestEagerBindingsComeBeforeRelroAndInitializers(t *testing.T) {
	t.Parallel()
	for why, setUp := range map[string]struct{ flags, bind, env string }{
		"-z now":      {flags: "-Wl,-z,now", bind: "lazy"},
		"--bind now":  {bind: "now"},
		"LD_BIND_NOW": {env: "LD_BIND_NOW=1"},
	} {
		t.Run(why, func(t *testing.T) {
			o := rtldtest.Options(t, elftest.Build(t, "capture/own-slot", elftest.Flags(setUp.flags)))
			o.Bind, o.Env = setUp.bind, append(o.Env, setUp.env)
			tr := rtldtest.Run(t, o)
			b, bound := first(t, tr, binding("greet"))
			r, _ := first(t, tr, func(r *trace.Relocate) bool { return r.Object == b.From })
			_, locked := first(t, tr, func(m *trace.Mprotect) bool { return m.Relro && m.Object == b.From })
			_, initialized := first[*trace.Init](t, tr, nil)
			if b.Is(trace.BindLazy) || r.Lazy || r.Why != why || bound > locked || locked > initialized {
				t.Errorf("%+v at %d, eager by %q, locked at %d, first initializer at %d", b, bound, r.Why, locked, initialized)
			}
		})
	}
}

func TestDlCalls(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "capture/dl-calls")
	rtldtest.CheckAgainstLoader(t, c)
	tr, output := rtldtest.RecordOutput(t, c)
	var calls, errors []string
	note := func(err string, format string, args ...any) {
		calls = append(calls, fmt.Sprintf(format, args...))
		if err != "" {
			calls[len(calls)-1] += " failed"
			errors = append(errors, err)
		}
	}
	for _, e := range tr.Events() {
		switch d := e.Data.(type) {
		case *trace.Dlopen:
			note(d.Error, "%s(%s, %#x) in %s: open %d",
				d.Func, filepath.Base(d.Name), uint32(d.Flags), base(tr, d.Caller.Object), d.OpenCount)
		case *trace.Dlsym:
			note(d.Error, "dlsym(%s%s@%s) in %s: null %t from %s",
				d.Pseudo, d.Symbol, d.Version, d.Caller.Function, d.Value == 0, base(tr, d.Provider))
		case *trace.Dlclose:
			note(d.Error, "dlclose: open %d, unloaded %t", d.OpenCount, d.Unloaded)
		case *trace.Dlerror:
			note("", "dlerror: %t", d.Message != "" && d.Message == errors[len(errors)-1])
		case *trace.Routine:
			if strings.Contains(d.At.Function, "_up") || strings.Contains(d.At.Function, "_down") {
				note("", "%s %s", d.Source, d.At.Function)
			}
		case *trace.Reuse:
			if d.Reason == trace.ReasonDlopen {
				note("", "%s is %s", d.Name, base(tr, d.Object))
			}
		}
	}
	checkLines(t, calls,
		"init_array[1] set_up",
		"dlopen(libtool.so.1, 0x102) in app: open 1",
		"./libtool.so is libtool.so.1",
		"dlopen(libtool.so, 0x1) in app: open 2",
		"dlsym(tool@TOOL_1) in main: null false from libtool.so.1",
		"dlsym(nothing@) in main: null true from libtool.so.1",
		"dlerror: false",
		"dlsym(count@) in main: null false from libtool.so.1",
		"dlsym(RTLD_DEFAULTgetpid@) in main: null false from libc.so.6",
		"dlsym(missing@) in main: null true from . failed",
		"dlerror: true",
		"dlclose: open 1, unloaded false",
		"fini_array[1] tear_down",
		"dlclose: open 0, unloaded true",
		"dlopen(libnowhere.so, 0x1) in app: open 0 failed",
		"dlerror: true",
		"dlopen(libbroken.so, 0x2) in app: open 0 failed",
		"dlerror: true",
		"__libc_dlopen(KOI8-R.so, 0x2) in libc.so.6: open 1",
	)
	checkLines(t, errors, strings.Split(strings.TrimSpace(output), "\n")...)

	tool, _ := first(t, tr, func(l *trace.Load) bool { return l.Soname == "libtool.so.1" })
	checkLines(t, slices.Concat([]string{tool.LinkerName, tool.Path}, tool.Links, tool.Defines),
		c.Path("libtool.so"), c.Path("libtool.so.1"), c.Path("libtool.so.1.2"), "TOOL_1")
	found, _ := first(t, tr, func(s *trace.Search) bool { return s.Path == tool.Path })
	if found.Rule != trace.RuleRunPath || base(tr, found.Owner) != "app" {
		t.Errorf("found by %+v", found)
	}
	if r, _ := first(t, tr, func(r *trace.Relocate) bool { return base(tr, r.Object) == "libbroken.so" }); !r.Partial {
		t.Errorf("the failed relocation is %+v", r)
	}
	if routines, returns := tr.OfKind(trace.KindRoutine).Len(), tr.OfKind(trace.KindReturn).Len(); routines != returns {
		t.Errorf("%d routines were entered and %d returned", routines, returns)
	}
}

func TestBindLazyRewritesDlopen(t *testing.T) {
	t.Parallel()
	o := rtldtest.Options(t, elftest.Build(t, "capture/dl-calls"))
	o.Bind, o.Env = "lazy", append(o.Env, "LD_BIND_NOW=1")
	tr := rtldtest.Run(t, o)
	call, _ := first(t, tr, func(d *trace.Dlopen) bool { return d.Name == "./libbroken.so" })
	b, _ := first(t, tr, binding("strtol"))
	if !call.MadeLazy || call.Error != "" || call.Flags != trace.OpenNow || !b.Is(trace.BindLazy) {
		t.Errorf("%+v, %+v", call, b)
	}
}

func TestExecChain(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "undisturbed/exec-chain"))
	var got []string
	for _, e := range tr.Events() {
		switch d := e.Data.(type) {
		case *trace.ExecFailed:
			got = append(got, filepath.Base(d.Path)+" "+d.Errno)
		case *trace.Exec:
			got = append(got, filepath.Base(d.Script)+" "+filepath.Base(d.Path)[:3])
		case *trace.Loader:
			got[len(got)-1] += " " + string(d.Flavor)
		case *trace.Main:
			got[len(got)-1] += " " + base(tr, d.At.Object)
		}
	}
	checkLines(t, got,
		". app glibc app", "absent ENOENT", "script app glibc app", ". fix glibc fixed",
		". sta static", ". ld- glibc app", ". app glibc app")
}

func TestDeathInTheLoader(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "undisturbed/die-in-loader"))
	message, _ := first[*trace.Message](t, tr, nil)
	crash, _ := first[*trace.Crash](t, tr, nil)
	got := []string{message.Text, crash.Signal + " " + base(tr, crash.PC.Object) + " " + crash.PC.Function}
	for _, u := range rtldtest.All[*trace.Unfinished](tr) {
		got = append(got, u.Call+" "+u.Name)
	}
	checkLines(t, got, "symbol lookup error: ./libunbound.so: undefined symbol: absent",
		"SIGSEGV libcrash.so crash", "init crash", "dlopen ./libcrash.so")
}

func TestNamespacesKeepTheirOwnScopes(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "undisturbed/dlmopen"))
	var namespaces []int
	for _, b := range rtldtest.All[*trace.Bind](tr) {
		if b.Symbol == "strtol" {
			if from, to := tr.LoadOf(b.From), tr.LoadOf(b.To); from.Namespace == to.Namespace {
				namespaces = append(namespaces, from.Namespace)
			}
		}
	}
	if want := []int{0, 1, 2, 3, 0, 1, 2, 3}; !slices.Equal(namespaces, want) {
		t.Errorf("strtol was bound within the namespaces %v, want %v", namespaces, want)
	}
	for _, scope := range rtldtest.All[*trace.Scope](tr) {
		if scope.Inferred || len(scope.Members) < 3 || scope.Members[0] != scope.Owner {
			t.Errorf("scope %+v", scope)
		}
	}
}

func TestLongNamesAreWhole(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "undisturbed/long-names"))
	if call, _ := first[*trace.Dlsym](t, tr, nil); call.Symbol != strings.Repeat("x", 8999) {
		t.Errorf("the symbol has %d bytes", len(call.Symbol))
	}
	first(t, tr, func(s *trace.Search) bool { return s.Name == strings.Repeat("./", 500)+"libplugin.so" })
	first(t, tr, func(s *trace.Search) bool { return strings.HasSuffix(s.Path, "/lib\xff\x1b[2J\n.so") })
}

func TestChildrenThatOutliveTheProgram(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "undisturbed/daemon")
	for wait, want := range map[bool][2]int{false: {1, 0}, true: {0, 1}} {
		o := rtldtest.Options(t, c)
		o.WaitChildren = wait
		tr := rtldtest.Run(t, o)
		if got := [2]int{tr.OfKind(trace.KindDetach).Len(), tr.OfKind(trace.KindDlopen).Len()}; got != want {
			t.Errorf("waiting %t: %d detached and %d dlopen calls, want %v", wait, got[0], got[1], want)
		}
	}
}

func TestAUniqueSymbolCrossesVersions(t *testing.T) {
	t.Parallel()
	tr := rtldtest.CheckAgainstLoader(t, elftest.Build(t, "capture/unique-versions"))
	providers := map[trace.ObjectID]int{}
	for _, b := range rtldtest.All[*trace.Bind](tr) {
		if b.Is(trace.BindUnique) && strings.Contains(b.Symbol, "shared") {
			providers[b.To]++
		}
	}
	if len(providers) != 1 {
		t.Errorf("the providers are %v", providers)
	}
}

func TestTheLoadersDebugOutputIsNoMessage(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "capture/two-calls")
	c.Env = []string{"LD_DEBUG=bindings,libs", "LD_PRELOAD=libnowhere.so"}
	messages := rtldtest.All[*trace.Message](rtldtest.Record(t, c))
	if len(messages) != 1 || !strings.Contains(messages[0].Text, "cannot be preloaded") {
		t.Errorf("%d messages: %+v", len(messages), messages[:min(1, len(messages))])
	}
}

func TestALaterGlobalLibraryProvidesNothingEarlier(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "capture/late-global"))
	if b, _ := first(t, tr, binding("count")); b.To != b.From {
		t.Errorf("count is bound to %s", base(tr, b.To))
	}
}

func TestTheGlobalScopeForgetsUnloadedLibraries(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "capture/global-turnover"))
	var scopes []string
	for _, scope := range rtldtest.All[*trace.Scope](tr) {
		if base(tr, scope.Owner) == "app" {
			var added []string
			for _, id := range scope.Members[3:] { // after the program, libc and the loader
				added = append(added, base(tr, id))
			}
			scopes = append(scopes, strings.Join(added, " "))
		}
	}
	if want := []string{"", "libone.so libtwo.so", "libtwo.so", "", "libsix.so", "libsix.so libten.so"}; !slices.Equal(scopes, want) {
		t.Errorf("the global scope was %q, want %q", scopes, want)
	}
}

func TestAValueThatMisleadsDoesNotNameTheProvider(t *testing.T) {
	t.Parallel()
	tr := rtldtest.CheckAgainstLoader(t, elftest.Build(t, "capture/odd-providers"))
	for symbol, want := range map[string]string{"fixed": "libodd.so", "optional": "libodd.so", "level": "libstrong.so"} {
		if b, _ := first(t, tr, binding(symbol)); base(tr, b.To) != want {
			t.Errorf("%s is bound to %s, want %s", symbol, base(tr, b.To), want)
		}
	}
	if call, _ := first[*trace.Dlsym](t, tr, nil); base(tr, call.Provider) != "libodd.so" {
		t.Errorf("dlsym found %s in %s", call.Symbol, base(tr, call.Provider))
	}
}

func TestAFileIsReadAgainThoughItsDateIsTheSame(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "capture/same-date"))
	var calls []string
	for _, b := range rtldtest.All[*trace.Bind](tr) {
		if base(tr, b.From) == "libpart.so" && strings.HasPrefix(b.Symbol, "get") {
			calls = append(calls, b.Symbol)
		}
	}
	checkLines(t, calls, "getpid", "getuid")
}

func TestABadNameCrashesInTheLoaderAndNotInAProbe(t *testing.T) {
	t.Parallel()
	tr := rtldtest.CheckUndisturbed(t, elftest.Build(t, "capture/bad-name"))
	crash, _ := first[*trace.Crash](t, tr, nil)
	call, _ := first[*trace.Unfinished](t, tr, nil)
	if crash.PC.Object == 0 || crash.Fault.Addr != 8 || call.Call != "dlopen" {
		t.Errorf("%+v in %+v", crash, call)
	}
}
