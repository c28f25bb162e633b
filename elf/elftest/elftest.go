// Package elftest builds the C fixtures under testdata for tests.
package elftest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ldtui/elf"
)

// Need skips the test unless every tool is installed. Under CI it fails instead.
// A tool is a command's name or the absolute path of any file.
func Need(t testing.TB, tools ...string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	for _, tool := range tools {
		_, err := exec.LookPath(tool)
		if filepath.IsAbs(tool) {
			_, err = os.Stat(tool)
		}
		if err != nil && os.Getenv("CI") != "" {
			t.Fatalf("%s is not installed", tool)
		} else if err != nil {
			t.Skipf("%s is not installed", tool)
		}
	}
}

// startDir is the package's folder, before any test changes directory.
var startDir, _ = os.Getwd()

// Testdata returns the path of the repository's testdata folder, or of a file in it.
func Testdata(elem ...string) string {
	root := startDir
	for root != filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
		root = filepath.Dir(root)
	}
	return filepath.Join(root, "testdata", filepath.Join(elem...))
}

// Case is a fixture that has been built. Its fields come from case.json, whose
// absence means that ./app runs and exits 0.
type Case struct {
	Name  string   `json:"-"` // as given to [Build]
	Dir   string   `json:"-"` // where it was built, and is to be run
	Env   []string `json:"-"` // KEY=VALUE, on top of the test's own
	Story string
	Argv  []string
	Exit  int  // 128+N for death by signal N
	Exact bool // its bindings can be compared with LD_DEBUG's

	Kind     string   // of the finding that explains it
	Mentions []string // what that finding must name
	Cause    string
	Fix      string
}

// Path returns the path of a file in the case's folder.
func (c Case) Path(name string) string { return filepath.Join(c.Dir, name) }

// Command returns the command that runs the case untraced.
func (c Case) Command() *exec.Cmd {
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	return cmd
}

// List names the cases of a group, in the form that [Build] takes.
func List(t testing.TB, group string) []string {
	t.Helper()
	scripts, err := fs.Glob(os.DirFS(Testdata()), group+"/*/build.sh")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no cases in testdata/%s: %v", group, err)
	}
	for i, script := range scripts {
		scripts[i] = path.Dir(script)
	}
	return scripts
}

// Build copies testdata/NAME and the files of testdata/include to a temporary
// folder, and runs build.sh there with env (KEY=VALUE) added to its environment.
//
// Scripts call cc and c++. The variables LDTUI_TEST_CC and LDTUI_TEST_CXX, in
// env or the test's own environment, replace those commands, and
// LDTUI_TEST_FLAGS adds arguments to both: see [CC] and [Flags].
func Build(t testing.TB, name string, env ...string) Case {
	t.Helper()
	Need(t, "sh", "cc")
	if sources, _ := filepath.Glob(Testdata(name, "*.cpp")); len(sources) > 0 {
		Need(t, "c++")
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	check(t, os.CopyFS(dir, os.DirFS(Testdata(name))))
	includes, _ := filepath.Glob(Testdata("include", "*"))
	for _, include := range includes {
		if to := filepath.Join(dir, filepath.Base(include)); !exists(to) {
			data, err := os.ReadFile(include)
			check(t, err)
			check(t, os.WriteFile(to, data, 0o600))
		}
	}

	build := exec.Command("sh", "-c", compilers+". ./build.sh", "./build.sh")
	build.Dir = dir
	build.Env = append(build.Environ(), env...)
	build.Env = append(build.Env, "LDTUI_TEST_BIN="+t.TempDir())
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", name, err, out)
	}
	return readCase(t, name, dir)
}

// compilers puts wrappers named cc and c++ first on the PATH.
const compilers = `
wrap() {
	printf '#!/bin/sh\nPATH=$LDTUI_TEST_PATH\nexec %s "$@" $LDTUI_TEST_FLAGS\n' "$2" >"$LDTUI_TEST_BIN/$1"
	chmod +x "$LDTUI_TEST_BIN/$1"
}
wrap cc "${LDTUI_TEST_CC:-cc}"
wrap c++ "${LDTUI_TEST_CXX:-c++}"
export LDTUI_TEST_PATH="$PATH" PATH="$LDTUI_TEST_BIN:$PATH"
`

// CC is an argument for [Build] that replaces the C compiler.
func CC(command string) string { return "LDTUI_TEST_CC=" + command }

// Flags is an argument for [Build] that adds to every compiler command.
func Flags(flags ...string) string { return "LDTUI_TEST_FLAGS=" + strings.Join(flags, " ") }

const (
	// M32 is the flags that build for i386 with Debian's libc6-dev-i386.
	M32 = "-m32 -idirafter /usr/include/x86_64-linux-gnu"
	// M32Runtime is the file to [Need] before using [M32].
	M32Runtime = "/usr/lib32/crti.o"
)

func readCase(t testing.TB, name, dir string) Case {
	t.Helper()
	file := struct {
		Case
		Variables map[string]string `json:"env"`
	}{Case: Case{Name: name, Dir: dir, Argv: []string{"./app"}}}
	data, err := os.ReadFile(file.Path("case.json"))
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
		check(t, json.Unmarshal(data, &file))
	}
	for _, key := range slices.Sorted(maps.Keys(file.Variables)) {
		file.Env = append(file.Env, key+"="+strings.ReplaceAll(file.Variables[key], "$PWD", dir))
	}
	return file.Case
}

// Output runs a reference tool in the C locale and returns what it prints.
func Output(t testing.TB, tool string, args ...string) string {
	t.Helper()
	Need(t, tool)
	cmd := exec.Command(tool, args...)
	cmd.Env = append(cmd.Environ(), "LC_ALL=C")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// Open reads a program or library.
func Open(t testing.TB, path string) *elf.File {
	t.Helper()
	f, err := elf.Open(path)
	check(t, err)
	return f
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
