package inspect_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/elf/inspect"
)

func report(t testing.TB, path string, env []string) *inspect.Report {
	t.Helper()
	r, err := reportWith(t, inspect.Options{Environ: env, Exhaustive: true}, path)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func reportWith(t testing.TB, o inspect.Options, path string) (*inspect.Report, error) {
	in, err := inspect.New(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(in.Close)
	return in.NewReporter().Report(in.Inputs([]string{path}, func(int) {})[0])
}

// flatten lists the requests of a tree breadth first, which is the loader's order.
func flatten(queue []inspect.Dependency) []inspect.Dependency {
	queue = slices.Clone(queue)
	for i := 0; i < len(queue); i++ {
		queue = append(queue, queue[i].Needs...)
	}
	return queue
}

func realPath(path string) string {
	path, _ = filepath.Abs(path)
	path, _ = filepath.EvalSymlinks(path)
	return path
}

// compareWithLdd checks the predicted files, in order, against the loader's own list.
func compareWithLdd(t *testing.T, path string, c elftest.Case) {
	t.Helper()
	elftest.Need(t, "ldd")
	var got, want []string
	for _, d := range flatten(report(t, path, c.Env).Dependencies) {
		if d.Path == nil {
			got = append(got, d.Name)
		} else if d.Rule != inspect.RuleLoaded && !strings.Contains(*d.Path, "/ld-") {
			got = append(got, realPath(*d.Path))
		}
	}
	ldd := exec.Command("ldd", path)
	ldd.Env = append(ldd.Environ(), c.Env...)
	output, _ := ldd.Output()
	for _, m := range regexp.MustCompile(`(\S+) => not found|(\S+) \(0x`).FindAllStringSubmatch(string(output), -1) {
		if m[1] != "" {
			want = append(want, m[1])
		} else if !strings.Contains(m[2], "/ld-") && !strings.HasPrefix(m[2], "linux-") {
			want = append(want, realPath(m[2]))
		}
	}
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("predicted %q, but ldd says %q", got, want)
	}
}

func TestDependenciesMatchLdd(t *testing.T) {
	for _, name := range append(elftest.List(t, "search"), "diagnose/deliberate-preload") {
		t.Run(name, func(t *testing.T) {
			c := elftest.Build(t, name)
			t.Chdir(c.Dir)
			compareWithLdd(t, "./app", c)
		})
	}
	for _, program := range []string{"ls", "curl", "ffmpeg", "clang"} {
		t.Run(program, func(t *testing.T) {
			elftest.Need(t, program)
			path, _ := exec.LookPath(program)
			compareWithLdd(t, realPath(path), elftest.Case{})
		})
	}
}

func TestProvidersMatchLDDebug(t *testing.T) {
	for program, flag := range map[string]string{"curl": "--version", "ffmpeg": "-version"} {
		t.Run(program, func(t *testing.T) {
			elftest.Need(t, program)
			path, _ := exec.LookPath(program)
			cmd := exec.Command(path, flag)
			cmd.Env = append(cmd.Environ(), "LD_BIND_NOW=1", "LD_DEBUG=bindings")
			output, _ := cmd.CombinedOutput()
			bound := map[string]string{}
			pattern := regexp.MustCompile(`binding file ` + regexp.QuoteMeta(path) + ` \[0\] to (\S+) \[0\]: normal symbol .(\S+)'`)
			for _, m := range pattern.FindAllStringSubmatch(string(output), -1) {
				if m[1] != path {
					bound[m[2]] = m[1]
				}
			}
			for _, i := range report(t, path, nil).Imports {
				got := ""
				if i.Provider != nil {
					got = *i.Provider
				}
				if got != bound[i.Name] {
					t.Errorf("%s: predicted %q, but it was bound to %q", i.Name, got, bound[i.Name])
				}
			}
			if len(bound) == 0 {
				t.Fatal("LD_DEBUG showed no binding")
			}
		})
	}
}

func TestFilteeProvidesForItsFilter(t *testing.T) {
	c := elftest.Build(t, "elf/filter")
	if err := c.Command().Run(); err != nil {
		t.Fatalf("the loader did not choose the filtee: %v", err)
	}
	r := report(t, c.Path("app"), nil)
	needs := r.Dependencies[0].Needs
	if !slices.ContainsFunc(needs, func(d inspect.Dependency) bool { return d.Filtee && d.Name == "libreal.so" }) {
		t.Errorf("no filtee among %+v", needs)
	}
	for _, d := range flatten(r.Dependencies) {
		if d.Problem != "" {
			t.Errorf("%s: %s", d.Name, d.Problem)
		}
	}
	i := slices.IndexFunc(r.Imports, func(i inspect.Import) bool { return i.Name == "entry" })
	if got := r.Imports[i].Provider; got == nil || *got != c.Path("libreal.so") {
		t.Errorf("entry is not predicted to come from the filtee: %+v", r.Imports[i])
	}
}

func TestMuslInheritsRunPath(t *testing.T) {
	elftest.Need(t, "musl-gcc")
	c := elftest.Build(t, "search/runpath-is-not-inherited", elftest.CC("musl-gcc"))
	if err := c.Command().Run(); err != nil {
		t.Fatalf("musl did not find the libraries: %v", err)
	}
	r := report(t, c.Path("app"), nil)
	for _, d := range flatten(r.Dependencies) {
		if d.Path == nil {
			t.Errorf("%s is predicted missing", d.Name)
		}
	}
	if r.Binding != "now" || r.Dependencies[1].Rule != inspect.RuleLoader {
		t.Errorf("binding %s, libc by %s", r.Binding, r.Dependencies[1].Rule)
	}
}

func TestFaultsArePredicted(t *testing.T) {
	for name, want := range map[string]string{
		"diagnose/runpath-transitive":     "not found",
		"diagnose/older-copy-first":       "lacks version",
		"diagnose/build-host-interpreter": "interpreter is unusable",
	} {
		c := elftest.Build(t, name)
		r := report(t, c.Path("app"), c.Env)
		problems := r.Warnings
		for _, d := range flatten(r.Dependencies) {
			problems = append(problems, d.Problem)
		}
		if !strings.Contains(strings.Join(problems, "\n"), want) {
			t.Errorf("%s: problems %q lack %q", name, problems, want)
		}
	}
}

func TestBrokenLibraryEndsTheSearch(t *testing.T) {
	c := elftest.Build(t, "search/rpath-before-environment")
	if err := os.Truncate(c.Path("own/liba.so"), 5000); err != nil {
		t.Fatal(err)
	}
	if c.Command().Run() == nil {
		t.Fatal("the loader went on to the good copy")
	}
	if d := report(t, c.Path("app"), c.Env).Dependencies[0]; *d.Path != c.Path("own/liba.so") || !strings.Contains(d.Problem, "truncated") {
		t.Errorf("predicted %s, with the problem %q", *d.Path, d.Problem)
	}
}

func TestLinkOptions(t *testing.T) {
	type facts struct {
		fixed, static  bool
		binding, relro string
	}
	for flags, want := range map[string]facts{
		"-fPIE -pie -Wl,-z,lazy,-z,relro":    {false, false, "lazy", "partial"},
		"-fPIE -pie -Wl,-z,now,-z,relro":     {false, false, "now", "full"},
		"-no-pie -Wl,-z,lazy,-z,norelro":     {true, false, "lazy", "none"},
		"-fno-plt -pie -Wl,-z,lazy,-z,relro": {false, false, "now", "partial"},
		"-static -Wl,-z,relro":               {true, true, "", "partial"},
		"-static-pie -Wl,-z,relro":           {false, true, "", "partial"},
	} {
		r := report(t, elftest.Build(t, "elf/program", elftest.Flags(flags)).Path("app"), nil)
		if got := (facts{r.Fixed, r.Static, r.Binding, r.Relro}); got != want || r.Kind != inspect.KindProgram {
			t.Errorf("%s: %s %+v, want a program %+v", flags, r.Kind, got, want)
		}
	}
}

func TestArchiveMatchesNm(t *testing.T) {
	c := elftest.Build(t, "elf/sample")
	for _, mode := range []string{"rcs", "rcsT"} {
		path := c.Path(mode + ".a")
		elftest.Output(t, "ar", mode, path, c.Path("lib.o"), c.Path("lib.map"))
		members := report(t, path, nil).Members
		if len(members) != 2 || !strings.Contains(members[1].Problem, "text") {
			t.Fatalf("members = %+v", members)
		}
		for flag, names := range map[string][]string{"--defined-only": members[0].Defines, "--undefined-only": members[0].Needs} {
			want := map[string]bool{}
			for name := range strings.FieldsSeq(elftest.Output(t, "nm", "-gj", flag, c.Path("lib.o"))) {
				name, _, _ = strings.Cut(name, "@")
				want[name] = true
			}
			if got := slices.Compact(slices.Sorted(slices.Values(names))); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
				t.Errorf("%s %s: %q, want %v", mode, flag, got, want)
			}
		}
	}
}

