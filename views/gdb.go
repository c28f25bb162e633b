package views

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"

	"ldtui/trace"
	"ldtui/views/console"
	"ldtui/views/timeline"
)

// gdbLauncher hands the process to gdb, and takes the terminal back when gdb ends.
type gdbLauncher struct {
	tasks  *Tasks
	dialog *dialog
	runner *runner
}

func (g gdbLauncher) launch() { g.runner.whenStopped(true, g.handOver) }

func (g gdbLauncher) handOver() {
	tl := g.runner.tl
	pid, tid := tl.State().Process().PID, tl.Thread()
	path, err := exec.LookPath("gdb")
	switch {
	case tl.Recorded():
		g.dialog.warn("A trace has no process to hand to gdb.")
		return
	case !tl.Alive():
		g.dialog.warn("The run is over, so there is no process to hand to gdb; r restarts it.")
		return
	case tl.Newest().For(pid).Process().Ended != trace.None:
		g.dialog.warn("This process has ended, or ldtui has let it go; p chooses another.")
		return
	case err != nil:
		g.dialog.warn("gdb is not on the PATH. Install it and press ! again; the process is still here.")
		return
	}
	g.runner.begin(move{ended: func(result timeline.Result) {
		if result.Err != nil {
			return
		}
		terminal := tl.Console()
		g.tasks.Add(func() tea.Msg {
			return lendMsg{
				run:   func(ctx context.Context) error { return runGDB(ctx, path, pid, tid, terminal) },
				ended: func(err error) tea.Msg { return reply{g.tasks, func() { g.ended(err) }} },
			}
		})
	}})
	tl.HandOver(tid)
}

func (g gdbLauncher) ended(err error) {
	if err != nil {
		g.dialog.fail(fmt.Errorf("gdb failed, and the process runs on untraced: %w", err))
	} else {
		g.dialog.warn("gdb has ended. The run so far is still here; ldtui sees no more of it.")
	}
}

func runGDB(ctx context.Context, path string, pid, tid int, terminal *console.Console) error {
	// The process is in a job-control stop, to which it would go back when gdb detaches, even
	// if ldtui had been killed. So gdb ends that as soon as it holds the threads itself.
	gdb := exec.CommandContext(ctx, path, "-q", "-p", strconv.Itoa(pid),
		"-ex", "handle SIGCONT nostop noprint pass", "-ex", "shell kill -CONT "+strconv.Itoa(pid),
		"-ex", "thread "+strconv.Itoa(gdbThreadNumber(pid, tid)))
	gdb.Cancel = func() error { return gdb.Process.Signal(unix.SIGTERM) } // at which it takes its breakpoints out
	gdb.Stdin, gdb.Stdout, gdb.Stderr = os.Stdin, os.Stdout, os.Stderr
	if tty, err := os.Open("/dev/tty"); err == nil { // standard input may be the program's
		defer tty.Close()
		gdb.Stdin = tty
	}
	fmt.Printf("ldtui has let process %d go, with its code as it was. Quit gdb to come back.\n", pid)
	if terminal != nil {
		terminal.Mirror(os.Stdout)
		defer terminal.Mirror(nil)
	}
	err := gdb.Run()
	if stopped(pid) {
		err = errors.Join(err, unix.Kill(pid, unix.SIGCONT))
	}
	return err
}

// gdbThreadNumber counts as gdb does when it attaches: in the order of /proc.
func gdbThreadNumber(pid, tid int) int {
	folder, err := os.Open(fmt.Sprintf("/proc/%d/task", pid))
	if err != nil {
		return 1
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return max(slices.Index(names, strconv.Itoa(tid)), 0) + 1
}

// stopped reports whether a process is in a job-control stop, as it is if gdb never attached.
func stopped(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return bytes.Contains(status, []byte("\nState:\tT"))
}
