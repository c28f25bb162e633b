package evidence

import (
	stdelf "debug/elf"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ldtui/elf"
	"ldtui/trace"
)

// The bounds on the search for variables that were linked twice.
const (
	maxSymtab    = 1 << 17 // symbols read from one file
	maxVariables = 1 << 16 // remembered in a run
	maxPairs     = 256     // files compared in a run
	maxTwins     = 64      // named for one pair
	maxHolders   = 4       // files remembered for one variable
)

// variable identifies a definition across files.
type variable struct {
	name   string
	source string // the source file of a static one
	size   uint64
}

// variables knows which of the user's own files hold each variable.
type variables struct {
	holders map[variable][]*file
	vague   map[string]bool       // plain names that some file has as an inline variable
	pairs   map[[2]*file][]string // what two files have in common
}

// twins tells which variables of a new object an earlier one has too.
func (g *Gatherer) twins(p *process, o *object) {
	first := slices.IndexFunc(p.objects, func(other *object) bool {
		return other.own && other.file != o.file && other.Namespace == o.Namespace
	})
	if first < 0 {
		return
	}
	g.variables.add(p.objects[first].file) // the first waits for a second
	g.variables.add(o.file)
	var compared []*file
	for _, v := range o.file.variables {
		for _, holder := range g.variables.holders[v] {
			if holder == o.file || slices.Contains(compared, holder) || len(p.byFile[holder]) == 0 {
				continue
			}
			compared = append(compared, holder)
			if other, shared := p.byFile[holder][0], g.variables.shared(holder, o.file); len(shared) > 0 && other.Namespace == o.Namespace {
				g.emit(&trace.Twins{Object: o.Object, Other: other.Object, Symbols: shared})
			}
			break
		}
	}
}

func (vs *variables) add(f *file) {
	if f.scanned {
		return
	}
	f.scanned = true
	// Only libc++ tells types apart by the address of their description.
	types := slices.ContainsFunc(f.Needed(), func(name string) bool { return strings.HasPrefix(name, "libc++") })
	source, read := "", 0
	for s := range f.DataSymtab() {
		read++
		if read > maxSymtab || len(vs.holders) >= maxVariables {
			break
		}
		if s.Type() == stdelf.STT_FILE {
			source = s.Name
		}
		isType := types && strings.HasPrefix(s.Name, "_ZTI") && !isInternal(s.Name)
		isState := s.Type() == stdelf.STT_OBJECT && isWritable(f.File, s.Value) || s.TLS()
		if !s.Defined() || s.Size == 0 || !isType && !isState || isToolchains(s.Name, source) {
			continue
		}
		v := variable{name: strings.Clone(s.Name), size: s.Size}
		if s.Local() && !isOnePerProgram(s.Name) {
			v.source = strings.Clone(source)
		}
		if (s.Unique() || s.Weak()) && !isOnePerProgram(v.name) {
			vs.vague[v.name] = true
		}
		f.variables = append(f.variables, v)
		if len(vs.holders[v]) < maxHolders {
			vs.holders[v] = append(vs.holders[v], f)
		}
	}
}

// isToolchains reports whether a symbol belongs to the start files or a language's runtime.
func isToolchains(name, source string) bool {
	if strings.HasPrefix(name, "_Z") {
		return trace.IsStandardCXX(name) || strings.HasPrefix(name, "_ZG") || rustSymbol().MatchString(name)
	}
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, "DW.") || strings.HasPrefix(name, "completed.") ||
		strings.HasPrefix(name, "runtime.") || strings.Contains(name, "@") || strings.HasSuffix(source, ".o")
}

var (
	rustSymbol = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`17h[0-9a-f]{16}E`)
	})
	internalSymbol = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^_ZZ?(N[^L]*)?L[0-9]|_GLOBAL__N_`)
	})
)

func isInternal(name string) bool { return internalSymbol().MatchString(name) }

// isOnePerProgram reports whether C++ promises that a variable exists once.
func isOnePerProgram(name string) bool { return strings.HasPrefix(name, "_Z") && !isInternal(name) }

// shared gives the variables that two files have in common, C++'s singletons first. A plain
// name could be chance, so it counts only if the files have a function in common too.
func (vs *variables) shared(a, b *file) []string {
	key := [2]*file{a, b}
	names, known := vs.pairs[key]
	if known || len(vs.pairs) >= maxPairs {
		return names
	}
	var plain []string
	for _, v := range b.variables {
		if !slices.Contains(vs.holders[v], a) {
			continue
		}
		if isOnePerProgram(v.name) || vs.vague[v.name] {
			names = append(names, v.name)
		} else {
			plain = append(plain, v.name)
		}
	}
	if len(plain) > 0 && shareFunction(a.File, b.File) {
		names = append(names, plain...)
	}
	vs.pairs[key] = names[:min(len(names), maxTwins)]
	return vs.pairs[key]
}

// shareFunction reports whether two files have a function in common. A name alone could be
// an entry point of two plugins, but a size differs between a program and a library.
func shareFunction(a, b *elf.File) bool {
	counts := func(s elf.Symbol) bool {
		return s.Defined() && s.Func() && s.Size > 0 && !isToolchains(s.Name, "") && s.Name != "main"
	}
	functions := map[string]elf.Symbol{}
	for s := range a.Symtab() {
		if counts(s) && len(functions) < maxSymtab {
			functions[s.Name] = s
		}
	}
	for s := range b.Symtab() {
		other, shared := functions[s.Name]
		if shared && counts(s) && (s.Size == other.Size || s.Local() != other.Local() || a.Interpreter() != "" && !s.Local()) {
			return true
		}
	}
	return false
}
