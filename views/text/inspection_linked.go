package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"ldtui/elf/inspect"
	"ldtui/trace"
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
			places = append(places, []string{ruleLabel(trace.Rule(place.Rule), ""), Safe(place.Path) + after("  skipped: ", place.Skipped)})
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
			rule := ruleLabel(trace.Rule(d.Rule), d.Owner)
			p.write(Safe(*d.Path), "  (", when(d.Preload, "preloaded, "), when(d.Filtee, "filtee, "), rule, ")")
			p.line(after("  but ", Safe(d.Problem)))
		}
		if depth < maxTreeDepth {
			p.branches(d.Needs, append(indent, either(last, "  ", "│ ")...), depth+1, width)
		} else {
			p.branches(d.Needs, indent, depth, width)
		}
	}
}
