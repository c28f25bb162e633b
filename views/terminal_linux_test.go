package views

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"ldtui/ptrace/session"
	"ldtui/trace"
	"ldtui/views/breakpoint"
	"ldtui/views/timeline"
)

// roleVariable makes the test binary show a screen instead of running tests.
const roleVariable = "LDTUI_TEST_SCREEN"

func TestMain(m *testing.M) {
	if os.Getenv(roleVariable) == "" {
		m.Run()
		return
	}
	if len(os.Args) > 2 { // a breakpoint, and a program
		breaks, _ := breakpoint.ParseSet(os.Args[1:2])
		fmt.Println("ended:", Debug(target(session.Options{Argv: os.Args[2:]}), Options{Breakpoints: breaks}))
		return
	}
	tour, err := trace.Open(tourPath)
	if err == nil {
		err = Run(fragile{New(timeline.Replay(tour), Options{})})
	}
	fmt.Println("ended:", err)
}

// fragile is a debugger that panics: on "%" at once, and on "^" on the goroutine that reads a process.
type fragile struct{ *Debugger }

func (f fragile) Update(msg tea.Msg) tea.Cmd {
	if key, ok := msg.(tea.KeyPressMsg); ok && key.Text == "%" {
		panic("on purpose")
	} else if ok && key.Text == "^" {
		launch := func(*os.File) (timeline.Process, error) { return struct{ timeline.Process }{}, nil }
		_, _ = timeline.Start(timeline.Target{Attach: true, Launch: launch})
	}
	return f.Debugger.Update(msg)
}

// terminal is a real terminal with the screen running in it.
type terminal struct {
	t      *testing.T
	master *os.File
	shell  *exec.Cmd
	modes  unix.Termios // before the screen started

	mu      sync.Mutex
	written string
}

// inTerminal runs a shell script, in which $0 is the screen.
func inTerminal(t *testing.T, script string) *terminal {
	t.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t: t, master: master, shell: exec.CommandContext(t.Context(), "sh", "-c", script, os.Args[0])}
	term.modes = term.currentModes()
	term.shell.Env = append(os.Environ(), roleVariable+"=1", "TERM=xterm-256color")
	term.shell.Stdin, term.shell.Stdout, term.shell.Stderr = tty, tty, tty
	term.shell.SysProcAttr = &unix.SysProcAttr{Setsid: true, Setctty: true}
	if err := errors.Join(pty.Setsize(master, &pty.Winsize{Cols: 80, Rows: 24}), term.shell.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(term.shell.Wait(), tty.Close(), master.Close()) }) // the shell may have been killed
	go term.answer()
	return term
}

func (term *terminal) answer() {
	for buffer := make([]byte, 1<<16); ; {
		n, err := term.master.Read(buffer)
		if err != nil {
			return
		}
		if strings.Contains(string(buffer[:n]), ansi.RequestPrimaryDeviceAttributes) {
			term.press(ansi.PrimaryDeviceAttributes(62))
		}
		term.mu.Lock()
		term.written += string(buffer[:n])
		term.mu.Unlock()
	}
}

func (term *terminal) currentModes() unix.Termios {
	modes, err := unix.IoctlGetTermios(int(term.master.Fd()), unix.TCGETS)
	if err != nil {
		term.t.Fatal(err)
	}
	return *modes
}

func (term *terminal) press(keys string) { _, _ = term.master.WriteString(keys) } // a lost key shows as a wait that fails

func (term *terminal) signalJob(sig unix.Signal) {
	if err := unix.IoctlSetInt(int(term.master.Fd()), unix.TIOCSIG, int(sig)); err != nil {
		term.t.Fatal(err)
	}
}

// await gives the output up to some text, and forgets it.
func (term *terminal) await(text string) string {
	term.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		term.mu.Lock()
		before, after, found := strings.Cut(term.written, text)
		if found {
			term.written = after
		}
		term.mu.Unlock()
		if found {
			return before
		}
	}
	term.t.Fatalf("still waiting for %q", text)
	return ""
}

func (term *terminal) awaitRestored(text string) {
	term.t.Helper()
	output := term.await(text)
	for _, sequence := range []string{ansi.ResetModeAltScreenSaveCursor, ansi.ShowCursor, ansi.ResetModeMouseButtonEvent} {
		if !strings.Contains(output, sequence) {
			term.t.Errorf("%q is missing from %q", sequence, output)
		}
	}
	if term.currentModes() != term.modes {
		term.t.Error("the terminal is still raw")
	}
}

func TestTheTerminalIsRestored(t *testing.T) {
	for name, ending := range map[string]any{
		"quit": "q", "ctrl+c": "\x03", "panic": "%", "ctrl+z without a shell": "\x1aq",
		"SIGINT": unix.SIGINT, "SIGTERM": unix.SIGTERM, "SIGHUP": unix.SIGHUP, "SIGQUIT": unix.SIGQUIT,
	} {
		t.Run(name, func(t *testing.T) {
			term := inTerminal(t, `exec "$0"`)
			term.await("quit")
			if keys, ok := ending.(string); ok {
				term.press(keys)
			} else if err := term.shell.Process.Signal(ending.(os.Signal)); err != nil {
				t.Fatal(err)
			}
			term.awaitRestored("ended:")
		})
	}
}

func TestAPanicOnAnotherGoroutineRestoresTheTerminal(t *testing.T) {
	term := inTerminal(t, `exec "$0"`)
	term.await("quit")
	term.press("^")
	term.awaitRestored("nil pointer dereference")
}

func TestSuspendAndResume(t *testing.T) {
	for name, suspend := range map[string]func(*terminal){
		"ctrl+z":  func(term *terminal) { term.press("\x1a") },
		"SIGTSTP": func(term *terminal) { term.signalJob(unix.SIGTSTP) },
	} {
		t.Run(name, func(t *testing.T) {
			term := inTerminal(t, `set -m; "$0"; echo back at the shell; read -r _; fg`)
			term.await("quit")
			suspend(term)
			term.awaitRestored("back at the shell")
			term.press("\n")
			term.await("Objects")
			term.press("q")
			term.awaitRestored("ended: <nil>")
		})
	}
}

func TestTheShellsKillEndsAStoppedScreen(t *testing.T) {
	for _, stop := range []unix.Signal{unix.SIGTSTP, unix.SIGSTOP} {
		t.Run(stop.String(), func(t *testing.T) {
			term := inTerminal(t, `set -m; "$0"; kill %1; kill -CONT %1; read -r _`)
			term.await("quit")
			job, err := unix.IoctlGetInt(int(term.master.Fd()), unix.TIOCGPGRP)
			if err != nil || job <= 0 {
				t.Fatalf("the foreground job is %d: %v", job, err)
			}
			if err := unix.Kill(job, stop); err != nil {
				t.Fatal(err)
			}
			term.awaitRestored("ended: terminated")
		})
	}
}

func TestTheTerminalIsRetakenAfterSIGSTOP(t *testing.T) {
	term := inTerminal(t, `set -m; modes=$(stty -g); "$0"; stty "$modes"; echo back at the shell; fg`)
	term.await("quit")
	job, err := unix.IoctlGetInt(int(term.master.Fd()), unix.TIOCGPGRP)
	if err != nil || job <= 0 {
		t.Fatalf("the foreground job is %d: %v", job, err)
	}
	if err := unix.Kill(job, unix.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	term.await("back at the shell")
	term.await("Objects")
	term.press("q")
	term.awaitRestored("ended: <nil>")
}

func TestNoTerminalPointsToRecord(t *testing.T) {
	inTerminal(t, `"$0" | cat`).await("ldtui record")
}
