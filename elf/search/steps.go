package search

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ldtui/elf"
)

// Rule is a step of the search. Its values are those of a trace's rules.
type Rule string

// The rules.
const (
	RulePath        Rule = "path" // the name has a slash
	RuleRPath       Rule = "RPATH"
	RuleLibraryPath Rule = "LD_LIBRARY_PATH"
	RuleRunPath     Rule = "RUNPATH"
	RuleCache       Rule = "cache"
	RuleDefault     Rule = "default"
	RuleUnknown     Rule = "unknown"
)

// Object is a loaded program or library, as far as it steers the search.
type Object struct {
	ID int // for the caller's use
	// Path gives $ORIGIN. It is absolute: the program's with its symbolic links
	// resolved, and a library's as it was opened.
	Path string
	// NeededBy is the object whose DT_NEEDED first brought this one in. It is
	// nil for the program and for what dlopen or a preload named.
	NeededBy *Object

	RPath, RunPath string
	HasRunPath     bool // even an empty one turns RPATH off
	NoDefaults     bool // linked with -z nodefaultlib
}

// NewObject takes the search paths from a file.
func NewObject(id int, path string, file *elf.File, neededBy *Object) *Object {
	return &Object{
		ID: id, Path: path, NeededBy: neededBy,
		RPath: strings.Clone(file.RPath()), RunPath: strings.Clone(file.RunPath()),
		HasRunPath: file.Has(elf.TagRunPath), NoDefaults: file.HasFlag("NODEFLIB"),
	}
}

// Request asks for a library.
type Request struct {
	Name    string
	By      *Object // nil stands for the program
	Dlopen  bool
	Preload bool
}

// Step is one place to look.
type Step struct {
	Rule  Rule
	Owner *Object // whose RPATH or RUNPATH it is
	Entry string  // as written there
	// Dir is the folder, with its tokens expanded; "." for an empty entry. The
	// loader tries its hwcaps subfolders first. It is empty for the cache and
	// for a path.
	Dir string
	// File is the file to try, for the cache and for a path.
	File string
	// Skipped says why the loader does not take this step, if it does not.
	Skipped string

	hwcaps bool // see [CacheEntry.Hwcaps]
}

// Steps lists the places to look in order, along with those that a user might
// expect but the loader skips. The cache gives a step for each of its entries.
func (p *Process) Steps(r Request) []Step {
	return p.appendSteps(make([]Step, 0, 2+len(p.Defaults())), r)
}

func (p *Process) appendSteps(steps []Step, r Request) []Step {
	by := cmp.Or(r.By, p.Program, &Object{})
	switch {
	case strings.Contains(r.Name, "/") && p.Musl:
		return append(steps, Step{Rule: RulePath, Entry: r.Name, File: r.Name})
	case strings.Contains(r.Name, "/"):
		file, skipped := p.expand(r.Name, by)
		return append(steps, Step{Rule: RulePath, Entry: r.Name, File: file, Skipped: skipped})
	case p.Musl && r.Dlopen:
		return p.muslSteps(steps, p.Program) // whoever called
	case p.Musl:
		return p.muslSteps(steps, by)
	}
	return p.glibcSteps(steps, r, by)
}

// The reasons to skip a step.
const (
	SkipRunPath      = "RPATH is ignored when the object that asks has a RUNPATH"
	SkipOwnRunPath   = "an object's RPATH is ignored when it also has a RUNPATH"
	SkipNotInherited = "RUNPATH serves only its owner's direct dependencies"
	SkipSecure       = "ignored in a set-user-ID or otherwise privileged program"
	SkipNoDefaults   = "the object that asks was linked with -z nodefaultlib"
	SkipNotCached    = "the cache has no entry for this name"
	SkipInhibited    = "the loader was run with --inhibit-rpath for its owner"
	SkipNoCache      = "the loader was run with --inhibit-cache"
	SkipToken        = "musl ignores a search path with any token but $ORIGIN"
)

// maxChain bounds the walk up [Object.NeededBy].
const maxChain = 4096

// chain lists an object and those that led to it, ending with the program.
func (p *Process) chain(o *Object) []*Object {
	var chain []*Object
	for ; o != nil && o != p.Program && len(chain) < maxChain; o = o.NeededBy {
		chain = append(chain, o)
	}
	if p.Program != nil {
		chain = append(chain, p.Program)
	}
	return chain
}

