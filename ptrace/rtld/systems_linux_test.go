package rtld_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

// system is a way to build and run a program.
type system struct {
	name  string
	cc    string
	flags string
	needs string // a tool or a file
	// confine is how testdata/systems/confine runs it, if it does.
	confine string
	// alter changes a case once it is built.
	alter func(*testing.T, *elftest.Case)
	// demanding is set where a plain run also has time for all the demanding programs.
	demanding bool
	// steps is set where stepping through a call is not tested elsewhere.
	steps bool
	// stacks is set where code, tables or hooks differ enough to bear on stacks.
	stacks bool
}

// kernelHeaders lets a compiler for another C library find <linux/...>.
const kernelHeaders = " -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu"

// loaderFolder is set by .ci/matrix. It has a file of compiler flags for each
// loader that was fetched.
var loaderFolder = os.Getenv("LDTUI_TEST_LOADERS")

func systems(t *testing.T) []system {
	t.Helper()
	all := []system{
		{name: "native", stacks: true, demanding: runtime.GOARCH != "amd64", steps: runtime.GOARCH != "amd64"},
		{name: "by-ld.so", alter: runByLoader},
		{name: "no-section-headers", alter: dropSectionHeaders},
		{name: "seccomp", stacks: true, confine: "seccomp", demanding: true, steps: true},
		{name: "lenient-seccomp", confine: "no-shmat"},
		{name: "ipc-namespace", confine: "ipc", steps: true},
	}
	if runtime.GOARCH != "amd64" {
		return all
	}
	all = append(all, []system{
		{name: "musl", stacks: true, cc: "musl-gcc", flags: kernelHeaders, needs: "musl-gcc", demanding: true, steps: true},
		{name: "musl-by-ld.so", cc: "musl-gcc", flags: kernelHeaders, needs: "musl-gcc", alter: runByLoader},
		{name: "musl-seccomp", cc: "musl-gcc", flags: kernelHeaders, needs: "musl-gcc", confine: "seccomp"},
		{name: "i386", stacks: true, flags: elftest.M32 + " -msse2", needs: elftest.M32Runtime, demanding: true, steps: true},
		{name: "i386-no-pie", cc: "cc -fno-pie -no-pie", flags: elftest.M32 + " -msse2", needs: elftest.M32Runtime, steps: true},
		{name: "i386-seccomp", confine: "seccomp", flags: elftest.M32 + " -msse2", needs: elftest.M32Runtime, steps: true},
		{name: "gold", flags: "-fuse-ld=gold", needs: "ld.gold"},
		{name: "lld", stacks: true, flags: "-fuse-ld=lld", needs: "ld.lld"},
		{name: "mold", flags: "-fuse-ld=mold", needs: "ld.mold"},
		{name: "no-pie", cc: "cc -fno-pie -no-pie"},
		{name: "ibt", flags: "-fcf-protection=full -Wl,-z,ibtplt"},
		{name: "no-plt", flags: "-fno-plt"},
		{name: "relr", flags: "-Wl,-z,pack-relative-relocs"},
		{name: "now", flags: "-Wl,-z,now"},
		{name: "no-relro", flags: "-Wl,-z,norelro"},
		{name: "tls-descriptors", flags: "-mtls-dialect=gnu2"},
		{name: "mount-namespace", stacks: true, confine: "mount"},
		{name: "chroot", confine: "chroot"},
		{name: "pid-namespace", confine: "pid"},
	}...)
	files, _ := os.ReadDir(loaderFolder)
	for _, file := range files {
		flags, err := os.ReadFile(filepath.Join(loaderFolder, file.Name()))
		if err != nil {
			t.Fatal(err)
		}
		// RPATH, unlike RUNPATH, also leads libc to the libraries that it loads itself.
		s := system{name: file.Name(), stacks: true, cc: "cc -Wl,--disable-new-dtags"}
		s.flags = strings.TrimSpace(string(flags)) + kernelHeaders
		if strings.HasPrefix(s.name, "musl") {
			s.cc = "musl-gcc"
		}
		all = append(all, s)
	}
	return all
}

