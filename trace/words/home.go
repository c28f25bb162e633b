package words

import "strings"

// Homes are the home folders that are known by name. Those in the usual places need not be listed.
type Homes []string

// Hide replaces each home folder in a text with "~".
func (h Homes) Hide(text string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		if text[i] != '/' {
			continue
		}
		// A compiler's -L, -I and -B take a path with no space.
		starts := i == 0 || !inName(text[i-1]) || i > 1 && text[i-2] == '-' || strings.HasSuffix(text[:i], "/..")
		if n := h.length(text[i:], starts); n > 0 {
			out.WriteString(text[copied:i])
			if i > 0 && inName(text[i-1]) && (i < 2 || text[i-2] != '-') {
				out.WriteByte('/')
			}
			out.WriteByte('~')
			copied, i = i+n, i+n-1
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// length measures the home folder at the start of a text. Within a path, as in a
// backup or under /proc/PID/root, only a known one of two or more parts counts.
func (h Homes) length(text string, startsPath bool) (n int) {
	nameEnd := func(i int) int {
		end := i
		for end < len(text) && inName(text[end]) {
			end++
		}
		return i + len(strings.TrimRight(text[i:end], ".")) // it may end a sentence
	}
	is := func(home string) bool { return strings.HasPrefix(text, home) && nameEnd(len(home)) == len(home) }
	for _, home := range h {
		if home = strings.TrimRight(home, "/"); is(home) && (startsPath || strings.Count(home, "/") > 1) {
			n = max(n, len(home))
		}
	}
	if !startsPath {
		return n
	}
	if is("/root") {
		n = max(n, len("/root"))
	}
	for _, parent := range []string{"/home/", "/var/home/", "/Users/"} {
		if strings.HasPrefix(text, parent) && nameEnd(len(parent)) > len(parent) {
			n = max(n, nameEnd(len(parent)))
		}
	}
	return n
}

func inName(c byte) bool { return c > ' ' && !strings.ContainsRune("/:=,;'\"`()[]<>", rune(c)) }
