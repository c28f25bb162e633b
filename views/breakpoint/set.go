package breakpoint

import (
	"fmt"
	"slices"

	"ldtui/trace"
	"ldtui/views/timeline"
)

// Set is some breakpoints. No method changes its elements, so another goroutine may keep a copy.
type Set []Breakpoint

// ParseSet reads the values of a --break flag.
func ParseSet(specs []string) (Set, error) {
	var set Set
	for _, spec := range specs {
		b, err := Parse(spec)
		if err != nil {
			return nil, fmt.Errorf("--break: %w", err)
		}
		set = append(set, b)
	}
	return set, nil
}

// Toggle adds a breakpoint, or removes it if it is there.
func (s *Set) Toggle(b Breakpoint) (added bool) {
	if i := slices.Index(*s, b); i >= 0 {
		*s = slices.Concat((*s)[:i], (*s)[i+1:])
		return false
	}
	*s = append(slices.Clip(*s), b)
	return true
}

// Hit finds a breakpoint that stops at an event of a timeline.
func (s Set) Hit(tl *timeline.Timeline, e trace.Event) (Breakpoint, bool) {
	for _, b := range s {
		if b.Matches(tl, e) {
			return b, true
		}
	}
	return Breakpoint{}, false
}

// Match picks the events of a timeline that any of them stops at.
func (s Set) Match(tl *timeline.Timeline) timeline.Match {
	return func(e trace.Event) bool {
		_, hit := s.Hit(tl, e)
		return hit
	}
}

// Writes picks the symbols whose slots a live run has to watch. It is nil if there are none.
func (s Set) Writes() func(symbol string) bool {
	writes := slices.DeleteFunc(slices.Clone(s), func(b Breakpoint) bool { return b.kind != "write" })
	if len(writes) == 0 {
		return nil
	}
	return func(symbol string) bool {
		return slices.ContainsFunc(writes, func(b Breakpoint) bool { return b.namesSymbol(symbol) })
	}
}
