package scope_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
)

// graph builds a random program with its libraries and plugins. When it runs, each object prints
// which object every name led it to, so the loader's own answers need no log.
type graph struct {
	*rand.Rand
	elftest.Case
	t       *testing.T
	cc      string
	built   []string // the libraries
	history strings.Builder
}

var folders = []string{"a", "b", "c"}

const prelude = `#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#ifdef __GLIBC__
#define DEEPBIND RTLD_DEEPBIND
#else
#define DEEPBIND 0
#endif
static char here;
static const char *owner(void *p) { Dl_info info; return p && dladdr(p, &info) ? info.dli_fname : "-"; }
static void say(const char *how, const char *name, void *p) { printf("%s %s %s %s\n", owner(&here), how, name, owner(p)); }
static void *at(void **p) { return p ? *p : 0; }
static void *call(void *(*f)(void)) { return f ? f() : 0; }
`

func newGraph(t *testing.T, cc string, seed uint64) *graph {
	elftest.Need(t, cc)
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	g := &graph{Rand: rand.New(rand.NewPCG(seed, 0)), Case: elftest.Case{Dir: dir, Argv: []string{"./app"}}, t: t, cc: cc}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s%q", &g.history, g.Env)
		}
	})
	for _, folder := range folders {
		g.run("mkdir", folder)
	}
	for i := range 3 + g.IntN(3) {
		g.library(fmt.Sprintf("lib%d.so", i))
	}
	var opens strings.Builder
	for _, plugin := range []string{"a/plugin0.so", "b/plugin1.so"} {
		g.link(plugin, "", "-shared")
		fmt.Fprintf(&opens, "dlopen(%q, %s | %s);", g.Path(plugin),
			g.pick("RTLD_NOW", "RTLD_LAZY"), g.pick("0", "RTLD_GLOBAL", "DEEPBIND"))
	}
	g.link("app", `int main(void) { puts("main"); `+opens.String()+" return 0; }\n", "-pie", "-rdynamic", g.built[len(g.built)-1])
	if g.chance(0.8) {
		g.Env = append(g.Env, "LD_LIBRARY_PATH="+g.folderList(g.Dir, len(folders)))
	}
	if g.chance(0.4) {
		g.Env = append(g.Env, "LD_PRELOAD="+g.pick(g.Path(g.pick(g.built...)), filepath.Base(g.pick(g.built...))))
	}
	if g.chance(0.4) {
		g.Env = append(g.Env, "LD_DYNAMIC_WEAK=1")
	}
	return g
}

func (g *graph) chance(p float64) bool         { return g.Float64() < p }
func (g *graph) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *graph) folderList(parent string, n int) string {
	var list []string
	for _, i := range g.Perm(len(folders))[:n] {
		list = append(list, parent+"/"+folders[i])
	}
	return strings.Join(list, ":")
}

func (g *graph) library(name string) {
	path := g.pick(folders...) + "/" + name
	flags := []string{"-shared", "-Wl,-soname," + name}
	if len(g.built) > 0 && g.chance(0.3) {
		flags = append(flags, g.pick("-Wl,--filter=", "-Wl,--auxiliary=")+filepath.Base(g.pick(g.built...)))
	}
	g.link(path, "", flags...)
	g.built = append(g.built, path)
	if other := g.pick(folders...) + "/" + name; other != path && g.chance(0.6) {
		g.run("cp", path, other)
	}
}

// link builds an object with random definitions, dependencies and search paths.
func (g *graph) link(path, source string, flags ...string) {
	source += g.symbols(path != "app" && g.chance(0.6))
	if strings.Contains(source, ".symver") {
		g.write("versions.map", "V1 {}; V2 {} V1;")
		flags = append(flags, "-Wl,--version-script=versions.map")
	}
	for _, i := range g.Perm(len(g.built)) {
		if g.chance(0.45) {
			flags = append(flags, g.built[i])
		}
	}
	if origin := "$ORIGIN" + strings.Repeat("/..", strings.Count(path, "/")); g.chance(0.6) {
		flags = append(flags, g.pick("-Wl,--disable-new-dtags", "-Wl,--enable-new-dtags")+",-rpath,"+g.folderList(origin, 1+g.IntN(3)))
	}
	g.write("source.c", prelude+source)
	g.history.WriteString(source)
	g.run(slices.Concat([]string{
		g.cc, "-w", "-fPIC", "-o", path, "source.c", "-Wl,--no-as-needed,--allow-shlib-undefined,-rpath-link=a:b:c",
		"-Wl,--hash-style=" + g.pick("gnu", "sysv", "both") + ",-z," + g.pick("now", "lazy"),
	}, flags, []string{"-ldl"})...)
}

// symbols defines some names, and reports on all. Where a thread-local variable
// comes from does not show in its slot, so a tracer has to work that out.
func (g *graph) symbols(versioned bool) string {
	var definitions, report strings.Builder
	for _, name := range []string{"f0", "f1", "f2", "f3"} {
		forms := []string{"", "", "", "strong", "weak"}
		if versioned {
			forms = append(forms, "@@V1", "@@V2", "@V1", "@V2", "@V1 @@V2")
		}
		use := "call(" + name + ")"
		switch form := g.pick(forms...); form {
		case "strong", "weak":
			fmt.Fprintf(&definitions, "__attribute__((%s)) void *%s(void) { return &here; }\n",
				strings.Replace(form, "strong", "used", 1), name)
			use = name + "()"
		default:
			fmt.Fprintf(&definitions, "__attribute__((weak)) void *%s(void);\n", name)
			for i, version := range strings.Fields(form) {
				fmt.Fprintf(&definitions, "void *%s_%d(void) { return &here; } __asm__(\".symver %[1]s_%[2]d, %[1]s%[3]s\");\n",
					name, i, version)
			}
			if strings.Contains(form, "@@") {
				use = ""
			}
		}
		if use != "" {
			fmt.Fprintf(&report, "say(\"bind\", %q, %s);\n", name, use)
		}
	}
	if g.chance(0.7) {
		attribute := g.pick("used", "used", "weak", "weak", `visibility("protected")`)
		fmt.Fprintf(&definitions, "__attribute__((%s)) __thread void *local = &here;\n", attribute)
		report.WriteString(`say("bind", "local", local);`)
	}
	for _, handle := range []string{"RTLD_DEFAULT", "RTLD_NEXT"} {
		fmt.Fprintf(&report, "say(%q, \"local\", at(dlsym(%[1]s, \"local\")));\n", handle)
	}
	return fmt.Sprintf("%s__attribute__((constructor)) static void report(void) {\n%s}\n", &definitions, &report)
}

func (g *graph) write(name, text string) {
	if err := os.WriteFile(g.Path(name), []byte(text), 0o600); err != nil {
		g.t.Fatal(err)
	}
}

func (g *graph) run(argv ...string) {
	fmt.Fprintln(&g.history, "$", strings.Join(argv, " "))
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = g.Dir
	output, err := cmd.CombinedOutput()
	if strings.Contains(string(output), "invalid version") {
		g.t.Skipf("the link editor cannot read its own output: %s", output)
	} else if err != nil {
		g.t.Fatalf("%v\n%s", err, output)
	}
}

// name spells a path of one of the graph's objects as "a/lib0.so", and any other as "-".
func (g *graph) name(path string) string {
	if name := strings.TrimPrefix(filepath.Clean(path), g.Dir+"/"); !filepath.IsAbs(name) && strings.Trim(name, ".[") == name {
		return name
	}
	return "-"
}
