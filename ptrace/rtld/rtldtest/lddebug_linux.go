package rtldtest

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/trace"
)

// account is what glibc's loader logged of a run.
type account struct {
	testing.TB
	dir   string
	log   string
	trace *trace.Trace
	names map[string]string
}

// theProgram stands for any program, which the log names by its argv[0].
const theProgram = "<program>"

// CheckAgainstLoader traces a case under LD_DEBUG, and checks that the bindings,
// the objects and the order of initializers agree with glibc's own log.
func CheckAgainstLoader(t testing.TB, c elftest.Case) *trace.Trace {
	t.Helper()
	logs := t.TempDir()
	c.Env = append(slices.Clip(c.Env), "LD_DEBUG=bindings,files", "LD_DEBUG_OUTPUT="+filepath.Join(logs, "log"))
	a := &account{TB: t, dir: c.Dir, trace: Record(t, c), names: map[string]string{}}
	files, _ := filepath.Glob(filepath.Join(logs, "log.*"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		a.log += string(text)
	}
	if !strings.Contains(a.log, "binding file") {
		t.Fatal("the loader logged no binding")
	}
	for _, match := range a.matches(`initialize program: (.*)`) {
		a.names[match[1]] = theProgram
	}
	for _, load := range All[*trace.Load](a.trace) {
		if load.Role == trace.RoleProgram {
			a.names[a.name(load.Path)], a.names[load.Path] = theProgram, theProgram
		}
	}
	a.checkBindings()
	a.checkBases()
	if len(files) == 1 && len(All[*trace.Fork](a.trace)) == 0 {
		a.checkInitializers()
	}
	return a.trace
}

func (a *account) matches(pattern string) [][]string {
	return regexp.MustCompile(pattern).FindAllStringSubmatch(a.log, -1)
}

// name gives one spelling for each file.
func (a *account) name(path string) string {
	if a.names[path] == "" {
		full := path
		if !filepath.IsAbs(path) {
			full = a.dir + "/" + path
		}
		if resolved, err := filepath.EvalSymlinks(full); err == nil {
			full = resolved
		}
		if a.names[full] != "" {
			full = a.names[full]
		}
		a.names[path] = full
	}
	return a.names[path]
}

func (a *account) checkBindings() {
	a.Helper()
	type binding struct{ from, to, symbol string }
	traced, logged, lookedUp := map[binding]bool{}, map[binding]bool{}, map[string]bool{}
	for _, b := range All[*trace.Bind](a.trace) {
		if b.To != 0 {
			traced[binding{a.name(a.trace.Path(b.From)), a.name(a.trace.Path(b.To)), b.Symbol}] = true
		}
	}
	for _, call := range All[*trace.Dlsym](a.trace) {
		lookedUp[call.Symbol] = true
	}
	// Threads and signal handlers write into one another's lines.
	for line := range strings.SplitSeq(a.log, "binding file ") {
		from, line, _ := strings.Cut(line, " [")
		_, line, _ = strings.Cut(line, "] to ")
		to, line, _ := strings.Cut(line, " [")
		_, line, _ = strings.Cut(line, "`")
		if symbol, _, ok := strings.Cut(line, "'"); ok {
			logged[binding{a.name(from), a.name(to), symbol}] = true
		}
	}
	for b := range traced {
		if !logged[b] {
			a.Errorf("the loader did not make the binding %v", b)
		}
	}
	for b := range logged {
		// The log also has dlsym calls, and what glibc looks up for itself.
		own := b.from == theProgram && slices.Contains([]string{"malloc", "calloc", "realloc", "free", "_r_debug"}, b.symbol)
		if !traced[b] && !lookedUp[b.symbol] && !own && (b.from != b.to || !strings.HasPrefix(b.symbol, "_Unwind_")) &&
			a.relocates(b.from, b.symbol) {
			a.Errorf("the trace lacks the binding %v", b)
		}
	}
}

// relocates reports whether a file has a relocation for a symbol, by readelf.
func (a *account) relocates(name, symbol string) bool {
	for _, load := range All[*trace.Load](a.trace) {
		if load.Role != trace.RoleVDSO && a.name(load.Path) == name {
			pattern := regexp.MustCompile(`R_\w+ +[0-9a-f]+ +` + regexp.QuoteMeta(symbol) + `[@\s]`)
			if pattern.MatchString(elftest.Output(a, "readelf", "-W", "-D", "-r", load.Path)) {
				return true
			}
		}
	}
	return false
}

func (a *account) checkBases() {
	a.Helper()
	bases := map[string]bool{}
	for _, load := range All[*trace.Load](a.trace) {
		bases[fmt.Sprintf("%x", load.Base)] = true
	}
	for _, match := range a.matches(`base: 0x0*([0-9a-f]+)`) {
		if !bases[match[1]] {
			a.Errorf("the trace has no object at 0x%s", match[1])
		}
	}
}

func (a *account) checkInitializers() {
	a.Helper()
	var traced, logged []string
	for _, init := range All[*trace.Init](a.trace) {
		if name := a.name(a.trace.Path(init.Object)); name != theProgram {
			traced = append(traced, name)
		}
	}
	for _, match := range a.matches(`calling init: (.+)`) {
		if name := a.name(match[1]); name != theProgram && hasInitializer(name) {
			logged = append(logged, name)
		}
	}
	if !slices.Equal(traced, logged) {
		a.Errorf("the trace initializes\n%v\nthe loader\n%v", traced, logged)
	}
}

// hasInitializer matters because the log names every object, even one without.
func hasInitializer(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	single, _ := file.DynValue(elf.DT_INIT)
	array, _ := file.DynValue(elf.DT_INIT_ARRAY)
	return len(single)+len(array) > 0 || len(file.Sections) == 0
}
