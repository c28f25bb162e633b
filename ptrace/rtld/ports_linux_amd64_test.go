package rtld_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

func buildForMusl(t *testing.T, name string, flags ...string) elftest.Case {
	t.Helper()
	elftest.Need(t, "musl-gcc")
	return elftest.Build(t, name, elftest.CC("musl-gcc"), elftest.Flags(flags...))
}

func libraries(tr *trace.Trace) (names []string) {
	for _, load := range rtldtest.All[*trace.Load](tr) {
		if load.Role == trace.RoleLibrary {
			names = append(names, filepath.Base(load.Path))
		}
	}
	return names
}

func TestMuslLeavesOutWhatOtherThreadsDo(t *testing.T) {
	t.Parallel()
	for _, s := range []system{{name: "probes"}, {name: "traps", confine: "seccomp"}} {
		t.Run(s.name, func(t *testing.T) {
			elftest.Need(t, "musl-gcc")
			s.cc = "musl-gcc"
			tr := rtldtest.CheckUndisturbed(t, s.build(t, "systems/musl-threads"))
			if names := libraries(tr); len(names) != 10 || tr.OfKind(trace.KindSearch).Len() != 10 {
				t.Errorf("%d searches loaded %v", tr.OfKind(trace.KindSearch).Len(), names)
			}
			for _, e := range tr.Events() {
				if e.TID != e.PID {
					t.Errorf("another thread has %+v", e.Data)
				}
			}
		})
	}
}

func TestMuslBindsADeferredSlotInALaterDlopen(t *testing.T) {
	t.Parallel()
	tr := rtldtest.CheckUndisturbed(t, buildForMusl(t, "systems/musl-deferred"))
	if b, _ := first(t, tr, binding("late")); filepath.Base(tr.Path(b.To)) != "liblate.so" || b.Value == b.Old {
		t.Errorf("the first binding of late is %+v", b)
	}
}

func TestAnUnseenChildIsNotTakenForItsParent(t *testing.T) {
	t.Parallel()
	var calls []string
	for _, b := range rtldtest.All[*trace.Bind](rtldtest.CheckUndisturbed(t, elftest.Build(t, "capture/unseen-child"))) {
		if b.Symbol == "getuid" || b.Symbol == "getgid" {
			calls = append(calls, b.Symbol)
		}
	}
	if !slices.Equal(calls, []string{"getgid"}) {
		t.Errorf("the parent bound %v", calls)
	}
}

func TestExecBetweenWordSizes(t *testing.T) {
	t.Parallel()
	elftest.Need(t, elftest.M32Runtime)
	tr := rtldtest.CheckUndisturbed(t, elftest.Build(t, "systems/both-sizes"))
	var got []string
	for _, e := range tr.Events() {
		switch d := e.Data.(type) {
		case *trace.Exec:
			got = append(got, d.Machine)
		case *trace.Loader:
			got = append(got, d.Hooks)
		case *trace.Bind:
			if d.Symbol == "dprintf" && d.Is(trace.BindLazy) {
				got = append(got, d.Symbol)
			}
		}
	}
	if want := strings.Repeat("x86-64 probes dprintf i386 probes dprintf ", 2); strings.Join(got, " ")+" " != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestStrictSeccompIsSurvivedAndWatched(t *testing.T) {
	t.Parallel()
	tr := rtldtest.CheckUndisturbed(t, elftest.Build(t, "systems/strict-seccomp"))
	first(t, tr, binding("write"))
}

func TestTheFirstProcessOfANamespaceDiesOfItsFault(t *testing.T) {
	t.Parallel()
	tr := rtldtest.CheckUndisturbed(t, system{confine: "pid"}.build(t, "undisturbed/die-in-loader"))
	if crashes := tr.OfKind(trace.KindCrash).Len(); crashes != 1 {
		t.Errorf("%d crashes", crashes)
	}
}

func TestStaticPIEHasNoLoader(t *testing.T) {
	t.Parallel()
	tr := rtldtest.Record(t, elftest.Build(t, "systems/static-pie"))
	if loaders := rtldtest.All[*trace.Loader](tr); len(loaders) != 1 || loaders[0].Flavor != trace.Static || rtldtest.Status(tr) != 0 {
		t.Errorf("it exits %d with %+v", rtldtest.Status(tr), loaders)
	}
}

func TestTheLoadersOwnOptionsSteerTheSearch(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]elftest.Case{"glibc": elftest.Build(t, "systems/steered"), "musl": buildForMusl(t, "systems/steered")} {
		c.Env = nil
		c.Argv = []string{programOf(t, c).Interpreter(), "--library-path", "elsewhere", "--preload", "./libpreload.so", "./app"}
		if name == "musl" {
			c.Argv = slices.Replace(c.Argv, 1, 3, "--library-path=elsewhere")
		}
		tr := rtldtest.CheckUndisturbed(t, c)
		var got []string
		for _, attempt := range rtldtest.All[*trace.Search](tr) {
			if attempt.Result == trace.ResultFound && attempt.Name != "libc.so.6" {
				got = append(got, fmt.Sprint(attempt.Name, " by ", attempt.Rule))
			}
		}
		want := []string{"./app by path", "./libpreload.so by LD_PRELOAD", "libgreet.so by LD_LIBRARY_PATH"}
		if b, _ := first(t, tr, binding("greet")); !slices.Equal(got, want) || tr.Path(b.To) != c.Path("libpreload.so") {
			t.Errorf("%s found %q, and greet in %s", name, got, tr.Path(b.To))
		}
	}
}