func (s system) build(t *testing.T, name string) elftest.Case {
	t.Helper()
	c := elftest.Build(t, name, elftest.CC(s.cc), elftest.Flags(s.flags))
	if s.alter != nil {
		s.alter(t, &c)
	}
	if s.confine != "" {
		confine := elftest.Build(t, "systems/confine").Path("confine")
		c.Argv = slices.Concat([]string{confine, s.confine}, c.Argv)
	}
	return c
}

func programOf(t *testing.T, c elftest.Case) *elf.File {
	t.Helper()
	file, err := elf.Open(c.Path("app"))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func runByLoader(t *testing.T, c *elftest.Case) {
	c.Argv = append([]string{programOf(t, *c).Interpreter()}, c.Argv...)
}

// dropSectionHeaders clears e_shoff, e_shnum and e_shstrndx in every 64-bit file.
func dropSectionHeaders(t *testing.T, c *elftest.Case) {
	libraries, _ := filepath.Glob(c.Path("lib/*.so"))
	others, _ := filepath.Glob(c.Path("*.so"))
	for _, path := range slices.Concat(libraries, others, []string{c.Path("app")}) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		clear(data[40:48])
		clear(data[60:64])
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// traits is what decides which of the demanding programs a system can run.
type traits struct {
	system
	musl, traps bool
}

func (s system) traits(t *testing.T, c elftest.Case) traits {
	program := programOf(t, c)
	return traits{s, strings.Contains(program.Interpreter(), "musl"), s.confine == "seccomp"}
}

// excuse says why a demanding program is not run on a system, if it is not.
func (s traits) excuse(name string) string {
	among := func(names ...string) bool { return slices.Contains(names, name) }
	switch {
	case s.traps && among("far-libc"):
		return "the instruction under a trap cannot run that far from its place"
	case os.Getenv("LDTUI_TEST_HIDES_X0") != "" && among("long-calls"): // set by .ci/arm64
		return "this kernel does not show the first argument of an interrupted call"
	case s.traps && among("flood"):
		return "it is there to fill the ring, which traps do not use"
	case s.musl && among("address-reuse", "dl-threads", "odd-constructors"):
		return "musl never unloads"
	case s.musl && among("caller-address", "cancelled", "die-in-loader", "dlmopen", "ifunc", "unwind"):
		return "it uses what only glibc has"
	case among("die-in-loader", "ifunc") && (s.name == "no-plt" || s.name == "now"):
		return "it relies on lazy binding"
	case s.confine == "pid" && among("long-calls", "many-wake-ups"):
		return "it looks for its threads in /proc, which is the outer namespace's"
	case s.confine == "chroot" && among("long-calls", "deleted-library"):
		return "it fails untraced in that bare root"
	case s.confine == "chroot" && among("spawn"):
		return "there is no shell in that root"
	case runtime.GOARCH != "amd64" && among("register-args"):
		return "it is written for x86"
	case s.name < "glibc-2.36" && strings.HasPrefix(s.name, "glibc-") && among("cancelled", "unwind"):
		return "the C++ library needs a later glibc"
	case s.name == "glibc-2.17" && among("unseen-filter"):
		return "it does not survive its own filters with this glibc"
	case s.name == "glibc-2.17" && among("spawn"):
		return "its posix_spawn does not report a failed exec"
	}
	return ""
}

func TestSystems(t *testing.T) {
	for _, s := range systems(t) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			if s.needs != "" {
				elftest.Need(t, s.needs)
			}
			c := s.build(t, "systems/story")
			traits := s.traits(t, c)
			t.Run("story", func(t *testing.T) { checkStory(t, traits, c) })
			// In a PID namespace it would be the wrapper's child.
			if s.confine != "pid" && (s.confine != "no-shmat" || mayReadFilters()) {
				t.Run("attach", func(t *testing.T) { checkAttach(t, traits, c) })
			}
			t.Run("failed-start", func(t *testing.T) { checkFailedStart(t, c) })
			if s.stacks {
				t.Run("stacks", func(t *testing.T) { checkStacks(t, traits) })
				t.Run("watchpoints", func(t *testing.T) { checkWatchpoints(t, traits) })
				t.Run("examining", func(t *testing.T) { checkExamining(t, traits) })
				t.Run("hand-over", func(t *testing.T) { checkHandOver(t, traits) })
			}
			if s.steps {
				t.Run("stepping", func(t *testing.T) { checkStepping(t, traits) })
				t.Run("no-plt", func(t *testing.T) { checkCallsWithoutPLT(t, s) })
			}
			if !s.demanding && loaderFolder == "" {
				return
			}
			for _, name := range elftest.List(t, "undisturbed") {
				t.Run(filepath.Base(name), func(t *testing.T) {
					t.Parallel()
					checkDemanding(t, traits, name)
				})
			}
		})
	}
}

