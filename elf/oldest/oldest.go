// Package oldest works out the oldest release of each library that some files can
// live with, from the symbol versions that they require.
package oldest

import (
	"cmp"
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

// Library is the name under which a [Set] lists a library that has a version.
func Library(name, version string) string {
	if strings.HasPrefix(version, "GLIBC_") && !strings.HasPrefix(name, "libgcc") {
		return glibc
	}
	return name
}

// Set keeps the newest need of each series of versions. The zero value is empty.
type Set struct {
	newest []entry
	index  map[series]int
}

type entry struct {
	Need
	series
	number string
}

// series is the versions that differ only in their number, such as GLIBCXX_3.4.*.
type series struct{ library, prefix string }

// Add takes in a need. Of equal ones the first stays, unless it names no symbol.
func (s *Set) Add(need Need) {
	prefix, number := split(need.Version)
	need.Library = Library(need.Library, need.Version)
	e := entry{need, series{need.Library, prefix}, number}
	i, known := s.index[e.series]
	if !known {
		if s.index == nil {
			s.index = map[series]int{}
		}
		s.index[e.series], s.newest = len(s.newest), append(s.newest, e)
		return
	}
	if order := compareNumbers(number, s.newest[i].number); order > 0 || order == 0 && s.newest[i].Symbol == "" && need.Symbol != "" {
		s.newest[i] = e
	}
}

// Reset empties the set, and keeps its room.
func (s *Set) Reset() {
	s.newest = s.newest[:0]
	clear(s.index)
}

// Needs gives the newest need of each series, glibc's first.
func (s *Set) Needs() []Need {
	needs := make([]Need, len(s.newest))
	for i := range s.newest {
		needs[i] = s.newest[i].Need
	}
	slices.SortFunc(needs, func(a, b Need) int {
		if a.Library != b.Library {
			return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Library, b.Library))
		}
		x, _ := split(a.Version)
		y, _ := split(b.Version)
		return cmp.Compare(x, y)
	})
	return needs
}

func (n Need) rank() int {
	switch {
	case n.Library == glibc:
		return 0
	case strings.HasPrefix(n.Library, "libstdc++"):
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
