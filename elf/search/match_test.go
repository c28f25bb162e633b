package search_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/elf/search"
)

func processOf(t testing.TB, program string, env ...string) *search.Process {
	t.Helper()
	f := elftest.Open(t, program)
	p := &search.Process{
		Loader:  search.NewLoader("", f.Interpreter(), elftest.Open(t, f.Interpreter())),
		Program: search.NewObject(0, program, f, nil),
	}
	p.Env = p.ReadEnv(env)
	return p
}

func TestLabelsMatchLDDebug(t *testing.T) {
	for _, name := range elftest.List(t, "search") {
		for machine, flags := range map[string]string{"native": "", "i386": elftest.M32} {
			t.Run(name+"/"+machine, func(t *testing.T) {
				t.Parallel()
				if flags != "" {
					elftest.Need(t, elftest.M32Runtime)
				}
				checkLabels(t, elftest.Build(t, name, elftest.Flags(flags)))
			})
		}
	}
}

var (
	debugRequest = regexp.MustCompile(`file=(\S+) \[0\];  needed by (\S+)`)
	debugRule    = regexp.MustCompile(`search (cache)=|\((system) search path\)|\((\w+)(?: from file (\S+))?\)`)
	debugAttempt = regexp.MustCompile(`trying file=(\S+)`)
)

// checkLabels feeds the matcher the paths from LD_DEBUG, and compares each label
// with the heading that the loader printed above the path.
func checkLabels(t *testing.T, c elftest.Case) {
	cmd := c.Command()
	cmd.Env = append(cmd.Env, "LD_DEBUG=libs,files")
	output, _ := cmd.CombinedOutput()
	if status := cmd.ProcessState.ExitCode(); status != c.Exit {
		t.Fatalf("exit status %d, want %d:\n%s", status, c.Exit, output)
	}

	p := processOf(t, c.Path("app"), c.Env...)
	objects := map[string]*search.Object{"./app": p.Program}
	var request search.Request
	var matcher *search.Matcher
	var rule search.Rule
	var owner *search.Object
	var tried string
	attempts := 0
	for line := range strings.Lines(string(output)) {
		if m := debugRequest.FindStringSubmatch(line); m != nil {
			request = search.Request{Name: m[1], By: objects[m[2]]}
			matcher, tried = p.Match(request), m[1]
			if strings.Contains(tried, "/") && p.Match(request).Label(tried).Rule != search.RulePath {
				t.Errorf("%s is not labelled as a path", tried)
			}
		} else if m := debugRule.FindStringSubmatch(line); m != nil {
			rule, owner = search.Rule(strings.Replace(m[1]+m[2]+m[3], "system", "default", 1)), objects[m[4]]
		} else if m := debugAttempt.FindStringSubmatch(line); m != nil {
			tried = m[1]
			attempts++
			if rule == search.RuleCache && request.By.NoDefaults {
				// LD_DEBUG prints the cache's answer before the loader discards it.
				rule = search.RuleUnknown
			}
			if step := matcher.Label(tried); step.Rule != rule || step.Owner != owner {
				t.Errorf("%s: labelled %s of %v, want %s of %v", tried, step.Rule, step.Owner, rule, owner)
			}
		} else if strings.Contains(line, "generating link map") {
			path := tried
			if !filepath.IsAbs(path) {
				path = c.Path(path)
			}
			objects[tried] = search.NewObject(len(objects), path, elftest.Open(t, path), request.By)
		}
	}
	if attempts == 0 {
		t.Fatalf("no attempt in:\n%s", output)
	}
}

// LD_DEBUG is no reference here: it names the first list that held a folder.
func TestFolderOnSeveralLists(t *testing.T) {
	p := processOf(t, elftest.Build(t, "elf/program").Path("app"), "LD_LIBRARY_PATH=/gone:/both")
	p.Program.RPath = "/both:/both/"
	last := p.Defaults()[len(p.Defaults())-1]
	m := p.Match(search.Request{Name: "libx.so"})
	var got []search.Rule
	for _, dir := range []string{"/both/glibc-hwcaps/v2", "/both/tls", "/both", "/elsewhere", "/both", last, "/both"} {
		got = append(got, m.Label(dir+"/libx.so").Rule)
	}
	want := []search.Rule{"RPATH", "RPATH", "RPATH", "unknown", "LD_LIBRARY_PATH", "default", "unknown"}
	if !slices.Equal(got, want) {
		t.Errorf("rules = %v, want %v", got, want)
	}
}

func TestSecureModeSkipsWhatTheUserControls(t *testing.T) {
	p := processOf(t, elftest.Build(t, "search/environment-before-runpath").Path("app"), "LD_LIBRARY_PATH=/mine")
	p.Secure = true
	library := &search.Object{Path: "/opt/liba.so", NeededBy: p.Program, RPath: "$ORIGIN/sub:/x/$ORIGIN:/fixed"}
	skipped := map[string]string{}
	for _, by := range []*search.Object{library, p.Program} {
		for _, step := range p.Steps(search.Request{Name: "libx.so", By: by}) {
			skipped[step.Entry] = step.Skipped
		}
	}
	for entry, want := range map[string]string{
		"/mine": search.SkipSecure, "$ORIGIN/own": search.SkipSecure, "/x/$ORIGIN": search.SkipSecure, "$ORIGIN/sub": "", "/fixed": "",
	} {
		if got, ok := skipped[entry]; !ok || got != want {
			t.Errorf("%s: skipped for %q, want %q", entry, got, want)
		}
	}
}

func TestMuslStepsMatchStrace(t *testing.T) {
	elftest.Need(t, "musl-gcc", "strace")
	c := elftest.Build(t, "search/rpath-before-environment", elftest.CC("musl-gcc"))
	p := processOf(t, c.Path("app"), "LD_LIBRARY_PATH=/one::/two/")
	// With both copies gone, musl goes through every step.
	elftest.Output(t, "rm", c.Path("own/liba.so"))
	log := elftest.Output(t, "sh", "-c", `strace -E LD_LIBRARY_PATH="$1" -e trace=open,openat "$0" 2>&1 || true`,
		c.Path("app"), p.LibraryPath)

	var got, want []string
	for _, m := range regexp.MustCompile(`"(.*)/liba.so"`).FindAllStringSubmatch(log, -1) {
		want = append(want, m[1])
	}
	for _, step := range p.Steps(search.Request{Name: "liba.so"}) {
		got = append(got, step.Dir)
	}
	if !slices.Equal(got, want) {
		t.Errorf("folders = %q, want %q", got, want)
	}
	if !p.Provides("libpthread.so.0") || p.Provides("libcurl.so") {
		t.Error("musl is libpthread, and is not libcurl")
	}
}

func BenchmarkMatch(b *testing.B) {
	elftest.Need(b, "/bin/ls")
	p := processOf(b, "/bin/ls")
	for b.Loop() {
		p.Match(search.Request{Name: "libc.so.6"}).Label("/lib/x86_64-linux-gnu/libc.so.6")
	}
}
