package rtld

import (
	"path"
	"slices"
	"strings"
)

// The loader's errors call the program by argv[0]. That is an argument like any other
// when a launcher has chosen it, or when a server has written its title there.

// programNames are the names that a program goes by.
type programNames struct {
	exe      string // its file, or the loader's if that was run as a command
	execName string // the path given to exec
	argv0    string // as of the last error
}

// readArgv0 notes argv[0] as it is now, which needs the thread to be waiting.
func (t *thread) readArgv0() {
	args := append(t.readList("cmdline"), "")
	t.argv0 = args[0]
	if !t.runByLoader() {
		return
	}
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg+"=", "--argv0=") }); i > 0 {
		t.argv0 = args[i+1]
		if _, value, joined := strings.Cut(args[i], "="); joined { // only musl takes that form
			t.argv0 = value
		}
	}
}

func (im *image) runByLoader() bool {
	return im.program == 0 || im.loader != 0 && im.loader < im.program
}

// hideArgv0 puts the program's path in place of an argv[0] that is not its name.
func (t *thread) hideArgv0(message string) string {
	name, file := path.Base(t.argv0), t.exe
	if program := t.byID[t.program]; program != nil && t.runByLoader() {
		file = program.Path
	}
	if t.KeepArgs || t.argv0 == "" || name == path.Base(file) || name == path.Base(t.execName) {
		return message
	}
	message = " " + message
	for _, end := range []string{":", ")", " not found"} {
		message = strings.ReplaceAll(message, " "+t.argv0+end, " "+file+end)
	}
	return message[1:]
}