func when(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

func (p *Process) glibcSteps(steps []Step, r Request, by *Object) []Step {
	chain := p.chain(by)
	for _, o := range chain {
		skipped := cmp.Or(when(o.HasRunPath, SkipOwnRunPath), when(by.HasRunPath, SkipRunPath))
		steps = p.appendGlibcList(steps, Step{Rule: RuleRPath, Owner: o, Skipped: skipped}, o.RPath)
	}
	libraryPath := strings.Join(p.SplitLibraryPath(p.LibraryPath), ":")
	steps = p.appendGlibcList(steps, Step{Rule: RuleLibraryPath, Skipped: when(p.Secure, SkipSecure)}, libraryPath)
	for _, o := range chain {
		steps = p.appendGlibcList(steps, Step{Rule: RuleRunPath, Owner: o, Skipped: when(o != by, SkipNotInherited)}, o.RunPath)
	}

	cached, noCache := p.Cached(r.Name), when(p.InhibitCache, SkipNoCache)
	if len(cached) == 0 {
		steps = append(steps, Step{Rule: RuleCache, Skipped: cmp.Or(noCache, SkipNotCached)})
	}
	for _, e := range cached {
		skipped := cmp.Or(noCache, when(r.Preload && p.Secure, SkipSecure), when(by.NoDefaults && p.trusted(e.Path), SkipNoDefaults))
		steps = append(steps, Step{Rule: RuleCache, File: e.Path, Skipped: skipped, hwcaps: e.Hwcaps})
	}
	return p.appendDefaults(steps, when(by.NoDefaults, SkipNoDefaults))
}

func (p *Process) appendDefaults(steps []Step, skipped string) []Step {
	for _, dir := range p.Defaults() {
		steps = append(steps, Step{Rule: RuleDefault, Entry: dir, Dir: dir, Skipped: skipped})
	}
	return steps
}

// appendGlibcList adds a step like the given one for each distinct folder of a list.
func (p *Process) appendGlibcList(steps []Step, like Step, list string) []Step {
	if list == "" {
		return steps
	}
	if owner := like.Owner; owner != nil && !p.Secure && p.InhibitsRPath(when(owner != p.Program, owner.Path)) {
		like.Skipped = cmp.Or(like.Skipped, SkipInhibited)
	}
	seen := map[string]bool{}
	for entry := range strings.SplitSeq(list, ":") {
		dir, skipped := p.expand(entry, cmp.Or(like.Owner, p.Program, &Object{}))
		dir = trimSlashes(dir)
		if seen[dir] {
			continue
		}
		seen[dir] = true
		step := like
		step.Entry, step.Dir, step.Skipped = entry, cmp.Or(dir, "."), cmp.Or(like.Skipped, skipped)
		steps = append(steps, step)
	}
	return steps
}

func trimSlashes(dir string) string {
	if dir == "" {
		return ""
	}
	return cmp.Or(strings.TrimRight(dir, "/"), "/")
}

// trusted reports whether a path lies in or below a default folder.
func (p *Process) trusted(name string) bool {
	name = path.Clean(name) + "/"
	return slices.ContainsFunc(p.Defaults(), func(dir string) bool { return strings.HasPrefix(name, dir+"/") })
}

func (p *Process) muslSteps(steps []Step, by *Object) []Step {
	for _, dir := range p.SplitLibraryPath(p.LibraryPath) {
		steps = append(steps, Step{Rule: RuleLibraryPath, Entry: dir, Dir: dir, Skipped: when(p.Secure, SkipSecure)})
	}
	for _, o := range p.chain(by) {
		rule, list := RuleRPath, o.RPath
		if o.HasRunPath {
			rule, list = RuleRunPath, o.RunPath
		}
		origins := strings.Count(list, "$ORIGIN") + strings.Count(list, "${ORIGIN}")
		skipped := cmp.Or(
			when(origins != strings.Count(list, "$"), SkipToken),
			when(origins > 0 && p.Secure && o == p.Program, SkipSecure),
		)
		for _, entry := range splitAny(list, ":\n") {
			dir := strings.NewReplacer("$ORIGIN", path.Dir(o.Path), "${ORIGIN}", path.Dir(o.Path)).Replace(entry)
			steps = append(steps, Step{Rule: rule, Owner: o, Entry: entry, Dir: dir, Skipped: skipped})
		}
	}
	return p.appendDefaults(steps, "")
}

// Ordinary reports whether a request's steps depend on its name alone, and not on who asks.
func (p *Process) Ordinary(r Request) bool {
	return p.Settled(r, false) && r.By.RPath == "" && r.By.RunPath == "" && !r.By.NoDefaults && !r.By.HasRunPath
}

// Settled reports whether the objects that led to the one that asks have no say in a search. They
// come too late for one that ends in its own RPATH or RUNPATH.
func (p *Process) Settled(r Request, inOwnPath bool) bool {
	if r.By == nil || r.Preload || p.Secure || strings.Contains(r.Name, "$") || strings.Contains(p.LibraryPath, "$") {
		return false
	}
	if inOwnPath || r.By.HasRunPath && !p.Musl {
		return true
	}
	lends := func(o *Object) bool { return o != nil && o != r.By && (o.RPath != "" || p.Musl && o.RunPath != "") }
	for o := r.By; o != nil; o = o.NeededBy {
		if lends(o) {
			return false
		}
	}
	return !lends(p.Program)
}
