package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace/explain"
	"ldtui/trace/libs"
	"ldtui/trace/profile"
)

// loaderLog runs a case untraced under LD_DEBUG, and gives what all its processes logged.
func loaderLog(t testing.TB, c elftest.Case, topics string) string {
	t.Helper()
	dir, cmd := t.TempDir(), c.Command()
	cmd.Env = slices.Concat(rtldtest.BaseEnv, c.Env, []string{"LD_DEBUG=" + topics, "LD_DEBUG_OUTPUT=" + dir + "/log"})
	must(t, cmd.Run())
	files, err := filepath.Glob(dir + "/log.*")
	must(t, err)
	return elftest.Output(t, "cat", files...)
}

// statistic reads the first figure of a name from the log of LD_DEBUG=statistics.
func statistic(t testing.TB, log, name string) int {
	t.Helper()
	_, rest, _ := strings.Cut(log, name+": ")
	var figure int
	_, err := fmt.Sscan(rest, &figure)
	must(t, err)
	return figure
}

func profileOf(t testing.TB, path string) []profile.Section {
	t.Helper()
	output, err := command(t, "", "ldtui", "profile", "--json", path).Output()
	must(t, err)
	var got struct{ Sections []profile.Section }
	must(t, json.Unmarshal(output, &got))
	return got.Sections
}

func TestLibs(t *testing.T) {
	c := elftest.Build(t, "everyday")
	path := recordTo(t, c)
	t.Chdir(c.Dir)

	t.Run("paths are those that the loader initialized", func(t *testing.T) {
		var want []string
		for _, m := range regexp.MustCompile(`calling init: (.+)`).FindAllStringSubmatch(loaderLog(t, c, "libs"), -1) {
			want = append(want, strings.TrimSpace(elftest.Output(t, "realpath", m[1])))
		}
		got := strings.Fields(answer(t, 0, "libs", "--paths", path))
		if want = slices.Compact(slices.Sorted(slices.Values(want))); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	t.Run("who asked", func(t *testing.T) {
		mentions(t, answer(t, 0, "libs", path),
			"libreal.so.1.0\n    needed by app as libused.so and libalias.so, found by RUNPATH of app",
			"outside/plugin.so\n    dlopen by libhost.so", "the loader of app")
	})
	t.Run("the oldest glibc is the newest that readelf lists", func(t *testing.T) {
		var got libs.Answer
		must(t, json.Unmarshal([]byte(answer(t, 0, "libs", "--json", path)), &got))
		newest := elftest.Output(t, "sh", "-c",
			`readelf -V app/bin/app app/lib/* outside/* | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1`)
		need := got.Oldest[0]
		if need.Version != strings.TrimSpace(newest) {
			t.Errorf("got %+v, want %s", got.Oldest, newest)
		}
		mentions(t, elftest.Output(t, "readelf", "-W", "--dyn-syms", need.File), " "+need.Symbol+"@"+need.Version)
	})
	t.Run("only under", func(t *testing.T) {
		must(t, os.Symlink("app", "link"))
		system := []string{"libs", path, "--paths", "--only-under", "/lib", "--only-under", "/usr/lib/", "--only-under", "link"}
		if got := answer(t, 1, append(system, "--only-under", "out")...); got != c.Path("outside/plugin.so")+"\n" {
			t.Errorf("outside are %q", got)
		}
		answer(t, 0, append(system, "--only-under", "./outside")...)
		answer(t, statusTrouble, append(system, "--only-under", "")...)
	})
	t.Run("the error says how to allow the system's", func(t *testing.T) {
		args := []string{"libs", path, "--only-under", c.Dir}
		output, _ := command(t, c.Dir, append([]string{"ldtui"}, args...)...).CombinedOutput()
		_, flags, _ := strings.Cut(string(output), "to allow the system's, add ")
		answer(t, 1, args...)
		answer(t, 0, append(args, strings.Fields(flags)...)...)
	})
}

func TestProfile(t *testing.T) {
	c := elftest.Build(t, "everyday")
	path := recordTo(t, c)
	costs := map[string]profile.Cost{}
	failedOpens := 0
	for _, s := range profileOf(t, path) {
		for _, cost := range s.Costs {
			costs[string(s.Kind)+" "+filepath.Base(cost.Name)] = cost
		}
		if s.Kind == profile.Search {
			failedOpens = s.Count
		}
	}

	// The plugin sleeps inside its host's initializer, and that must count once.
	if slow, host := costs["init slow_plugin"], costs["init open_plugin"]; slow.Time < 500*time.Millisecond || host.Count != 1 {
		t.Errorf("the initializers cost %+v and %+v", slow, host)
	}
	tr := rtldtest.Record(t, c)
	var p profile.Profile
	for _, s := range tr.Programs() {
		p.Add(s)
	}
	if whole := tr.Events()[tr.Len()-1].Time; p.Times.Total() > whole {
		t.Errorf("loading took %v of a run of %v", p.Times.Total(), whole)
	}

	log := loaderLog(t, c, "libs")
	if want := strings.Count(log, "trying file="+c.Path("empty1/")); costs["search empty1"].Count != want || failedOpens < 2*want {
		t.Errorf("the loader tried empty1 %d times; got %+v, of %d", want, costs["search empty1"], failedOpens)
	}
	mentions(t, costs["search empty1"].Advice, "2 folders", "LD_LIBRARY_PATH")
	if _, used := costs["unused libreal.so.1.0"]; used || costs["unused libidle.so"].Detail != "needed by app" {
		t.Errorf("only libidle.so is unused: %+v", costs)
	}

	screen := answer(t, 0, "profile", path)
	mentions(t, screen, "slow_plugin  in plugin.so", "█", "Searching", "Relocation", "Never used")
	lines := strings.Split(screen, "\n")
	if len(lines) > 24 || slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > 80 }) {
		t.Errorf("it does not fit 80×24:\n%s", screen)
	}
}

