package rtld

import (
	"path"
	"strings"
)

// The loader's errors call the program by argv[0]. That is an argument like any other
// when a launcher has chosen it, or when a server has written its title there.

// programNames are the names that a program goes by.
type programNames struct {
	exe      string // its file
	execName string // the path given to exec
	argv0    string // as of the last error
}

// readArgv0 notes argv[0] as it is now, which needs the thread to be waiting.
func (t *thread) readArgv0() {
	args, _ := t.ReadProc("cmdline")
	t.argv0, _, _ = strings.Cut(string(args), "\x00")
}

// hideArgv0 puts the program's path in place of an argv[0] that is not its name.
func (t *thread) hideArgv0(message string) string {
	if name := path.Base(t.argv0); t.KeepArgs || t.argv0 == "" || name == path.Base(t.exe) || name == path.Base(t.execName) {
		return message
	}
	message = " " + message
	for _, end := range []string{":", ")", " not found"} {
		message = strings.ReplaceAll(message, " "+t.argv0+end, " "+t.exe+end)
	}
	return message[1:]
}
