package diff

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// move is a folder of run A whose files run B has in another.
type move struct {
	from, to  string
	files     int      // that are the same build in both
	variables []string // that differ only by it
	Difference
}

// moves are the folders that moved between two runs.
type moves struct {
	all      []*move
	replacer *strings.Replacer
}

// findMoves takes a folder to have moved when several files did, and kept their builds.
func findMoves(a, b *run) moves {
	var candidates table[[2]string, move]
	for _, p := range match(a.files(), b.files(), (*library).identity, func(l *library) string { return l.name() + "\x00" + l.build() }) {
		if p.a != nil && p.b != nil && p.a.path != p.b.path {
			from, to := folders(p.a.path, p.b.path)
			candidates.at([2]string{from, to}, move{from: from, to: to}).files++
		}
	}
	m := moves{all: slices.DeleteFunc(candidates.values, func(m *move) bool { return m.files < 2 })}
	var renamings [][2]string
	for i, folder := range m.all {
		token := "\x00" + strconv.Itoa(i)
		renamings = append(renamings, [2]string{folder.from, token}, [2]string{folder.to, token})
	}
	// One of the folders may lie inside another.
	slices.SortStableFunc(renamings, func(x, y [2]string) int { return cmp.Compare(len(y[0]), len(x[0])) })
	var pairs []string
	for _, r := range renamings {
		pairs = append(pairs, r[0]+"/", r[1]+"/", r[0]+":", r[1]+":")
	}
	m.replacer = strings.NewReplacer(pairs...)
	return m
}

// files lists a run's files, each once.
func (r *run) files() []*library {
	var all table[string, library]
	for _, p := range r.programs.values {
		for _, l := range p.libraries.values {
			all.at(l.identity(), *l)
		}
	}
	return all.values
}

// folders drops the end that two paths share.
func folders(a, b string) (from, to string) {
	from, to = path.Clean(a), path.Clean(b)
	for path.Base(from) == path.Base(to) && len(path.Dir(from)) > 1 && len(path.Dir(to)) > 1 {
		from, to = path.Dir(from), path.Dir(to)
	}
	return from, to
}

// neutral gives a text in which both names of each moved folder are the same.
func (m moves) neutral(text string) string { return m.replacer.Replace(text + ":") }

// between gives the move that turns one path, or list of paths, into another; or nil.
func (m moves) between(a, b string) *move {
	if m.neutral(a) != m.neutral(b) {
		return nil
	}
	for _, folder := range m.all {
		if strings.Contains(a, folder.from) && strings.Contains(b, folder.to) {
			return folder
		}
	}
	return nil
}

// differences gives one difference for each move.
func (m moves) differences() []*Difference {
	var all []*Difference
	for _, folder := range m.all {
		d := &folder.Difference
		if len(d.Objects) == 0 && len(folder.variables) == 0 {
			continue
		}
		d.Kind, d.A.Value, d.B.Value = Folder, folder.from, folder.to
		d.Summary = "A folder has moved, and these files in it are the same"
		if names := slices.Compact(slices.Sorted(slices.Values(folder.variables))); len(names) > 0 {
			d.Summary += "; " + strings.Join(names, ", ") + " points to it"
		}
		all = append(all, d)
	}
	return all
}
