package text

import (
	"bytes"
	"slices"
	"strings"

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
		p.tree(r)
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
		p.columns("Dependencies, predicted", p.dependencyRows(nil, r.Dependencies, ""))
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

func (p inspection) tree(r *inspect.Report) {
	if len(r.Dependencies) > 0 {
		p.rows(p.dependencyRows(nil, r.Dependencies, ""))
	}
	if len(r.Oldest) > 0 {
		p.out.WriteString(OldestVersions(r.Oldest))
	}
	p.problems("Missing:", r)
}

// WriteProblems prints what a file would miss, and nothing if it would load.
func WriteProblems(out *bytes.Buffer, r *inspect.Report, demangled bool) {
	if r.Tree != nil {
		inspection{out, Printer{Mangled: !demangled}}.problems(Safe(r.Path)+" misses:", r)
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

// CheckVerdict sums up a check of some files.
func CheckVerdict(files, failing int) string {
	if failing == 0 {
		return "Checked " + words.Count(files, "file") + ": nothing is missing.\n"
	}
	return "Checked " + words.Count(files, "file") + ": " + words.Number(failing) + " would miss something.\n"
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

// maxTreeIndent keeps the output of a very deep tree in line with its size.
const maxTreeIndent = 200

// dependencyRows draws the tree. A library stands where it is first loaded, and
// later requests for it show only if they fail.
func (p inspection) dependencyRows(rows [][]string, needs []inspect.Dependency, indent string) [][]string {
	needs = slices.DeleteFunc(slices.Clone(needs), func(d inspect.Dependency) bool {
		return indent != "" && d.Rule == inspect.RuleLoaded && d.Problem == ""
	})
	for i, d := range needs {
		last := i == len(needs)-1
		outcome := Safe(d.Problem)
		if d.Path != nil {
			rule := p.rule(d.Rule, d.Owner)
			outcome = Safe(*d.Path) + "  (" + when(d.Preload, "preloaded, ") + when(d.Filtee, "filtee, ") + rule + ")" + after("  but ", outcome)
		}
		rows = append(rows, []string{indent + either(last, "└ ", "├ ") + Safe(d.Name), outcome})
		rows = p.dependencyRows(rows, d.Needs, indent+when(len(indent) < maxTreeIndent, either(last, "  ", "│ ")))
	}
	return rows
}
