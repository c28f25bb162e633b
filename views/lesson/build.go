package lesson

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/views/text"
	"ldtui/views/timeline"
)

// Launcher starts a program under a tracer, with tty as its terminal.
type Launcher func(dir string, argv, env []string, tty *os.File) (timeline.Process, error)

// buildTime is how long a lesson may take to build.
const buildTime = time.Minute

// build builds a lesson in an empty folder, and gives the setup that runs it there. If
// only a command that the points show has failed, there is a setup beside the error.
func (l *Lesson) build(ctx context.Context, dir string, launch Launcher) (setup, error) {
	ctx, cancel := context.WithTimeout(ctx, buildTime)
	defer cancel()
	commands := l.commands()
	local, err := withLocalCompilers(commands)
	if err != nil {
		return setup{}, err
	}
	if err := writeNew(dir, l.sources); err != nil {
		return setup{}, fmt.Errorf("the build failed (%w)", err)
	}
	printed := map[string]string{}
	var failures []error
	for i, command := range commands {
		printed[command.text], err = shell(ctx, dir, local[i])
		if err != nil && (command.line < l.points[0].heading.line || ctx.Err() != nil) {
			return setup{}, at(command.line, fmt.Errorf("the build failed (%w)", err))
		} else if err != nil {
			failures = append(failures, at(command.line, fmt.Errorf("a command failed (%w)", err)))
		}
	}
	return setup{dir: dir, printed: printed, start: func(r run) (*timeline.Timeline, error) {
		if errors.Is(unix.Access(filepath.Join(dir, r.argv[0]), unix.X_OK), unix.EACCES) {
			return nil, fmt.Errorf("%s is mounted noexec; set TMPDIR to another folder", filepath.Dir(dir))
		}
		// The user's own loader variables would change what the lesson shows.
		env := append([]string{"LC_ALL=C"}, r.env...)
		return timeline.Start(timeline.Target{KeepOutput: true, Launch: func(tty *os.File) (timeline.Process, error) {
			return launch(dir, r.argv, env, tty)
		}})
	}}, errors.Join(failures...)
}

func shell(ctx context.Context, dir, command string) (string, error) {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	// A compiler that is killed leaves its own temporary files, and its children.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "LC_ALL=C", "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second // for a child in the background that keeps the output open
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		// A compiler first says which function it is in.
		lines := strings.Split(complaints.String(), "\n")
		reason := lines[max(slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") }), 0)]
		program, _ := firstWord(command)
		err = errors.New(text.Safe(cmp.Or(reason, fmt.Sprint(program, ": ", cmp.Or(ctx.Err(), err)))))
	}
	return decode(complaints.String() + string(output)), err
}

// writeNew writes files into a folder. It writes none if one would lose its contents.
func writeNew(dir string, files []source) error {
	for _, f := range files {
		if old, err := os.ReadFile(filepath.Join(dir, f.name)); err == nil && string(old) != f.data {
			return fmt.Errorf("%s exists and differs from the lesson's; choose another folder", filepath.Join(dir, f.name))
		}
	}
	for _, f := range files {
		name, mode := filepath.Join(dir, f.name), os.FileMode(0o666)
		if f.executable {
			mode = 0o777
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(f.data), mode)); err != nil {
			return err
		}
	}
	return nil
}
