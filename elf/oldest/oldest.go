// Package oldest works out the oldest release of each library that some files can
// live with, from the symbol versions that they require.
package oldest

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Need is a symbol version that a file requires of a library.
type Need struct {
	Library string `json:"library"`
	Version string `json:"version"`
	File    string `json:"file"`
	Symbol  string `json:"symbol"` // empty when no symbol is known to have the version
}

// glibc stands for any of its libraries, which come as one.
const glibc = "glibc"

// Set keeps the newest need of each series of versions. The zero value is empty.
type Set struct{ newest map[series]Need }

// series is the versions that differ only in their number, such as GLIBCXX_3.4.*.
type series struct{ library, prefix string }

// Add takes in a need. Of equal ones the first stays, unless it names no symbol.
func (s *Set) Add(need Need) {
	prefix, number := split(need.Version)
	if strings.HasPrefix(prefix, "GLIBC_") && !strings.HasPrefix(need.Library, "libgcc") {
		need.Library = glibc
	}
	key := series{need.Library, prefix}
	old, known := s.newest[key]
	_, oldNumber := split(old.Version)
	if order := compareNumbers(number, oldNumber); !known || order > 0 || order == 0 && old.Symbol == "" && need.Symbol != "" {
		if s.newest == nil {
			s.newest = map[series]Need{}
		}
		s.newest[key] = need
	}
}

// Reset empties the set, and keeps its room.
func (s *Set) Reset() { clear(s.newest) }

// Needs gives the newest need of each series, glibc's first.
func (s *Set) Needs() []Need {
	keys := slices.SortedFunc(maps.Keys(s.newest), func(a, b series) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.library, b.library), cmp.Compare(a.prefix, b.prefix))
	})
	needs := make([]Need, len(keys))
	for i, key := range keys {
		needs[i] = s.newest[key]
	}
	return needs
}

func (s series) rank() int {
	switch {
	case s.library == glibc:
		return 0
	case strings.HasPrefix(s.library, "libstdc++"):
		return 1
	}
	return 2
}

// split parts a version from the number that ends it: OPENSSL_1_1_0 has 1_1_0.
func split(version string) (prefix, number string) {
	start := len(version)
	for i := start - 1; i >= 0; i-- {
		if c := version[i]; '0' <= c && c <= '9' {
			start = i
		} else if c != '.' && c != '_' {
			break
		}
	}
	return version[:start], version[start:]
}

// compareNumbers compares part by part, so that 2.10 comes after 2.9.
func compareNumbers(a, b string) int {
	for a != "" && b != "" {
		var x, y int
		x, a = firstPart(a)
		y, b = firstPart(b)
		if x != y {
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}

func firstPart(number string) (part int, rest string) {
	end := 0
	for end < len(number) && number[end] != '.' && number[end] != '_' {
		end++
	}
	part, _ = strconv.Atoi(number[:end]) // too large a number is the largest
	return part, number[min(end+1, len(number)):]
}
