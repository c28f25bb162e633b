package rtld

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// The statuses of a program that cannot be started, as env gives them.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// StartError is a program that could not be started.
type StartError struct {
	Status  int
	Message string // the cause and its remedy
}

func (e *StartError) Error() string { return e.Message }

// Start runs a program up to its loader's first instruction. If the kernel
// refuses the file there is still a session: see [Session.StartError].
func Start(o Options) (*Session, error) {
	o.Env = bindEnv(o.Env, o.Bind)
	path, err := findProgram(o.Argv[0], o.Dir, lookupEnv(o.Env, "PATH"))
	if err != nil {
		return nil, err
	}
	command := ptrace.Command{Path: path, Argv: o.Argv, Env: o.Env, Dir: o.Dir, Stdio: o.Stdio, Terminal: o.Terminal}
	command.Untraced = losesPrivilege(absolute(o.Dir, path))
	var relay *relay
	if o.RelaySignals {
		relay = newRelay()
	}
	// One goroutine does both, since a second would take the tracer's processor.
	foreseen := make(chan *fileCache, 1)
	go func() {
		o.foresee(absolute(o.Dir, path), foreseen)
		relay.run()
	}()
	return begin(o, func(s *Session) error {
		if s.w.foreseen, s.w.relay = foreseen, relay; relay != nil {
			relay.leave = s.Leave
		}
		if command.Untraced {
			s.w.untraced = &command
			return nil
		}
		return s.w.start(command)
	})
}

// startUntraced starts a program that cannot be held at its first instruction,
// and so had to wait until it was to run.
func (w *watcher) startUntraced() error {
	command := w.untraced
	if w.untraced = nil; command == nil {
		return nil
	}
	w.relay.await()
	return w.start(*command)
}

func (w *watcher) start(command ptrace.Command) error {
	path := command.Path
	file := absolute(w.Dir, path)
	process, err := w.tracer.Start(command)
	if errors.Is(err, unix.ENOEXEC) && kindOf(file) == elf.KindText { // shells and env do the same
		command.Path, command.Argv = "/bin/sh", slices.Concat([]string{"/bin/sh", path}, w.Argv[1:])
		process, err = w.tracer.Start(command)
	}
	var errno unix.Errno
	switch {
	case errors.Is(err, unix.EPERM), errors.Is(err, unix.ENOSYS):
		return fmt.Errorf("ptrace is forbidden here: %s", ptraceRemedy(false))
	case errors.Is(err, ptrace.ErrUnreadable):
		return fmt.Errorf("%q may be run but not read, so it cannot be traced: make it readable, or run ldtui as root", path)
	case errors.Is(err, ptrace.ErrForeign):
		return fmt.Errorf("%q is a 32-bit Arm program, which ldtui cannot trace: use LD_DEBUG on it, or a 64-bit build", path)
	case errors.As(err, &errno):
		refusal := explainExec(path, file, errno)
		w.startErr, w.rootPID = refusal, os.Getpid()
		w.at(time.Now(), w.rootPID, w.rootPID)
		w.emit(&trace.ExecFailed{Path: file, Errno: unix.ErrnoName(errno)})
		w.emit(&trace.Exit{Status: refusal.Status})
		return nil
	case err != nil:
		return err
	}
	w.rootPID = process.PID
	w.rootPath = file
	w.relay.start(process.PID, !command.Untraced)
	if command.Untraced {
		w.rootPath = ""
		w.at(time.Now(), w.rootPID, w.rootPID)
		w.emit(&trace.Exec{Path: file})
		w.emit(&trace.Detach{Reason: privilegeReason(file), Early: true})
	}
	return nil
}

// findProgram looks a name up as execvp does, in the program's own PATH.
func findProgram(name, dir, pathList string) (string, error) {
	candidates, remedy := []string{name}, "check the path"
	if !strings.Contains(name, "/") {
		candidates, remedy = nil, "it is not in PATH; check the name, or give a path such as ./"+strings.ToValidUTF8(strings.Map(printable, name), "?")
		for _, folder := range filepath.SplitList(cmp.Or(pathList, "/bin:/usr/bin")) {
			candidates = append(candidates, cmp.Or(folder, ".")+"/"+name)
		}
	}
	fallback := ""
	for _, candidate := range candidates {
		file := absolute(dir, candidate)
		info, err := os.Stat(file)
		switch {
		case err == nil && !info.IsDir() && unix.Access(file, unix.X_OK) == nil:
			return candidate, nil
		case candidate == name && !errors.Is(err, os.ErrNotExist), err == nil && !info.IsDir():
			fallback = cmp.Or(fallback, candidate) // exec will say what is wrong with it
		}
	}
	if fallback == "" {
		return "", &StartError{statusNotFound, fmt.Sprintf("no such program %q: %s", name, remedy)}
	}
	return fallback, nil
}

func printable(r rune) rune {
	if r < ' ' || 0x7f <= r && r < 0xa0 {
		return '?'
	}
	return r
}

// kindOf says what a file is if it is no ELF program.
func kindOf(path string) elf.Kind {
	_, err := elf.Open(path)
	if format, ok := errors.AsType[*elf.FormatError](err); ok {
		return format.Kind
	}
	return ""
}

func explainExec(name, path string, errno unix.Errno) *StartError {
	status, cause := statusCannotRun, errno.Error()
	file, err := elf.Open(path)
	format, isFormat := errors.AsType[*elf.FormatError](err)
	switch {
	case errno == unix.ENOENT:
		status, cause = statusNotFound, "the file exists, but the interpreter that it names does not; `ldtui doctor -- PROGRAM` says which"
	case isFormat && format.Kind == elf.KindNotRegular:
		cause = "it is " + format.What + "; name a program"
	case errno == unix.EACCES:
		cause = "it is not executable; run `chmod +x` on it, and check that its file system is not mounted noexec"
	case errno == unix.ENOEXEC && isFormat:
		cause = "it is " + format.What + "; name a program built for this machine"
	case errno == unix.ENOEXEC && err == nil:
		cause = fmt.Sprintf("it is built for %s, which this machine cannot run; trace it on such a machine", file.Target)
	}
	return &StartError{status, fmt.Sprintf("cannot run %q: %s", name, cause)}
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
		return "it belongs to another user or is being traced already, or a container's seccomp policy forbids ptrace; run ldtui as root, or start the container with --cap-add=SYS_PTRACE"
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

// lookupEnv takes the last of several values, as glibc's loader does.
func lookupEnv(env []string, key string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, key+"="); ok {
			return value
		}
	}
	return ""
}