// The loader gives only totals, which leave out some kinds that libc has. So this compares what a library adds.
func TestProfileCountsRelocationsAsTheLoaderDoes(t *testing.T) {
	library := filepath.Join(t.TempDir(), "libtables.so")
	elftest.Need(t, "cc")
	elftest.Output(t, "sh", "-c", `echo "$1" | cc -xc -shared -fPIC -o "$0" -`, library,
		"static int own; int shared, *relative[] = {[0 ... 999] = &own}, *named[] = {[0 ... 499] = &shared};")
	counts := func(env ...string) (ours, loaders int) {
		c := elftest.Case{Dir: t.TempDir(), Argv: []string{"/bin/true"}, Env: env}
		for _, s := range profileOf(t, recordTo(t, c)) {
			if s.Kind == profile.Relocate {
				ours = s.Count
			}
		}
		log := loaderLog(t, c, "statistics")
		for _, name := range []string{"number of relocations", "number of relocations from cache", "number of relative relocations"} {
			loaders += statistic(t, log, name)
		}
		return ours, loaders
	}
	ours, loaders := counts()
	moreOfOurs, moreOfLoaders := counts("LD_PRELOAD=" + library)
	if added := moreOfLoaders - loaders; added < 1500 || moreOfOurs-ours != added {
		t.Errorf("the library adds %d relocations, and the loader counts %d", moreOfOurs-ours, added)
	}
}

func TestTheAttachmentHidesHomeFoldersAndLosesNothing(t *testing.T) {
	c := elftest.Build(t, "everyday")
	path, attachment := recordTo(t, c), filepath.Join(t.TempDir(), "bug.ldtrace.gz")
	for range 2 {
		answer(t, 0, "report", "--attach", attachment, path)
	}
	unpacked := filepath.Join(t.TempDir(), "unpacked")
	must(t, os.WriteFile(unpacked, []byte(elftest.Output(t, "gzip", "-dc", attachment)), 0o600))
	// The first line has the header too.
	_, want, _ := strings.Cut(strings.ReplaceAll(answer(t, 0, "dump", "--json", path), c.Dir, "~"), "\n")
	if got := answer(t, 0, "dump", "--json", unpacked); !strings.HasSuffix(got, "}\n"+want) || strings.Contains(got, c.Dir) {
		t.Errorf("the copy differs in more than its home folder:\n%s", got)
	}

	other := filepath.Join(t.TempDir(), "notes.gz")
	must(t, os.WriteFile(other, []byte("mine"), 0o600))
	answer(t, statusTrouble, "report", "--attach", other, path)
	answer(t, statusTrouble, "report", "--attach", attachment, attachment)
	answer(t, statusTrouble, "report", "--attach", path, path)
	if kept, _ := os.ReadFile(other); string(kept) != "mine" {
		t.Errorf("another file now holds %q", kept)
	}
}

