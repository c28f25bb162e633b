package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"ldtui/elf/elftest"
)

func TestTheProgramInheritsLdtuisFirstSignalState(t *testing.T) {
	t.Parallel()
	report := []string{"sed", "-n", "/^Sig[BI]/p", "/proc/self/status"}
	for _, flags := range []string{"--default-signal", "--ignore-signal --block-signal", "--ignore-signal=PIPE,CHLD --block-signal=TERM"} {
		env := append([]string{"env"}, strings.Fields(flags)...)
		_, want := command(t, t.TempDir(), slices.Concat(env, report)...).start().finish()
		p := command(t, t.TempDir(), slices.Concat(env, []string{ldtuiPath(t), "record", "-o", "x"}, report)...).start()
		if status, got := p.finish(); status != 0 || got != want || want == "" {
			t.Errorf("under env %s: status %d, errors %q, state\n%swant\n%s", flags, status, &p.stderr, got, want)
		}
	}
}

func (p *process) awaitWitness(t *testing.T) {
	t.Helper()
	waitUntil(t, "ldtui has a witness", func() bool {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.Process.Pid))
		var children []string
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			children = append(children, strings.Fields(string(text))...)
		}
		return slices.ContainsFunc(children, func(child string) bool {
			pid, _ := strconv.Atoi(child)
			return procStatusHas(pid, "Name:\tsh\n") && procStatusHas(pid, "tracing stop")
		})
	})
}

func TestEveryCatchableSignalReachesTheProgramOnce(t *testing.T) {
	t.Parallel()
	elftest.Need(t, "/proc/thread-self/children")
	const last = syscall.Signal(64)
	c := elftest.Build(t, "capture/signal-counter")
	untested := []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, 32, 33}
	for _, args := range [][]string{nil, {"sigwait"}} {
		for _, sign := range []int{1, -1} { // to ldtui, and to its group
			t.Run(fmt.Sprint(args, sign), func(t *testing.T) {
				t.Parallel()
				p := command(t, c.Dir, append([]string{"ldtui", "record", "-o", os.DevNull, "./app"}, args...)...).start()
				p.awaitLine()
				p.awaitWitness(t)
				for sig := syscall.Signal(1); sig < last; sig++ {
					if slices.Contains(untested, sig) {
						continue
					}
					must(t, syscall.Kill(sign*p.Process.Pid, sig))
					if line, _ := p.stdout.ReadString('\n'); line != fmt.Sprintf("%d 0\n", sig) {
						t.Fatalf("after signal %d the program says %q", sig, line)
					}
				}
				// ldtui relays this one after any copy of the others.
				elftest.Output(t, "env", "kill", "--queue=7", "-s", strconv.Itoa(int(last)), strconv.Itoa(p.Process.Pid))
				if status, rest := p.finish(); status != 0 || rest != "64 7\n" {
					t.Errorf("status %d, and then the program says %q", status, rest)
				}
			})
		}
	}
}

func TestASignalFromTheProgramToLdtuiComesBack(t *testing.T) {
	t.Parallel()
	p := command(t, t.TempDir(), "ldtui", "record", "-o", "x", "sh", "-c", `trap 'echo got; exit' USR1; kill -USR1 $PPID; read x`).start()
	if line, _ := p.stdout.ReadString('\n'); line != "got\n" {
		t.Errorf("the program says %q", line)
	}
}

func TestAnXServersReadinessReachesLdtuisParent(t *testing.T) {
	t.Parallel()
	const program = `trap "" USR1
		until pgrep -P $PPID -f '^.signal witness' >/dev/null; do :; done; kill -USR1 $PPID; read x; echo alive`
	const parent = `trap 'echo ready' USR1; exec 3<&0; "$0" record -o x sh -c "$1" <&3 & wait; wait`
	elftest.Need(t, "pgrep")
	p := command(t, t.TempDir(), "sh", "-c", parent, ldtuiPath(t), program).start()
	p.awaitLine()
	if _, output := p.finish(); output != "alive\n" {
		t.Errorf("the program says %q", output)
	}
}

func TestTheShellsKillEndsASuspendedRecording(t *testing.T) {
	t.Parallel()
	p := command(t, t.TempDir(), "ldtui", "record", "-o", "x", "sh", "-c", "echo ready; read x").start()
	p.awaitLine()
	p.awaitProgramAsleep()
	must(t, syscall.Kill(-p.Process.Pid, syscall.SIGTSTP))
	waitUntil(t, "ldtui stops", func() bool { return procStatusHas(p.Process.Pid, "T (stopped)") })
	must(t, syscall.Kill(-p.Process.Pid, syscall.SIGTERM))
	must(t, syscall.Kill(-p.Process.Pid, syscall.SIGCONT))
	if _, err := p.stdout.ReadString('\n'); err == nil {
		t.Error("the program goes on")
	}
	if status, _ := p.finish(); status != 128+int(syscall.SIGTERM) {
		t.Errorf("status %d", status)
	}
}
