package inspect_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/elf/inspect"
)

func check(t *testing.T, o inspect.Options, path string) (r *inspect.Report, problems string) {
	t.Helper()
	o.Brief, o.Check, o.Exhaustive = true, true, true
	r, err := reportWith(t, o, path)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range r.Problems {
		problems += fmt.Sprintf("%s %s for %s;", p.Kind, p.Name, filepath.Base(p.NeededBy))
	}
	return r, problems
}

func TestCheckFailsWhereTheLoaderDoes(t *testing.T) {
	for name, want := range map[string]string{
		"diagnose/runpath-transitive":      "library libback.so.1 for libfront.so.1;",
		"diagnose/older-copy-first":        "version ",
		"diagnose/build-host-interpreter":  "interpreter ",
		"diagnose/stale-copy-lacks-symbol": "symbol ",
		"diagnose/truncated-dependency":    "library ",
		"diagnose/weak-reference":          "",
		"diagnose/musl-preload-missing":    "",
		"diagnose/filter-library":          "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(name, "musl") {
				elftest.Need(t, "musl-gcc")
			}
			c := elftest.Build(t, name)
			_, got := check(t, inspect.Options{Environ: c.Env}, c.Path("app"))
			toldTwice := strings.Contains(got, "version") && strings.Contains(got, "symbol")
			if !strings.HasPrefix(got, want) || want == "" && got != "" || toldTwice {
				t.Errorf("problems %q, want %q", got, want)
			}
		})
	}
}

func TestCheckFindsWhatALibraryOfAProgramLacks(t *testing.T) {
	for _, cc := range []string{"cc", "musl-gcc"} {
		elftest.Need(t, cc)
		c := elftest.Build(t, "elf/filter", elftest.CC(cc))
		const source = "int gone(void); int entry(void) { return gone(); }"
		elftest.Output(t, "sh", "-c", `echo "$0" | $1 -shared -fPIC -xc -o "$2" -`, source, cc, c.Path("libfilter.so"))
		_, problems := check(t, inspect.Options{}, c.Path("app"))
		if c.Command().Run() == nil || problems != "symbol gone for libfilter.so;" {
			t.Errorf("%s: %q", cc, problems)
		}
	}
}

func TestALibraryMayLeaveSymbolsToItsHost(t *testing.T) {
	if _, problems := check(t, inspect.Options{}, elftest.Build(t, "elf/sample").Path("libsample.so")); problems != "" {
		t.Error(problems)
	}
}

func TestOldestGlibcMatchesReadelf(t *testing.T) {
	const program = "/bin/ls"
	elftest.Need(t, program)
	want := elftest.Output(t, "sh", "-c", `readelf -V "$0" | grep -o 'GLIBC_2[0-9.]*' | sort -V | tail -n 1`, program)
	r, _ := check(t, inspect.Options{}, program)
	need, symbols := r.Oldest[0], elftest.Output(t, "readelf", "-W", "--dyn-syms", program)
	if need.Version+"\n" != want || !strings.Contains(symbols, " "+need.Symbol+"@"+need.Version) {
		t.Errorf("got %+v, want %s", need, want)
	}
}

func TestTheSymbolThatForcesAVersionIsOfThatLibrary(t *testing.T) {
	elftest.Need(t, "cc")
	t.Chdir(t.TempDir())
	elftest.Output(t, "sh", "-ec", `echo 'V1 { global: *; };' >versions
		for name in a b; do
			echo "void from_$name(void) {}" | cc -shared -fPIC -xc -Wl,--version-script=versions -o lib$name.so -
		done
		echo 'void from_a(void), from_b(void); void own(void) { from_a(); from_b(); }' |
			cc -shared -fPIC -xc - -Wl,--version-script=versions -o user.so -L. -la -lb`)
	brief, _ := check(t, inspect.Options{}, "user.so")
	for _, r := range []*inspect.Report{brief, report(t, "user.so", nil)} {
		got := map[string]string{}
		for _, need := range r.Oldest {
			got[need.Library] = need.Symbol
		}
		if got["liba.so"] != "from_a" || got["libb.so"] != "from_b" {
			t.Errorf("got %+v", r.Oldest)
		}
	}
}

