package trace

import (
	"path"
	"strings"
)

// Topic is what a loader complains of.
type Topic uint8

// The topics of a complaint.
const (
	AboutFile       Topic = iota // a file that cannot be found, read or mapped, or anything else
	AboutSymbol                  // an undefined symbol
	AboutVersion                 // a symbol version that a library lacks
	AboutNoVersions              // a library without any; only a warning
	AboutStaticTLS
	AboutPreload
	AboutCopySize
)

// Complaint is the text of a [Message] or of a dl* error, taken apart.
type Complaint struct {
	Topic   Topic
	File    string // the object that it is about, as the loader names it
	Symbol  string
	Version string
	Other   string // the object that needs Version, or that defines the TLS
}

// wordings are glibc's and musl's, most specific first. Each capital in braces
// stands for the field of a Complaint with that initial, and {_} for anything.
var wordings = [...]struct {
	topic   Topic
	pattern string
}{
	{AboutPreload, "{_}object '{F}' from {_} cannot be preloaded{_}"},
	{AboutSymbol, "{F}: undefined symbol: {S}, version {V}"},
	{AboutSymbol, "{F}: undefined symbol: {S}"},
	{AboutSymbol, "{F}: symbol {S}, version {V} not defined in file {_}"},
	{AboutSymbol, "{F}: symbol {S} version {V} not defined in file {_}"},
	{AboutSymbol, "Error relocating {F}: {S}: symbol not found"},
	{AboutSymbol, "Symbol not found: {S}"},
	{AboutVersion, "{F}: version `{V}' not found (required by {O})"},
	{AboutNoVersions, "{F}: weak version `{V}' not found (required by {O})"},
	{AboutNoVersions, "{F}: no version information available (required by {O})"},
	{AboutStaticTLS, "{F}: cannot allocate memory in static TLS block"},
	{AboutStaticTLS, "{F}: cannot load any more object with static TLS"},
	{AboutStaticTLS, "Error relocating {F}: {_}: initial-exec TLS resolves to dynamic definition in {O}"},
	{AboutCopySize, "{_}Symbol `{S}' has different size in shared object{_}"},
	{AboutFile, "Error loading shared library {F}: {_}"},
	{AboutFile, "Error relocating {F}: {_}"},
	{AboutFile, "{F}: {_}"},
}

// ParseComplaint takes a loader's error or warning apart.
func ParseComplaint(text string) Complaint {
	for _, occasion := range [...]string{"error while loading shared libraries: ", "symbol lookup error: ", "relocation error: "} {
		if _, rest, ok := strings.Cut(text, occasion); ok {
			text = rest
		}
	}
	for _, w := range wordings {
		if c := (Complaint{Topic: w.topic}); c.scan(w.pattern, text) {
			return c
		}
	}
	return Complaint{}
}

// scan matches text against a pattern, ending each field as early as it can.
func (c *Complaint) scan(pattern, text string) bool {
	literal, pattern, more := strings.Cut(pattern, "{")
	text, ok := strings.CutPrefix(text, literal)
	for ok && more {
		var value string
		field := pattern[0]
		literal, pattern, more = strings.Cut(pattern[len("F}"):], "{")
		if more {
			value, text, ok = strings.Cut(text, literal)
		} else {
			value, ok = strings.CutSuffix(text, literal)
		}
		switch field {
		case 'F':
			c.File = value
		case 'S':
			c.Symbol = value
		case 'V':
			c.Version = value
		case 'O':
			c.Other = value
		}
	}
	return ok
}

// Called reports whether name is how a loader's complaint could refer to the
// object: by its path, perhaps relative to some working directory.
func (l *Load) Called(name string) bool {
	// A loader that is run as a command puts the program's name first, which is not its argv[0].
	_, withoutProgram, _ := strings.Cut(name, ": ")
	return l.hasPath(name) || l.hasPath(withoutProgram)
}

func (l *Load) hasPath(name string) bool {
	if name == "" {
		return false
	}
	name = path.Clean(name)
	if path.IsAbs(name) {
		return path.Clean(l.Path) == name
	}
	return strings.HasSuffix(path.Clean(l.Path), path.Clean("/"+name))
}

// AnswersTo reports whether a DT_NEEDED entry or a version requirement can mean the object by name.
func (l *Load) AnswersTo(name string) bool {
	return name == l.Soname || name == l.Name || name == path.Base(l.Path)
}
