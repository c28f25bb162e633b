package profile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// folder is one entry of a search path.
type folder struct {
	path  string
	rule  trace.Rule
	owner string // whose RPATH or RUNPATH names it
}

// addSearches charges each failed attempt, and the time since the one before, to its entry.
func (p *Profile) addSearches(s trace.State) {
	for e := range trace.Own[*trace.Request](s) {
		lookup, _ := s.Lookup(e.Seq)
		attempts := slices.Collect(lookup.Attempts.All())
		var entry folder
		for i, tried := range slices.Backward(attempts) {
			attempt, before := tried.Data.(*trace.Search), e
			if i > 0 {
				before = attempts[i-1]
			}
			if dir := path.Dir(attempt.Path); attempt.Rule != entry.rule || !forHardware(dir, entry.path) {
				entry = folder{dir, attempt.Rule, path.Base("/" + s.Trace().Path(attempt.Owner))}
			}
			took := cmp.Or(attempt.Duration, tried.Time-before.Time)
			p.Times.Search += took
			if attempt.Result != trace.ResultFound {
				p.folders.add(entry, s.Trace().Number(tried.Seq), 1, took)
			} else {
				p.supplied[entry.path] = true
			}
		}
	}
}

// forHardware reports whether dir is one of the subfolders that glibc tries before an entry.
func forHardware(dir, entry string) bool {
	rest, inside := strings.CutPrefix(dir, strings.TrimSuffix(entry, "/")+"/")
	first, _, _ := strings.Cut(rest, "/")
	return inside && slices.Contains([]string{
		"glibc-hwcaps", "tls", "x86_64", "haswell", "xeon_phi", "avx512_1", "i586", "i686", "sse2", "aarch64", "atomics",
	}, first)
}

func (p *Profile) describeFolder(f folder, c *Cost, idle int) {
	list := words.TheRule(f.rule, f.owner)
	c.Name, c.Detail = f.path, words.Count(c.Count, "failed open")
	switch f.rule {
	case trace.RuleLibraryPath, trace.RuleRPath, trace.RuleRunPath:
		c.Detail += ", " + string(f.rule)
	case trace.RuleDefault:
		c.Advice = "Run ldconfig, so that the cache knows the libraries in the default folders."
		return
	default:
		c.Advice = "Ask only for files that are there."
		return
	}
	switch {
	case p.supplied[f.path] && f.rule == trace.RuleLibraryPath:
		c.Advice = "Every request tries it. Name it in the RUNPATH of what needs it instead."
	case p.supplied[f.path]:
		c.Advice = "Keep in " + list + " only the folders that hold its libraries."
	case idle > 1:
		c.Advice = "Take the " + words.Number(idle) + " folders that supplied nothing in this run out of " + list + "."
	default:
		c.Advice = "It supplied nothing in this run: take it out of " + list + "."
	}
}

func (p *Profile) searching() Section {
	idle := map[folder]int{} // the entries that supplied no library, by their list
	for f := range p.folders {
		if !p.supplied[f.path] {
			idle[folder{rule: f.rule, owner: f.owner}]++
		}
	}
	s := p.folders.section(Search, func(f folder, c *Cost) { p.describeFolder(f, c, idle[folder{rule: f.rule, owner: f.owner}]) })
	s.Time = p.Times.Search // with the attempts that succeed
	return s
}
