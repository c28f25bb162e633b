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

	"ldtui/views"
	"ldtui/views/timeline"
)

// Launcher starts a program under a tracer, with tty as its terminal.
type Launcher func(dir string, argv, env []string, tty *os.File) (views.Process, error)

// buildTime is how long a lesson may take to build.
const buildTime = time.Minute

// build builds a lesson in an empty folder, and gives the stage that runs it there.
func (l *Lesson) build(ctx context.Context, dir string, launch Launcher) (stage, error) {
	ctx, cancel := context.WithTimeout(ctx, buildTime)
	defer cancel()
	commands := l.commands()
	local, err := withLocalCompilers(commands)
	if err != nil {
		return stage{}, err
	}
	if err := writeNew(dir, l.sources); err != nil {
		return stage{}, fmt.Errorf("the build failed (%w)", err)
	}
	printed := map[string]string{}
	for i, command := range commands {
		if printed[command], err = shell(ctx, dir, local[i]); err != nil {
			return stage{}, err
		}
	}
	return stage{printed, func(r run) (*timeline.Timeline, error) {
		if errors.Is(unix.Access(filepath.Join(dir, r.argv[0]), unix.X_OK), unix.EACCES) {
			return nil, fmt.Errorf("%s is mounted noexec; set TMPDIR to another folder", filepath.Dir(dir))
		}
		// The user's own loader variables would change what the lesson shows.
		env := append([]string{"LC_ALL=C"}, r.env...)
		return timeline.Start(timeline.Target{KeepOutput: true, Launch: func(tty *os.File) (views.Process, error) {
			return launch(dir, r.argv, env, tty)
		}})
	}}, nil
}

func shell(ctx context.Context, dir, command string) (string, error) {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	// A compiler that is killed leaves its own temporary files, and its children.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "LC_ALL=C", "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		first, _, _ := strings.Cut(complaints.String(), "\n")
		program, _ := firstWord(command)
		return "", fmt.Errorf("the build failed (%s)", cmp.Or(first, fmt.Sprint(program, ": ", cmp.Or(ctx.Err(), err))))
	}
	return complaints.String() + string(output), nil
}

// writeNew writes files into a folder. It writes none if one would lose its contents.
func writeNew(dir string, files []source) error {
	if i := slices.IndexFunc(files, func(f source) bool {
		old, err := os.ReadFile(filepath.Join(dir, f.name))
		return err == nil && string(old) != f.text
	}); i >= 0 {
		return fmt.Errorf("%s exists and differs from the lesson's; choose another folder", filepath.Join(dir, files[i].name))
	}
	err := os.MkdirAll(dir, 0o777)
	for _, f := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, f.name), []byte(f.text), 0o666)
		}
	}
	return err
}

// rehearse builds a lesson and plays it through unseen, so that a machine on which
// it goes otherwise is found out before the class is watching.
func (l *Lesson) rehearse(ctx context.Context, dir string, launch Launcher) (stage, error) {
	s, err := l.build(ctx, dir, launch)
	if err != nil {
		return s, err
	}
	p := newPlayer(l, s)
	return s, errors.Join(p.playThrough(), p.close())
}
