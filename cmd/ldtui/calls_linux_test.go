package main

import (
	"io"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/trace"
)

// awaitBlocked reads the ID that capture/blocked prints, and returns once that process sleeps in its call.
func (p *process) awaitBlocked(t *testing.T) int {
	t.Helper()
	line, err := p.stdout.ReadString('\n')
	must(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(line))
	must(t, err)
	awaitSleep(t, pid)
	return pid
}

func awaitSleep(t *testing.T, pid int) {
	t.Helper()
	waitUntil(t, "the program sleeps", func() bool {
		return procStatusHas(pid, "S (sleeping)") && procStatusHas(pid, "ShdPnd:\t0000000000000000")
	})
}

// visit attaches to a process, and ends ldtui with a signal once the process is back in its call.
func visit(t *testing.T, pid int, end syscall.Signal) {
	t.Helper()
	dir := t.TempDir()
	p := command(t, dir, "ldtui", "record", "-o", "x", "-p", strconv.Itoa(pid)).start()
	waitUntil(t, "the snapshot is written", func() bool {
		tr, err := trace.Open(dir + "/x")
		return err == nil && tr.OfKind(trace.KindBind).Len() > 0
	})
	awaitSleep(t, pid)
	must(t, p.Process.Signal(end))
	p.finish()
	awaitSleep(t, pid)
}

func (p *process) checkEnding(t *testing.T, want string) {
	t.Helper()
	if want == "whole" {
		_, _ = io.WriteString(p.stdin, "x")
	}
	if line, _ := p.stdout.ReadString('\n'); line != want+"\n" {
		t.Errorf("the call ends %q, want %s", line, want)
	}
}

var blockedCalls = []string{"write", "writev", "sendmmsg", "recvmsg", "forever"}

func TestABlockedCallOutlastsAttachingAndLeaving(t *testing.T) {
	t.Parallel()
	forEachWordSize(t, "capture/blocked", func(t *testing.T, c elftest.Case) {
		for _, call := range blockedCalls {
			program := command(t, c.Dir, "./app", call).start()
			pid := program.awaitBlocked(t)
			for _, end := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL, syscall.SIGINT} {
				visit(t, pid, end)
			}
			program.checkEnding(t, "whole")
		}
	})
}

func TestAHandlerStillInterruptsACallOnceLdtuiHasLeft(t *testing.T) {
	t.Parallel()
	forEachWordSize(t, "capture/blocked", func(t *testing.T, c elftest.Case) {
		for _, call := range blockedCalls {
			program := command(t, c.Dir, "./app", call).start()
			pid := program.awaitBlocked(t)
			visit(t, pid, syscall.SIGINT)
			must(t, syscall.Kill(pid, syscall.SIGUSR1))
			program.checkEnding(t, "interrupted")
		}
	})
}

func TestABlockedCallOutlastsTheLdtuiThatStartedIt(t *testing.T) {
	t.Parallel()
	c := elftest.Build(t, "capture/blocked")
	for _, call := range blockedCalls {
		p := command(t, c.Dir, "ldtui", "record", "-o", "x", "./app", call).start()
		pid := p.awaitBlocked(t)
		must(t, syscall.Kill(pid, syscall.SIGWINCH))
		awaitSleep(t, pid)
		must(t, p.Process.Kill())
		waitUntil(t, "ldtui is gone", func() bool { return procStatusHas(pid, "TracerPid:\t0") })
		p.checkEnding(t, "whole")
	}
}

func TestATimeoutCountsFromTheStartOfItsCall(t *testing.T) {
	t.Parallel()
	elftest.Need(t, "/proc/self/sched")
	c := elftest.Build(t, "capture/late-wake-up")
	if _, output := command(t, c.Dir, "ldtui", "record", "-o", "x", "./app").start().finish(); output != "on time\n" {
		t.Errorf("the wait ends %q", output)
	}
}

func TestCallsThatEndInOddWaysDoSoTraced(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, c elftest.Case) {
		for _, prefix := range [][]string{nil, {"ldtui", "record", "-o", "x"}} {
			if status, output := command(t, c.Dir, append(prefix, "./app")...).start().finish(); status != 0 || output != "ok\n" {
				t.Errorf("%q: status %d, output %q", prefix, status, output)
			}
		}
	}
	forEachWordSize(t, "capture/odd-calls", check)
	t.Run("static", func(t *testing.T) { check(t, elftest.Build(t, "capture/odd-calls", elftest.Flags("-static"))) })
}