func TestDoctorOnARunningProcess(t *testing.T) {
	c := elftest.Build(t, "service")
	start := func(args ...string) (*process, string) {
		p := command(t, c.Dir, append([]string{"./app"}, args...)...).start()
		p.awaitLine()
		return p, strconv.Itoa(p.Process.Pid)
	}
	ldtui := func(status int, args ...string) string {
		got, out := command(t, c.Dir, append([]string{"ldtui"}, args...)...).start().finish()
		if got != status {
			t.Errorf("%v exited %d, want %d:\n%s", args, got, status, out)
		}
		return out
	}
	service, pid := start()
	before := elftest.Output(t, "cat", "/proc/"+pid+"/maps")
	ldtui(0, "doctor", "-p", pid)
	if after := elftest.Output(t, "cat", "/proc/"+pid+"/maps"); after != before {
		t.Errorf("the snapshot changed the maps:\n%s", after)
	}

	_, hooked := start("hook")
	mentions(t, ldtui(1, "doctor", "--json", "-p", hooked), `"foreign-slot"`, "slot for gone in app")

	elftest.Output(t, "sh", "-c", `cd "$0" && mv libsame.so.1 libsame.so && mv libupgraded.so.2 libupgraded.so && rm libgone.so &&
		ln -sf librelinked.so.2 librelinked.so`, c.Dir)
	var got struct{ Findings []explain.Finding }
	must(t, json.Unmarshal([]byte(ldtui(1, "doctor", "--json", "-p", pid)), &got))
	if len(got.Findings) != 2 || got.Findings[0].Kind != explain.StaleLibrary || got.Findings[1].Severity != explain.Note {
		t.Fatalf("want a warning and a note, got %+v", got.Findings)
	}
	mentions(t, got.Findings[0].Summary, "libupgraded.so, libgone.so and librelinked.so have")
	mentions(t, got.Findings[1].Summary, "libsame.so has been replaced by a copy of itself")
	mentions(t, ldtui(0, "why", "libupgraded.so", "-p", pid), "replaced by another build")
	if status, _ := service.finish(); status != 0 {
		t.Errorf("the service exited %d", status)
	}
}

func TestDoctorOnALibraryThatIsOverwrittenInPlace(t *testing.T) {
	const larger = "echo 'char pad[99999] = {1}; int upgraded(void) { return pad[0]; }' | $CC -shared -fPIC -xc -o larger -\n"
	for _, cc := range []string{"cc", "musl-gcc"} {
		for name, c := range map[string]struct {
			before, after string
			stale         bool
		}{
			"cp":                   {after: "cp libupgraded.so.2 libupgraded.so", stale: true},
			"cp -p of itself":      {after: "cp -p libupgraded.so.1 libupgraded.so", stale: true},
			"cp of a larger":       {after: larger + "cp larger libupgraded.so", stale: true},
			"cp of a smaller":      {before: larger + "cp larger libupgraded.so", after: "cp libupgraded.so.2 libupgraded.so", stale: true},
			"cp of text":           {after: "cp lib.c libupgraded.so", stale: true},
			"dd":                   {after: larger + "dd if=larger of=libupgraded.so conv=notrunc", stale: true},
			"touch, chmod and ln":  {after: "touch libupgraded.so; chmod 700 libupgraded.so; ln libupgraded.so link"},
			"cp before it started": {before: "cp libupgraded.so.1 libupgraded.so"},
		} {
			t.Run(cc+" "+name, func(t *testing.T) {
				t.Parallel()
				elftest.Need(t, cc)
				dir := elftest.Build(t, "service", elftest.CC(cc)).Dir
				run := func(script string) { elftest.Output(t, "sh", "-ec", `cd "$0"; CC=$1; `+script, dir, cc) }
				run(c.before)
				// A first call would search the overwritten library, and crash.
				service := command(t, dir, "env", "LD_BIND_NOW=1", "./app").start()
				service.awaitLine()
				run(c.after)
				pid := strconv.Itoa(service.Process.Pid)
				output, _ := command(t, dir, "ldtui", "doctor", "--json", "-p", pid).CombinedOutput()
				var got struct{ Findings []explain.Finding }
				if err := json.Unmarshal(output, &got); err != nil {
					t.Fatalf("%v in %s", err, output)
				}
				faults := slices.DeleteFunc(got.Findings, func(f explain.Finding) bool { return f.Severity == explain.Note })
				named := len(faults) == 1 && strings.Contains(faults[0].Summary, "libupgraded.so has been overwritten in place")
				if c.stale && !named || !c.stale && len(faults) > 0 {
					t.Errorf("got %+v", faults)
				}
				service.finish()
			})
		}
	}
}

func TestDoctorPointsToASlowStart(t *testing.T) {
	c := elftest.Build(t, "everyday")
	c.Env = []string{"LD_LIBRARY_PATH="}
	for i := range 100 {
		must(t, os.Mkdir(c.Path(strconv.Itoa(i)), 0o700))
		c.Env[0] += c.Path(strconv.Itoa(i)) + ":"
	}
	mentions(t, answer(t, 0, "doctor", "--json", recordTo(t, c)), "that are not there", "slow_plugin", "ldtui profile")
}
