package scope_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/inspect"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

var graphs = flag.Uint64("graphs", 12, "how many random programs to try on each loader")

// use is one object's use of a name: "bind", or the handle that it gives to dlsym.
type use struct{ by, how, name string }

func TestPredictionTraceAndLoaderAgree(t *testing.T) {
	for _, cc := range []string{"cc", "musl-gcc"} {
		for seed := range *graphs {
			t.Run(fmt.Sprint(cc, "/", seed), func(t *testing.T) {
				t.Parallel()
				compare(t, newGraph(t, cc, seed))
			})
		}
	}
}

func compare(t *testing.T, g *graph) {
	tr, output := rtldtest.RecordOutput(t, g.Case)
	inspector, _ := inspect.New(inspect.Options{Environ: g.Env, Check: true})
	defer inspector.Close()
	report, err := inspector.NewReporter().Report(inspector.Inputs([]string{g.Path("app")}, func(int) {})[0])
	if err != nil {
		t.Fatal(err)
	}
	predicted := map[string]bool{"app": true}
	collect(g, report.Dependencies, predicted)
	if status := rtldtest.Status(tr); (len(report.Problems) == 0) != (status == 0) {
		t.Fatalf("the program exits %d, and the predicted problems are %+v", status, report.Problems)
	} else if status != 0 {
		return
	}

	providers, loaded := map[use]string{}, map[string]bool{}
	var atStart map[string]bool
	for line := range strings.Lines(output) {
		f := strings.Fields(line)
		if f[0] == "main" {
			atStart = maps.Clone(loaded)
			continue
		}
		providers[use{g.name(f[0]), f[1], f[2]}], loaded[g.name(f[0])] = g.name(f[3]), true
	}
	traced := map[string]bool{}
	for _, load := range rtldtest.All[*trace.Load](tr) {
		traced[g.name(load.Path)] = true
	}
	for _, unload := range rtldtest.All[*trace.Unload](tr) { // by a dlopen that failed
		if name := g.name(tr.Path(unload.Object)); !loaded[name] {
			delete(traced, name)
		}
	}
	delete(traced, "-")
	delete(predicted, "-")
	if !maps.Equal(predicted, atStart) || !maps.Equal(traced, loaded) {
		t.Errorf("at the start %v\npredicted %v\nat the end %v\ntraced %v", atStart, predicted, loaded, traced)
	}

	for _, i := range report.Imports {
		got := "-"
		if i.Provider != nil {
			got = g.name(*i.Provider)
		}
		if want, used := providers[use{"app", "bind", i.Name}]; used && got != want {
			t.Errorf("%s comes from %s, not from %s as predicted", i.Name, want, got)
		}
	}
	compareTrace(t, g, tr, providers)
}

func compareTrace(t *testing.T, g *graph, tr *trace.Trace, providers map[use]string) {
	name := func(id trace.ObjectID) string { return g.name(tr.Path(id)) }
	traced := map[use]string{}
	for _, b := range rtldtest.All[*trace.Bind](tr) {
		traced[use{name(b.From), "bind", b.Symbol}] = name(b.To)
	}
	for _, call := range rtldtest.All[*trace.Dlsym](tr) {
		traced[use{name(call.Caller.Object), call.Pseudo, call.Symbol}] = name(call.Provider)
	}
	for u, want := range providers {
		// The link editor settles some references itself.
		if got, ok := traced[u]; got != want && (ok || want != u.by && want != "-") {
			t.Errorf("%v leads to %s, not to %q as traced", u, want, got)
		}
	}
	// Whoever asks for a library decides where it is found.
	for _, load := range rtldtest.All[*trace.Load](tr) {
		by := tr.LoadOf(load.By)
		if load.Reason == trace.ReasonNeeded && !slices.Contains(slices.Concat(by.Needed, by.Filtees), load.Name) {
			t.Errorf("%s did not ask for %s", by.Path, load.Name)
		}
	}
	for _, try := range rtldtest.All[*trace.Search](tr) {
		if try.Rule == trace.RuleUnknown {
			t.Errorf("no rule explains the attempt at %s for %s", try.Path, tr.Path(try.By))
		}
	}
}

// collect adds the files of a tree to a set.
func collect(g *graph, needs []inspect.Dependency, files map[string]bool) {
	for _, d := range needs {
		if d.Path != nil {
			files[g.name(*d.Path)] = true
		}
		collect(g, d.Needs, files)
	}
}
