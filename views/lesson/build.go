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

	"ldtui/views"
	"ldtui/views/timeline"
)

// Launcher starts a program under a tracer, with tty as its terminal.
type Launcher func(dir string, argv, env []string, tty *os.File) (views.Process, error)

// buildTime is how long a lesson may take to build.
const buildTime = time.Minute

// compiler is a command that scripts use, and where to find what stands for it.
type compiler struct {
	command, language, variable string
	others                      []string
}

func compilers() []compiler {
	return []compiler{{"cc", "C", "CC", []string{"gcc", "clang"}}, {"c++", "C++", "CXX", []string{"g++", "clang++"}}}
}

// compilerOf gives the compiler that a command begins with, and its arguments.
func compilerOf(command string) (c compiler, arguments string, ok bool) {
	for _, c := range compilers() {
		if arguments, ok := strings.CutPrefix(command, c.command+" "); ok {
			return c, arguments, true
		}
	}
	return compiler{}, "", false
}

func (c compiler) find() (string, error) {
	if chosen := os.Getenv(c.variable); chosen != "" {
		return chosen, nil
	}
	for _, name := range append([]string{c.command}, c.others...) {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", fmt.Errorf("there is no %s compiler", c.language)
}

// build builds a lesson in an empty folder, and gives the stage that runs it there.
func (l *Lesson) build(ctx context.Context, dir string, launch Launcher) (stage, error) {
	ctx, cancel := context.WithTimeout(ctx, buildTime)
	defer cancel()
	if err := writeNew(dir, l.sources); err != nil {
		return stage{}, err
	}
	printed := map[string]string{}
	for _, command := range l.commands() {
		output, err := shell(ctx, dir, command)
		if err != nil {
			return stage{}, err
		}
		printed[command] = output
	}
	return stage{printed, func(r run) (*timeline.Timeline, error) {
		// The user's own loader variables would change what the lesson shows.
		env := append([]string{"LC_ALL=C"}, r.env...)
		return timeline.Start(timeline.Target{KeepOutput: true, Launch: func(tty *os.File) (views.Process, error) {
			return launch(dir, r.argv, env, tty)
		}})
	}}, nil
}

func shell(ctx context.Context, dir, command string) (string, error) {
	if c, arguments, ok := compilerOf(command); ok {
		program, err := c.find()
		if err != nil {
			return "", err
		}
		command = program + " " + arguments
	}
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