func TestAnAuditorHasANamespaceOfItsOwn(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "systems/steered")
	c.Env = append(c.Env, "LD_AUDIT=./libaudit.so")
	rtldtest.CheckUndisturbed(t, c)
	tr := rtldtest.CheckAgainstLoader(t, c)
	var got []string
	for _, load := range rtldtest.All[*trace.Load](tr) {
		if load.Role == trace.RoleLibrary {
			got = append(got, fmt.Sprint(filepath.Base(load.Path), " in ", load.Namespace, " for ", filepath.Base(tr.Path(load.By))))
		}
	}
	want := []string{
		"libaudit.so in 1 for ld-linux-x86-64.so.2", "libc.so.6 in 1 for libaudit.so", "libgreet.so in 0 for app", "libc.so.6 in 0 for app",
	}
	if !slices.Equal(got, want) {
		t.Errorf("it loads %q, want %q", got, want)
	}
	checkNoGap(t, tr)
}

// disguise copies musl with some of its symbols misspelt.
func disguise(t *testing.T, symbols ...string) string {
	const musl = "/lib/ld-musl-x86_64.so.1"
	elftest.Need(t, musl)
	data, err := os.ReadFile(musl)
	if err != nil {
		t.Fatal(err)
	}
	for _, symbol := range symbols {
		data = bytes.ReplaceAll(data, []byte(symbol+"\x00"), []byte(strings.ToUpper(symbol)+"\x00"))
	}
	path := filepath.Join(t.TempDir(), "ld-unknown.so")
	if err := os.WriteFile(path, data, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnUnknownLoaderShowsWhatItTellsDebuggers(t *testing.T) {
	for _, loader := range []struct {
		hidden, libraries []string
		gap               string
	}{
		{[]string{"_dl_debug_addr"}, []string{"libfirst.so", "libsecond.so", "libplugin.so"}, "library searches and mappings"},
		{[]string{"_dl_debug_addr", "_dl_debug_state"}, nil, "libraries"},
	} {
		c := buildForMusl(t, "systems/story", "-Wl,--dynamic-linker="+disguise(t, loader.hidden...))
		tr := rtldtest.Record(t, c)
		if got := libraries(tr); !slices.Equal(got, loader.libraries) || rtldtest.Status(tr) != 0 {
			t.Errorf("without %v it loads %v and exits %d", loader.hidden, got, rtldtest.Status(tr))
		}
		if !slices.ContainsFunc(rtldtest.All[*trace.Gap](tr), func(g *trace.Gap) bool { return g.What == loader.gap }) {
			t.Errorf("without %v nothing says that %s are unseen", loader.hidden, loader.gap)
		}
		if loader.libraries == nil {
			continue
		}
		for _, symbol := range []string{"first", "second"} {
			if b, _ := first(t, tr, binding(symbol)); tr.Path(b.To) != c.Path("lib/lib"+symbol+".so") {
				t.Errorf("%s is bound to %q", symbol, tr.Path(b.To))
			}
		}
	}
}
