package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
)

// eachWayToProbes runs a test for each architecture of this machine, and each way to share the ring.
func eachWayToProbes(t *testing.T, test func(t *testing.T, dir string, argv []string)) {
	machines := map[string]string{"native": ""}
	if runtime.GOARCH == "amd64" {
		machines["i386"] = elftest.M32
	}
	for machine, flags := range machines {
		for _, confinement := range []string{"plain", "ipc"} {
			t.Run(machine+"-"+confinement, func(t *testing.T) {
				t.Parallel()
				if flags != "" {
					elftest.Need(t, elftest.M32Runtime)
				}
				confine := elftest.Build(t, "systems/confine").Path("confine")
				test(t, elftest.Build(t, "systems/on-request", elftest.Flags(flags)).Dir, []string{confine, confinement, "./app"})
			})
		}
	}
}

func (p *process) requestPlugin() {
	p.t.Helper()
	_, err := io.WriteString(p.stdin, "x")
	must(p.t, err)
	p.awaitLine()
}

func TestProbesOutliveAKilledRecorder(t *testing.T) {
	t.Parallel()
	eachWayToProbes(t, func(t *testing.T, dir string, argv []string) {
		p := command(t, dir, slices.Concat([]string{"ldtui", "record", "-o", "x"}, argv)...).start()
		p.awaitLine()
		must(t, p.Process.Kill())
		p.requestPlugin()
		if _, output := p.finish(); output != "ok\n" {
			t.Errorf("the program says %q", output)
		}
	})
}

// attach returns once the recorder has hooked the process and written what it found.
func attach(t *testing.T, path string, pid int) *process {
	t.Helper()
	_ = os.Remove(path)
	p := command(t, "/", "ldtui", "record", "-o", path, "-p", strconv.Itoa(pid)).start()
	waitUntil(t, "the snapshot is written", func() bool {
		tr, err := trace.Open(path)
		return err == nil && tr.OfKind(trace.KindBind).Len() > 0
	})
	return p
}

// holdings describes a process's address space and descriptors.
func holdings(t *testing.T, pid int) (mappings []string, descriptors int) {
	t.Helper()
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	must(t, err)
	for line := range strings.Lines(string(maps)) {
		mappings = append(mappings, strings.Fields(line)[0])
	}
	entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	must(t, err)
	return mappings, len(entries)
}

func TestProbesFollowEveryAttachAndLeakNothing(t *testing.T) {
	t.Parallel()
	eachWayToProbes(t, func(t *testing.T, dir string, argv []string) {
		program := command(t, dir, argv...).start()
		program.awaitLine()
		pid, path := program.Process.Pid, dir+"/x"
		_, ownDescriptors := holdings(t, pid)
		var first []string
		for round, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGINT, syscall.SIGINT} {
			p := attach(t, path, pid)
			program.requestPlugin()
			must(t, p.Process.Signal(sig))
			p.finish()
			if sig == syscall.SIGINT {
				if tr := wholeTrace(t, path); tr.OfKind(trace.KindDlclose).Len() != 1 || tr.OfKind(trace.KindGap).Len() != 0 {
					t.Errorf("round %d: %d dlclose calls; %s", round, tr.OfKind(trace.KindDlclose).Len(), &p.stderr)
				}
			}
			program.requestPlugin()
			mappings, descriptors := holdings(t, pid)
			if round == 0 {
				first = mappings
			}
			if !slices.Equal(mappings, first) || descriptors != ownDescriptors {
				t.Errorf("round %d leaves %d descriptors of %d, and\n%v\nafter\n%v", round, descriptors, ownDescriptors, mappings, first)
			}
		}
		if status, output := program.finish(); status != 0 || output != "ok\n" {
			t.Errorf("status %d, output %q", status, output)
		}
	})
}

// The kernel goes on with a sleep through restart_syscall. The call itself would start it afresh.
func TestProbesSetUpDoesNotProlongASleep(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "systems/on-request")
	program := command(t, c.Dir, "./app", "sleep").start()
	program.awaitLine()
	pid := program.Process.Pid
	asleep := func() bool { return procStatusHas(pid, "sleeping") }
	waitUntil(t, "it sleeps", asleep)
	p := attach(t, c.Path("x"), pid)
	must(t, p.Process.Signal(syscall.SIGKILL)) // letting go would wake it once more
	p.finish()
	waitUntil(t, "it sleeps again", asleep)
	call, err := os.ReadFile(fmt.Sprintf("/proc/%d/syscall", pid))
	must(t, err)
	if !strings.HasPrefix(string(call), strconv.Itoa(syscall.SYS_RESTART_SYSCALL)+" ") {
		t.Errorf("it is in %s", call)
	}
}

func TestProbesStayOutOfATightAddressSpace(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "systems/on-request")
	for kilobytes, want := range map[int]string{50_000: "traps", 500_000: "probes"} {
		script := fmt.Sprintf("ulimit -v %d && exec ./app", kilobytes)
		_, output := command(t, c.Dir, "ldtui", "record", "-o", "x", "sh", "-c", script).start().finish()
		loaders := rtldtest.All[*trace.Loader](wholeTrace(t, c.Path("x")))
		if got := loaders[len(loaders)-1].Hooks; got != want || output != "used\nok\n" {
			t.Errorf("in %d KiB it has %s, and says %q", kilobytes, got, output)
		}
	}
}
