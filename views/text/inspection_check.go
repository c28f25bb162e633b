package text

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"ldtui/elf/inspect"
	"ldtui/trace/words"
)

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

// maxLacks is how many are printed for one file. One library can lack thousands of symbols.
const maxLacks = 20

// lack is a problem, with every file in the tree that has it.
type lack struct {
	inspect.Problem
	needers []string
}

// lacksOf gives the first few, and counts the others.
func lacksOf(problems []inspect.Problem) (lacks []lack, more int) {
	index := map[[5]string]int{}
	for _, problem := range problems {
		key := [...]string{string(problem.Kind), problem.Name, problem.Version, problem.Detail, *cmp.Or(problem.Path, new(""))}
		i, known := index[key]
		if !known {
			i, lacks = len(lacks), append(lacks, lack{Problem: problem})
			index[key] = i
		}
		lacks[i].needers = append(lacks[i].needers, problem.NeededBy)
	}
	shown := min(len(lacks), maxLacks)
	return lacks[:shown], len(lacks) - shown
}

func (l lack) name(names Printer) string {
	return string(l.Kind) + " " + names.Versioned(l.Name, l.Version)
}

func (p inspection) problems(title string, r *inspect.Report) {
	const mostNeeders = 2
	if len(r.Problems) == 0 {
		return
	}
	p.line(title)
	lacks, more := lacksOf(r.Problems)
	for _, l := range lacks {
		what := l.name(p.names)
		if len(l.needers) > 1 || l.NeededBy != r.Path {
			what += ", needed by " + words.ListFunc(mostNeeders, l.needers, Base)
		}
		switch {
		case l.Kind == inspect.MissingBytes:
			p.line("  its end: ", l.Detail)
		case l.Path == nil:
			p.line("  ", what, ": ", Safe(l.Detail))
		case l.Kind == inspect.MissingVersion:
			p.line("  ", what, ": not in ", Safe(*l.Path))
		default:
			p.line("  ", what, ": ", Safe(*l.Path), " is found, but ", Safe(l.Detail))
		}
	}
	if more > 0 {
		p.line("  and ", words.Number(more), " more; --json lists them all")
	}
}

// Missed names what a file would miss, each thing once. The names outlast the file.
func Missed(r *inspect.Report, demangled bool) []string {
	var things words.Set
	lacks, _ := lacksOf(r.Problems)
	for _, l := range lacks {
		thing := l.name(Printer{Mangled: !demangled})
		if l.Kind == inspect.MissingVersion {
			thing += " in " + Safe(*l.Path)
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
