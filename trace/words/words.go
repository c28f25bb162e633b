// Package words spells the names, numbers and lists in ldtui's sentences. Unless it
// quotes a name it leaves its bytes as they are, to be made safe where they are printed.
package words

import (
	"strconv"
	"strings"
	"time"
)

// MaxListed is the most names that a sentence lists.
const MaxListed = 6

// Number gives a count with its thousands marked, such as "42,000".
func Number(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Count gives a number of things, such as "1 library" or "3 libraries".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"), strings.HasSuffix(noun, "py"), strings.HasSuffix(noun, "cy"):
		noun = noun[:len(noun)-1] + "ies"
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Agree picks the form of a word that suits n subjects.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List joins names as prose does, and counts those past MaxListed.
func List(names []string) string { return ListUpTo(MaxListed, names) }

// ListUpTo is List with another limit.
func ListUpTo(limit int, names []string) string {
	return ListFunc(limit, names, func(name string) string { return name })
}

// ListFunc is ListUpTo for any things, and asks for the names only of those that it shows.
func ListFunc[T any](limit int, things []T, name func(T) string) string {
	n := len(things)
	if n == 0 {
		return "nothing"
	}
	shown, last := limit, Number(n-limit)+" more"
	if n <= limit+1 {
		shown, last = n-1, name(things[n-1])
	}
	if shown == 0 {
		return last
	}
	names := make([]string, shown)
	for i := range names {
		names[i] = name(things[i])
	}
	return strings.Join(names, ", ") + " and " + last
}

// Set is a list of distinct names, in the order they came. The zero value is empty.
type Set struct {
	Names []string
	has   map[string]bool
}

// Add reports whether the name is new.
func (s *Set) Add(name string) bool {
	if s.has[name] {
		return false
	}
	if s.has == nil {
		s.has = map[string]bool{}
	}
	s.has[name], s.Names = true, append(s.Names, name)
	return true
}

// Distinct gives each name once, in the order they came.
func Distinct(names []string) []string {
	var s Set
	for _, name := range names {
		s.Add(name)
	}
	return s.Names
}

// Milliseconds gives a time in one unit, for a column: "0.61 ms".
func Milliseconds(d time.Duration) string {
	return strconv.FormatFloat(d.Seconds()*1e3, 'f', 2, 64) + " ms"
}
