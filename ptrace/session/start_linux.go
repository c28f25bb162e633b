package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/rtld"
)

// The statuses of a program that cannot be started, as env gives them.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// StartError is a program that could not be started.
type StartError struct {
	Status  int
	Message string     // the cause and its remedy
	errno   unix.Errno // of exec
}

func (e *StartError) Error() string { return e.Message }

// command gives what to start for some options.
func (o *Options) command() (ptrace.Command, error) {
	path, err := findProgram(o.Argv[0], o.Dir, o.Env)
	return ptrace.Command{
		Path: path, Argv: o.Argv, Env: bindEnv(o.Env, o.Bind), Dir: o.Dir, Stdio: o.Stdio, Terminal: o.Terminal,
		Untraced: losesPrivilege(rtld.Absolute(o.Dir, path)),
	}, err
}

// start runs a program up to its first instruction. The error is a [*StartError] if the kernel refuses the file.
func start(tracer *ptrace.Tracer, c ptrace.Command) (*ptrace.Process, error) {
	path, file := c.Path, rtld.Absolute(c.Dir, c.Path)
	process, err := tracer.Start(c)
	if errors.Is(err, unix.ENOEXEC) && kindOf(file) == elf.KindText { // shells and env do the same
		c.Path, c.Argv = "/bin/sh", slices.Concat([]string{"/bin/sh", path}, c.Argv[1:])
		process, err = tracer.Start(c)
	}
	var errno unix.Errno
	switch {
	case errors.Is(err, unix.EPERM), errors.Is(err, unix.ENOSYS):
		return nil, fmt.Errorf("ptrace is forbidden here: %s", ptraceRemedy(false))
	case errors.Is(err, ptrace.ErrUnreadable):
		return nil, fmt.Errorf("%q may be run but not read, so it cannot be traced: make it readable, or run ldtui as root", path)
	case errors.Is(err, ptrace.ErrForeign):
		return nil, fmt.Errorf("%q is a 32-bit Arm program, which ldtui cannot trace: use LD_DEBUG on it, or a 64-bit build", path)
	case errors.As(err, &errno):
		return nil, explainExec(path, file, errno)
	}
	return process, err
}

func attach(tracer *ptrace.Tracer, pid int) (*ptrace.Process, error) {
	if pid == os.Getpid() {
		return nil, errors.New("ldtui cannot attach to itself; give the ID of another process")
	}
	process, err := tracer.Attach(pid)
	switch {
	case errors.Is(err, unix.ESRCH):
		return nil, fmt.Errorf("there is no process %d; find its ID with ps or pgrep", pid)
	case err != nil:
		return nil, fmt.Errorf("cannot attach to process %d: %s", pid, ptraceRemedy(true))
	}
	return process, nil
}

// findProgram looks a name up as execvp does, in the program's own PATH.
func findProgram(name, dir string, env []string) (string, error) {
	candidates, remedy := []string{name}, "check the path"
	if !strings.Contains(name, "/") {
		candidates, remedy = nil, fmt.Sprintf("it is not in PATH; check the name, or give a path such as %q", "./"+name)
		folders := ""
		for _, entry := range env {
			if value, ok := strings.CutPrefix(entry, "PATH="); ok {
				folders = value
			}
		}
		for _, folder := range filepath.SplitList(cmp.Or(folders, "/bin:/usr/bin")) {
			candidates = append(candidates, cmp.Or(folder, ".")+"/"+name)
		}
	}
	fallback := ""
	for _, candidate := range candidates {
		file := rtld.Absolute(dir, candidate)
		info, err := os.Stat(file)
		switch {
		case err == nil && !info.IsDir() && unix.Access(file, unix.X_OK) == nil:
			return candidate, nil
		case candidate == name && !errors.Is(err, os.ErrNotExist), err == nil && !info.IsDir():
			fallback = cmp.Or(fallback, candidate) // exec will say what is wrong with it
		}
	}
	if fallback == "" {
		return "", &StartError{Status: statusNotFound, Message: fmt.Sprintf("no such program %q: %s", name, remedy)}
	}
	return fallback, nil
}

// kindOf says what a file is if it is no ELF program.
func kindOf(path string) elf.Kind {
	file, err := elf.Open(path)
	if err == nil {
		file.Close()
	}
	return elf.KindOf(err)
}

func explainExec(name, path string, errno unix.Errno) *StartError {
	status, cause := statusCannotRun, errno.Error()
	file, err := elf.Open(path)
	if err == nil {
		defer file.Close()
	}
	format, isFormat := errors.AsType[*elf.FormatError](err)
	switch {
	case errno == unix.ENOENT:
		status = statusNotFound
		cause = "the file exists, but the interpreter that it names does not; `ldtui doctor -- PROGRAM` says which"
	case isFormat && format.Kind == elf.KindNotRegular:
		cause = "it is " + format.What + "; name a program"
	case errno == unix.EACCES:
		cause = "it is not executable; run `chmod +x` on it, and check that its file system is not mounted noexec"
	case errno == unix.ENOEXEC && isFormat:
		cause = "it is " + format.What + "; name a program built for this machine"
	case errno == unix.ENOEXEC && err == nil:
		cause = fmt.Sprintf("it is built for %s, which this machine cannot run; trace it on such a machine", file.Target)
	}
	return &StartError{status, fmt.Sprintf("cannot run %q: %s", name, cause), errno}
}

// ptraceRemedy names the policy that most likely refused a ptrace request.
func ptraceRemedy(attaching bool) string {
	setting, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	switch scope := strings.TrimSpace(string(setting)); {
	case scope == "3":
		return "Yama's kernel.yama.ptrace_scope is 3, which lasts until a reboot; boot with a lower value"
	case scope == "2", scope == "1" && attaching:
		return "Yama's kernel.yama.ptrace_scope is " + scope + "; run ldtui as root, or `sudo sysctl kernel.yama.ptrace_scope=0`"
	case attaching:
		return "it belongs to another user or is being traced already, or a container's seccomp policy forbids ptrace; " +
			"run ldtui as root, or start the container with --cap-add=SYS_PTRACE"
	}
	return "a container's seccomp policy blocks it, or ldtui is itself being traced; start the container with --cap-add=SYS_PTRACE"
}

// bindEnv sets or removes LD_BIND_NOW, the loader's own switch for eager binding.
func bindEnv(env []string, bind string) []string {
	if bind == "" {
		return env
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "LD_BIND_NOW=") })
	if bind == "now" {
		env = append(env, "LD_BIND_NOW=1")
	}
	return env
}