func TestWhatOneFileFindsDoesNotSteerTheNext(t *testing.T) {
	for _, cc := range []string{"cc", "musl-gcc"} {
		elftest.Need(t, cc)
		t.Chdir(t.TempDir())
		elftest.Output(t, "sh", "-ec", `mkdir one two own
			link="$0 -xc /dev/null -xnone -Wl,--no-as-needed,--disable-new-dtags -L. -Lone -Lown"
			$link -shared -o one/libleaf.so; cp one/libleaf.so two; $link -shared -o own/libown.so; cp own/libown.so two
			$link -shared -o libplain.so -lleaf
			$link -shared -o libsteered.so -lleaf -lown -Wl,-rpath,$PWD/own
			for dir in one two none; do $link -shared -o $dir.so ./libplain.so ./libsteered.so -Wl,-rpath,$PWD/$dir; done`, cc)
		paths := []string{"one.so", "two.so", "none.so", "libplain.so", "libsteered.so", "one.so", "none.so", "two.so"}
		options := inspect.Options{Brief: true, Check: true, Exhaustive: true}
		shared, _ := inspect.New(options)
		t.Cleanup(shared.Close)
		reporter := shared.NewReporter()
		for _, input := range shared.Inputs(paths, func(int) {}) {
			r, _ := reporter.Report(input)
			alone, _ := reportWith(t, options, input.Path)
			got, _ := json.Marshal(r)
			if want, _ := json.Marshal(alone); r == nil || string(got) != string(want) {
				t.Errorf("%s: after other files\n%s\nand alone\n%s", cc, got, want)
			}
		}
	}
}

// newRoot makes a root file system with this machine's loader and C library, behind absolute links.
func newRoot(t *testing.T, program string) string {
	root := t.TempDir()
	for _, d := range flatten(report(t, program, nil).Dependencies) {
		if strings.HasPrefix(d.Name, "libc.so") || strings.HasPrefix(d.Name, "ld-") {
			elftest.Output(t, "install", "-D", *d.Path, root+"/store/"+d.Name)
			elftest.Output(t, "mkdir", "-p", root+filepath.Dir(*d.Path))
			elftest.Output(t, "ln", "-sf", "/store/"+d.Name, root+*d.Path)
		}
	}
	return root
}

func TestAnotherRoot(t *testing.T) {
	c := elftest.Build(t, "elf/filter")
	root := newRoot(t, c.Path("app"))
	elftest.Output(t, "cp", "-r", c.Dir, root+"/opt")
	elftest.Output(t, "ln", "-s", "/opt/app", root+"/app")
	t.Chdir(root)
	for _, path := range []string{"/app", "app", "./app", root + "/app", "/../../app"} {
		r, problems := check(t, inspect.Options{Root: root}, path)
		if r.Path != "/app" || problems != "" || *r.Dependencies[0].Path != "/opt/libfilter.so" {
			t.Errorf("%s is %s, with the problems %q and %+v", path, r.Path, problems, r.Dependencies)
		}
	}

	t.Chdir(c.Dir)
	if r, problems := check(t, inspect.Options{Root: root}, "./app"); problems != "" || *r.Dependencies[0].Path != c.Path("libfilter.so") {
		t.Errorf("carried over, it has the problems %q and %+v", problems, r.Dependencies)
	}
	if r, _ := check(t, inspect.Options{Root: root}, "./app"); r.Oldest[0].Symbol == "" {
		t.Errorf("no symbol forces %+v", r.Oldest[0])
	}
	elftest.Output(t, "rm", root+"/store/libc.so.6")
	if _, problems := check(t, inspect.Options{Root: root}, "./app"); !strings.HasPrefix(problems, "library libc.so.6 for app;") {
		t.Errorf("without the root's C library: %q", problems)
	}
}

func TestNothingLeadsOutOfTheRoot(t *testing.T) {
	c := elftest.Build(t, "elf/filter")
	root := newRoot(t, c.Path("app"))
	elftest.Output(t, "cp", c.Path("app"), root)
	if _, err := reportWith(t, inspect.Options{Root: root}, c.Path("app")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file of this machine: %v", err)
	}
	for _, target := range []string{c.Path("libfilter.so"), strings.Repeat("../", 12) + c.Path("libfilter.so"), "libfilter.so"} {
		elftest.Output(t, "ln", "-sf", target, root+"/libfilter.so")
		environ := []string{"LD_LIBRARY_PATH=" + c.Dir + ":/../../../../.." + c.Dir}
		if _, problems := check(t, inspect.Options{Root: root, Environ: environ}, "/app"); problems != "library libfilter.so for app;" {
			t.Errorf("with a link to %s: %q", target, problems)
		}
	}
}
