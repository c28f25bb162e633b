package text

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"ldtui/elf/inspect"
	"ldtui/elf/search"
	"ldtui/trace"
	"ldtui/trace/words"
)

func (p inspection) linked(r *inspect.Report) {
	for _, warning := range r.Warnings {
		p.line("warning: ", Safe(warning))
	}
	if r.Linked == nil {
		p.dependencies(r.Dependencies)
		p.problems("Missing:", r)
		return
	}
	p.columns("Summary", linkFacts(r))
	listing(p, "Segments", "address,access,in memory,in file,sections", r.Segments, func(s inspect.Segment) []string {
		return []string{s.Addr.String(), s.Prot, Size(s.Size), Size(s.FileSize), Safe(strings.Join(s.Sections, " "))}
	})
	if !r.Static {
		var places [][]string
		for _, place := range r.SearchPath {
			places = append(places, []string{p.rule(place.Rule, ""), Safe(place.Path) + after("  skipped: ", place.Skipped)})
		}
		p.columns("Search path", places)
		p.line("\nDependencies, predicted")
		p.dependencies(r.Dependencies)
		p.line("\n", strings.TrimSuffix(OldestVersions(r.Oldest), "\n"))
		listing(p, "Imports, with predicted providers", "provider,symbol", r.Imports, p.importCells)
	}
	listing(p, "PLT entries", "stub,slot,type,symbol", r.PLT, func(e inspect.PLTEntry) []string {
		return []string{e.Addr.String(), e.Slot.String(), e.Type, p.names.Symbol(e.Symbol)}
	})
	listing(p, "Exports", "address,size,type,binding,symbol", r.Exports, func(s *inspect.Symbol) []string {
		return []string{s.Value.String(), decimal(s.Size), s.Type, s.Bind, p.definition(s)}
	})
}

// WriteProblems prints what a file would miss, and nothing if it would load.
func WriteProblems(out *bytes.Buffer, r *inspect.Report, demangled bool) {
	if r.Tree != nil {
		page := inspection{out, Printer{Mangled: !demangled}}
		page.problems(Safe(r.Path)+" misses:", r)
		if r.NoLoader && len(r.Problems) > 0 {
			page.line("  and any loader for ", r.Machine, ": the system may be for another machine")
		}
	}
}

// maxProblems is how many are printed for one file. One library can lack thousands of symbols.
const maxProblems = 20

func (p inspection) problems(title string, r *inspect.Report) {
	if len(r.Problems) > 0 {
		p.line(title)
	}
	for _, problem := range r.Problems[:min(len(r.Problems), maxProblems)] {
		what := string(problem.Kind) + " " + p.names.Versioned(problem.Name, problem.Version)
		if problem.NeededBy != r.Path {
			what += ", needed by " + Base(problem.NeededBy)
		}
		switch {
		case problem.Kind == inspect.MissingBytes:
			p.line("  its end: ", problem.Detail)
		case problem.Path == nil:
			p.line("  ", what, ": ", Safe(problem.Detail))
		case problem.Kind == inspect.MissingVersion:
			p.line("  ", what, ": not in ", Safe(*problem.Path))
		default:
			p.line("  ", what, ": ", Safe(*problem.Path), " is found, but ", Safe(problem.Detail))
		}
	}
	if more := len(r.Problems) - maxProblems; more > 0 {
		p.line("  and ", words.Number(more), " more; --json lists them all")
	}
}

// Missed names what a file would miss, each thing once. The names outlast the file.
func Missed(r *inspect.Report, demangled bool) []string {
	var things words.Set
	for _, problem := range r.Problems[:min(len(r.Problems), maxProblems)] {
		thing := string(problem.Kind) + " " + Printer{Mangled: !demangled}.Versioned(problem.Name, problem.Version)
		if problem.Kind == inspect.MissingVersion {
			thing += " in " + Safe(*problem.Path)
		}
		things.Add(thing)
	}
	return things.Names
}

