package evidence

import (
	"path"
	"slices"
	"strings"

	"ldtui/trace"
)

// maxPrefixes bounds the folders whose installation is remembered.
const maxPrefixes = 4096

// installation gives the prefix that an installer filled and that a folder lies under, or nothing.
// It goes by the layout: a folder of libraries beside one of data, and no sources.
func (d *disk) installation(dir string) string {
	if dir == "/" || dir == "." {
		return ""
	}
	prefix, known := d.prefixes[dir]
	if known {
		return prefix
	}
	parent := path.Dir(dir)
	has := func(name string) bool { return d.stat(path.Join(parent, name)) != nil }
	switch base := path.Base(dir); {
	case parent == "/" || parent == "/usr/local" || path.Base(parent) == ".local": // where users install their own work
	case has("conda-meta"):
		prefix = parent
	case slices.Contains([]string{"lib", "lib64", "libexec", "bin", "sbin"}, base) && (has("share") || has("legal")) &&
		!slices.ContainsFunc([]string{".git", "src", "Makefile", "CMakeCache.txt", "build.ninja"}, has):
		prefix = parent
	default:
		prefix = d.installation(parent)
	}
	if len(d.prefixes) >= maxPrefixes {
		clear(d.prefixes)
	}
	d.prefixes[dir] = prefix
	return prefix
}

// isOwn reports whether a file is the user's, as opposed to installed. It tells of each installation once in a program.
func (g *Gatherer) isOwn(p *process, name string) bool {
	name = path.Clean(name)
	if trace.IsSystemFile(name) {
		return false
	}
	prefix := p.disk.installation(path.Dir(name))
	if prefix != "" && !slices.Contains(p.prefixes, prefix) {
		p.prefixes = append(slices.Clip(p.prefixes), strings.Clone(prefix))
		g.installations = append(g.installations, &trace.Installation{Prefix: p.prefixes[len(p.prefixes)-1]})
	}
	return prefix == "" && trace.InstallationByName(name) == ""
}

// placeFiles looks for the installations of the files that evidence names.
func (g *Gatherer) placeFiles(p *process) {
	for _, found := range g.found {
		switch found := found.(type) {
		case *trace.Rival:
			g.isOwn(p, found.Place.Path)
		case *trace.Unmet:
			for _, miss := range found.Near {
				g.isOwn(p, miss.Place.Path)
			}
		case *trace.Undefined:
			for _, missing := range found.Symbols {
				for _, lead := range missing.Leads {
					g.isOwn(p, lead.Path)
				}
			}
		}
	}
}