// Unlike ldd, which hands the file to a loader.
func TestNeverRunsTheInterpreter(t *testing.T) {
	dir := t.TempDir()
	interpreter := filepath.Join(dir, "ld.so")
	if err := os.WriteFile(interpreter, []byte("#!/bin/sh\ntouch \"$0.ran\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	r := report(t, elftest.Build(t, "elf/program", elftest.Flags("-Wl,--dynamic-linker="+interpreter)).Path("app"), nil)
	if _, err := os.Stat(interpreter + ".ran"); err == nil {
		t.Error("the interpreter ran")
	}
	if len(r.Warnings) != 1 || r.Dependencies[0].Path == nil {
		t.Errorf("warnings %q, and libc %+v; want one warning, and the system's libc", r.Warnings, r.Dependencies[0])
	}
}

func FuzzFile(f *testing.F) {
	c := elftest.Build(f, "elf/sample", elftest.Flags("-Wl,-z,noseparate-code,-z,max-page-size=16,-z,common-page-size=16"))
	for _, name := range []string{"libsample.so", "lib.o"} {
		data, err := os.ReadFile(c.Path(name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(c.Path("input"), data, 0o600); err != nil {
			t.Fatal(err)
		}
		if r, err := reportWith(t, inspect.Options{Check: true}, c.Path("input")); err == nil && r.Kind == "" {
			t.Error("a report of no kind")
		}
	})
}

func TestGlibcStopsAtAnotherSystemsFile(t *testing.T) {
	for _, cc := range []string{"cc", "musl-gcc"} {
		elftest.Need(t, cc)
		c := elftest.Build(t, "search/environment-before-runpath", elftest.CC(cc))
		first := *report(t, c.Path("app"), c.Env).Dependencies[0].Path
		elftest.Output(t, "elfedit", "--output-osabi", "FreeBSD", first)
		ran := c.Command().Run() == nil
		d := report(t, c.Path("app"), c.Env).Dependencies[0]
		if ran != (cc == "musl-gcc") || *d.Path != first || ran != (d.Problem == "") {
			t.Errorf("%s: ran %t, predicted %s with the problem %q", cc, ran, *d.Path, d.Problem)
		}
	}
}
