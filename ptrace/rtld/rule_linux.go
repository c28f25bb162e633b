package rtld

import (
	"path/filepath"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/override"
)

// rule is an override, ready to be matched.
type rule struct {
	override.Override
	library, user fileGlob
	file          string // absolute
	applied       bool
}

// rules are a run's overrides, by kind and in the order of the command line.
type rules map[override.Kind][]*rule

// newRules takes relative paths to start at dir.
func newRules(overrides []override.Override, dir string) rules {
	all := rules{}
	for _, o := range overrides {
		r := &rule{Override: o, library: newFileGlob(o.Library, dir), user: newFileGlob(o.User, dir), file: Absolute(dir, o.File)}
		all[o.Kind] = append(all[o.Kind], r)
	}
	return all
}

// IdleOverrides gives those that have not taken effect so far.
func (w *Watcher) IdleOverrides() []override.Override {
	return slices.DeleteFunc(slices.Clone(w.run.Overrides), func(o override.Override) bool {
		return slices.ContainsFunc(w.run.rules[o.Kind], func(r *rule) bool { return r.applied && r.Override == o })
	})
}

func (q *Queue) tookEffect(r *rule, effect trace.Override) {
	r.applied, effect.Flag, effect.Value = true, "--"+string(r.Kind), r.Value()
	q.emit(&effect)
}

// fileGlob is a pattern as the user gave it and, if it has a folder, with that made absolute
// and with its links followed.
type fileGlob []override.Glob

func newFileGlob(g override.Glob, dir string) fileGlob {
	pattern := string(g)
	end := strings.LastIndexByte(pattern[:strings.IndexAny(pattern+"*", `*?[\`)], '/') + 1
	if end == 0 {
		return fileGlob{g}
	}
	folder := Absolute(dir, pattern[:end])
	final, _ := filepath.EvalSymlinks(folder)
	within := func(folder string) override.Glob {
		return override.Literal(strings.TrimSuffix(folder, "/")+"/") + g[end:]
	}
	if final == "" {
		return fileGlob{g, within(folder)}
	}
	return slices.Compact(fileGlob{g, within(folder), within(final)})
}

func (f fileGlob) match(paths ...string) bool {
	return slices.ContainsFunc(f, func(g override.Glob) bool { return g.MatchFile(paths...) })
}

func (f fileGlob) matchObject(o *object) bool {
	return f.match(o.Path, o.Name, o.Soname) || f.match(o.Links...)
}
