package search

import (
	"path"
	"slices"
	"strings"
)

// Matcher labels the files that a loader tries for one request.
//
// A path alone does not give its rule, since one folder may be on several
// lists. So the attempts are matched, in order, with a subsequence of the steps:
// the loader leaves out the folders that it remembers as missing.
type Matcher struct {
	process *Process
	request Request
	steps   []Step
	next    int
}

// Match starts to follow a request.
func (p *Process) Match(r Request) *Matcher {
	return &Matcher{process: p, request: r, steps: p.Steps(r)}
}

// Label returns the step behind the loader's next attempt, given the path as it
// was passed to open. Its rule is [RuleUnknown] if no step fits.
func (m *Matcher) Label(tried string) Step {
	if len(m.steps) == 1 && m.steps[0].Rule == RulePath {
		return m.steps[0]
	}
	tried = path.Clean(tried)
	if step, ok := m.advance(m.steps, tried); ok {
		return step
	}
	// Which $PLATFORM glibc chose shows only in what it tries.
	if slices.ContainsFunc(m.steps, func(s Step) bool { return strings.Contains(s.Entry, "PLATFORM") }) {
		other := *m.process
		for _, other.Platform = range other.platforms() {
			steps := other.Steps(m.request)
			if step, ok := m.advance(steps, tried); ok {
				m.steps = steps
				return step
			}
		}
	}
	return Step{Rule: RuleUnknown}
}

func (m *Matcher) advance(steps []Step, tried string) (Step, bool) {
	dir, name := path.Dir(tried), path.Base(tried)
	for i := m.next; i < len(steps); i++ {
		switch step := steps[i]; {
		case step.Skipped != "":
		case step.File != "":
			if path.Clean(step.File) == tried {
				m.next = i + 1
				return step, true
			}
		case name != m.request.Name:
		case path.Clean(step.Dir) == dir:
			m.next = i + 1
			return step, true
		case !m.process.Musl && m.process.isHwcapsFolder(dir, path.Clean(step.Dir)):
			m.next = i // the folder itself is still to come
			return step, true
		}
	}
	return Step{}, false
}

// hwcapsFolder holds a subfolder for each level of processor, in any folder
// that glibc searches.
const hwcapsFolder = "glibc-hwcaps"

// isHwcapsFolder reports whether dir is one of the subfolders that glibc tries
// before parent: glibc-hwcaps/LEVEL, or up to 2.36 a mix of "tls", the platform
// and processor features.
func (l *Loader) isHwcapsFolder(dir, parent string) bool {
	if path.Base(path.Dir(dir)) == hwcapsFolder {
		return path.Dir(path.Dir(dir)) == parent
	}
	for {
		switch name := path.Base(dir); name {
		case "tls", "avx512_1", "sse2", "cmov", "atomics", "cpuid", "nosegneg":
		default:
			if !slices.Contains(l.platforms(), name) {
				return false
			}
		}
		if dir = path.Dir(dir); dir == parent {
			return true
		}
	}
}
