package override

import (
	"path"
	"strings"
)

// Glob is a shell pattern in which * matches slashes too.
type Glob string

// special are the bytes that mean something in a Glob.
const special = `*?[\`

// Literal gives the pattern that matches only name.
func Literal(name string) Glob {
	var pattern []byte
	for _, b := range []byte(name) {
		switch {
		case b == '=': // it would end the pattern
			pattern = append(pattern, '?')
		case strings.IndexByte(special, b) >= 0:
			pattern = append(pattern, '\\', b)
		default:
			pattern = append(pattern, b)
		}
	}
	return Glob(pattern)
}

// Match reports whether the whole of a name fits.
func (g Glob) Match(name string) bool {
	if !strings.ContainsAny(string(g), special) {
		return string(g) == name
	}
	matched, _ := path.Match(hideSlashes(string(g)), hideSlashes(name))
	return matched
}

// MatchFile reports whether one of a file's paths fits or, for a pattern without a slash, one of its names.
func (g Glob) MatchFile(paths ...string) bool {
	byName := !strings.Contains(string(g), "/")
	for _, p := range paths {
		if p != "" && (byName && g.Match(path.Base(p)) || !byName && (g.Match(p) || g.Match(path.Clean(p)))) {
			return true
		}
	}
	return false
}

func (g Glob) valid() bool {
	_, err := path.Match(hideSlashes(string(g)), "")
	return err == nil
}

// hideSlashes uses the one byte that no name has.
func hideSlashes(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
