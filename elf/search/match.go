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
	reached int // one more than the last step that had an attempt
	passed  []Step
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
	tried, m.passed = path.Clean(tried), nil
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
				return m.reach(steps, i, i+1), true
			}
		case name != m.request.Name:
		case path.Clean(step.Dir) == dir:
			return m.reach(steps, i, i+1), true
		case !m.process.Musl && IsHwcapsFolder(dir, path.Clean(step.Dir)):
			return m.reach(steps, i, i), true // the folder itself is still to come
		}
	}
	return Step{}, false
}

func (m *Matcher) reach(steps []Step, i, next int) Step {
	for _, step := range steps[min(m.reached, i):i] {
		if step.Dir != "" && step.Skipped == "" {
			step.Skipped = SkipKnownMissing
		}
		if step.Skipped != "" {
			m.passed = append(m.passed, step)
		}
	}
	m.reached, m.next = i+1, next
	return steps[i]
}

// SkipKnownMissing is why the loader passes over a folder that no rule keeps it from.
const SkipKnownMissing = "an earlier search found the folder missing"

// Passed lists the steps that the loader left out before the attempt that was labelled last.
func (m *Matcher) Passed() []Step { return m.passed }

// hwcapsFolder holds a subfolder for each level of processor, in any folder
// that glibc searches.
const hwcapsFolder = "glibc-hwcaps"

// IsHwcapsFolder reports whether dir is one of the subfolders that glibc tries
// before parent: glibc-hwcaps/LEVEL, or up to 2.36 a mix of "tls", the platform
// and processor features.
func IsHwcapsFolder(dir, parent string) bool {
	if path.Base(path.Dir(dir)) == hwcapsFolder {
		return path.Dir(path.Dir(dir)) == parent
	}
	for slices.Contains(legacyHwcaps, path.Base(dir)) {
		dir = path.Dir(dir)
		if dir == parent {
			return true
		}
	}
	return false
}

var legacyHwcaps = strings.Fields("tls x86_64 haswell xeon_phi avx512_1 i686 i586 sse2 cmov nosegneg aarch64 atomics cpuid")
