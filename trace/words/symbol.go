package words

import (
	"strings"

	"github.com/ianlancetaylor/demangle"

	"ldtui/trace"
)

// The time to demangle grows with the square of a name's nesting, and a short name that
// refers to its own parts can stand for gigabytes. Longer names stay mangled, and longer
// results are cut.
const (
	maxMangled       = 4096
	maxDemangledLog2 = 12
)

func demangled(symbol string, options ...demangle.Option) string {
	name, _ := strings.CutSuffix(symbol, trace.StubSuffix)
	if len(name) > maxMangled || !strings.HasPrefix(name, "_Z") && !strings.HasPrefix(name, "_R") {
		return symbol
	}
	return demangle.Filter(name, append(options, demangle.MaxLength(maxDemangledLog2))...) + symbol[len(name):]
}

// Demangle gives a C++ or Rust symbol as its source spells it, and any other as it is.
func Demangle(symbol string) string { return demangled(symbol) }

// WithoutParameters is Demangle without a function's parameters, such as "ns::parse<int>".
func WithoutParameters(symbol string) string { return demangled(symbol, demangle.NoParams) }

// Qualified is Demangle without parameters and template arguments, such as "ns::parse".
func Qualified(symbol string) string {
	return demangled(symbol, demangle.NoParams, demangle.NoTemplateParams)
}

// Brief is Demangle, or Qualified where that would fill a line.
func Brief(symbol string) string {
	const fits, most = 48, 200
	name := Demangle(symbol)
	if len(name) > fits {
		name = Qualified(symbol)
	}
	if len(name) > most {
		return strings.ToValidUTF8(name[:most], "") + "…"
	}
	return name
}

// Exact gives a symbol as the source spells it and as the file does.
func Exact(symbol string) string {
	if len(symbol) > maxMangled {
		return Brief(symbol)
	}
	if name := Demangle(symbol); name != symbol {
		return name + " [" + symbol + "]"
	}
	return Spelled(symbol)
}

// Concise is Exact, or Brief where that would swamp a sentence.
func Concise(symbol string) string {
	const fits = 120
	if name := Exact(symbol); len(name) <= fits {
		return name
	}
	return Brief(symbol)
}

// Symbols is ListUpTo for mangled names.
func Symbols(limit int, symbols []string) string { return ListFunc(limit, symbols, Brief) }

// Versioned appends a symbol's version, if it has one.
func Versioned(symbol, version string) string {
	if version == "" {
		return symbol
	}
	return symbol + "@" + version
}