// CheckVerdict sums up a check of some files. It is given how many of them each thing is [Missed] by.
func CheckVerdict(files, failing int, missed map[string]int) string {
	const manyFiles, mostThings = 10, 5
	var common strings.Builder
	things := slices.SortedFunc(maps.Keys(missed), func(a, b string) int { return cmp.Or(missed[b]-missed[a], cmp.Compare(a, b)) })
	for _, thing := range things[:min(len(things), mostThings)] {
		if failing >= manyFiles && missed[thing] > 1 {
			common.WriteString("  " + thing + ", by " + words.Count(missed[thing], "file") + "\n")
		}
	}
	verdict := either(failing == 0, "nothing is missing", words.Number(failing)+" would miss something")
	return after("Most often missed:\n", common.String()) + "Checked " + words.Count(files, "file") + ": " + verdict + ".\n"
}

func (p inspection) rule(rule search.Rule, owner string) string {
	if rule == search.RuleRPath || rule == search.RuleRunPath {
		return string(rule) + after(" of ", Base(owner))
	}
	return p.names.Rule(trace.Rule(rule), 0)
}

func linkFacts(r *inspect.Report) [][]string {
	rows := [][]string{
		{"interpreter", either(r.Static, "none: no loader runs", Safe(r.Interpreter))},
		{"soname", Safe(r.Soname)},
		{"RPATH", Safe(r.RPath)},
		{"RUNPATH", Safe(r.RunPath)},
		{"binding", r.Binding + after(": ", r.BindingWhy)},
		{"RELRO", r.Relro},
		{"flags", strings.Join(r.Flags, " ")},
		{"stack", when(r.ExecStack, "executable")},
		{"thread-local data", when(r.TLSSize > 0, Size(r.TLSSize))},
		{"versions", Safe(strings.Join(r.Versions, " "))},
		{"build ID", r.BuildID},
	}
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}

func (p inspection) importCells(i inspect.Import) []string {
	provider := "left to run time"
	if i.Provider != nil {
		provider = Base(*i.Provider)
	}
	return []string{provider, p.names.Versioned(i.Name, i.Version) + when(i.Weak, " (weak)") + when(i.Copied, " (copied)")}
}

// maxTreeDepth keeps the output of a very deep tree in line with its size.
const maxTreeDepth = 100

// dependencies draws the tree. It writes straight out, since a folder has thousands.
func (p inspection) dependencies(needs []inspect.Dependency) {
	if len(needs) == 0 {
		p.line("  none")
	}
	p.branches(needs, append(make([]byte, 0, 64), "  "...), 1, treeWidth(needs, 1))
}

// treeWidth is that of the column of names.
func treeWidth(needs []inspect.Dependency, depth int) (width int) {
	for i := range needs {
		if own := 2*depth + utf8.RuneCountInString(Safe(needs[i].Name)); own <= maxColumnWidth {
			width = max(width, own, treeWidth(needs[i].Needs, depth+1))
		}
	}
	return width
}

func (p inspection) branches(needs []inspect.Dependency, indent []byte, depth, width int) {
	for i := range needs {
		d, last := &needs[i], i == len(needs)-1
		p.out.Write(indent)
		p.write(either(last, "└ ", "├ "))
		p.pad(Safe(d.Name), width-2*depth)
		if d.Path == nil {
			p.line(Safe(d.Problem))
		} else {
			p.write(Safe(*d.Path), "  (", when(d.Preload, "preloaded, "), when(d.Filtee, "filtee, "), p.rule(d.Rule, d.Owner), ")")
			p.line(after("  but ", Safe(d.Problem)))
		}
		if depth < maxTreeDepth {
			p.branches(d.Needs, append(indent, either(last, "  ", "│ ")...), depth+1, width)
		} else {
			p.branches(d.Needs, indent, depth, width)
		}
	}
}