func mayReadFilters() bool {
	status, _ := os.ReadFile("/proc/self/status")
	return os.Geteuid() == 0 && strings.Contains(string(status), "Seccomp:\t0")
}

func checkDemanding(t *testing.T, s traits, name string) {
	if excuse := s.excuse(filepath.Base(name)); excuse != "" {
		t.Skip(excuse)
	}
	c := s.build(t, name)
	checkNoGap(t, rtldtest.CheckUndisturbed(t, c))
	if c.Exact && s.logs() {
		rtldtest.CheckAgainstLoader(t, c)
	}
}

func checkNoGap(t *testing.T, tr *trace.Trace) {
	t.Helper()
	for _, gap := range rtldtest.All[*trace.Gap](tr) {
		t.Errorf("gap: %+v", gap)
	}
}

// checkStepping follows a first and a second call through the PLT, the first also
// through the resolver, and then steps on past system calls and hooks.
func checkStepping(t *testing.T, s traits) {
	d := debug(t, s.build(t, "capture/two-calls"))
	d.until(trace.KindMain)
	for call, into := range []bool{true, false} {
		want := []trace.StepRole{trace.StepGOTJump, trace.StepPush, trace.StepPLT0, trace.StepResolver, trace.StepTarget}
		if call > 0 || s.musl {
			want = slices.Delete(want, 1, 4)
		}
		if runtime.GOARCH == "arm64" { // its stubs load the slot, which leads straight to PLT0
			want = slices.Insert(slices.DeleteFunc(want, func(r trace.StepRole) bool { return r == trace.StepPush }), 0, trace.StepStub)
		}
		if roles, _ := d.stepThroughCall(d.slotOfGreet(), into); !slices.Equal(roles, want) {
			t.Errorf("call %d goes through %v, want %v", call, roles, want)
		}
	}
	for steps := 0; d.trace.OfKind(trace.KindFini).Len() < 2; steps++ {
		if step := d.step(true); step.Code == "" || step.At.Object == 0 || steps > 10000 {
			t.Fatalf("step %d is %+v", steps, step)
		}
	}
	if d.finish(); rtldtest.Status(d.trace) != 0 {
		t.Errorf("it exits %d", rtldtest.Status(d.trace))
	}
}

func checkCallsWithoutPLT(t *testing.T, s system) {
	d := debug(t, s.build(t, "systems/no-plt"))
	d.until(trace.KindMain)
	for call := range 2 {
		roles, _ := d.stepThroughCall(d.slotOfGreet(), false)
		if !slices.Equal(roles, []trace.StepRole{trace.StepGOTJump, trace.StepTarget}) {
			t.Errorf("call %d goes through %v", call, roles)
		}
	}
	if d.finish(); rtldtest.Status(d.trace) != 0 {
		t.Errorf("it exits %d", rtldtest.Status(d.trace))
	}
}

// logs reports whether LD_DEBUG gives a log whose paths hold outside the process.
func (s traits) logs() bool { return !s.musl && s.confine != "mount" && s.confine != "chroot" }
