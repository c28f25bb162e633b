package evidence

import (
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// name is a symbol, with what the source code calls it.
type name struct {
	symbol     string
	qualified  string // without parameters or ABI tags, such as "ns::parse"
	identifier string // its last part, which every mangling of it contains
}

// withoutABI takes out of a demangled name what tells builds of the C++ library apart.
var withoutABI = strings.NewReplacer("[abi:cxx11]", "", "__cxx11::", "", "__1::", "")

// abbreviated spells types as the manglings that have a short form for them do.
var abbreviated = strings.NewReplacer(
	"basic_string<char,std::char_traits<char>,std::allocator<char>>", "string",
	"basic_istream<char,std::char_traits<char>>", "istream",
	"basic_ostream<char,std::char_traits<char>>", "ostream",
	"basic_iostream<char,std::char_traits<char>>", "iostream",
)

// signature gives a C++ symbol in a form that all builds of its source share.
func signature(symbol string) string {
	return abbreviated.Replace(strings.ReplaceAll(withoutABI.Replace(words.Demangle(symbol)), " ", ""))
}

func parseName(symbol string) name {
	n := name{symbol: symbol, qualified: symbol}
	if isCXX(symbol) {
		n.qualified = withoutABI.Replace(words.Qualified(symbol))
	}
	for part := range strings.FieldsFuncSeq(n.qualified, func(r rune) bool { return r == ':' || r == ' ' || r == '~' }) {
		if !strings.HasPrefix(part, "operator") {
			n.identifier = part
		}
	}
	return n
}

func isCXX(symbol string) bool { return strings.HasPrefix(symbol, "_Z") }

// mismatch says how another symbol differs from this one, if its source could
// have the same name. It is empty otherwise.
func (n name) mismatch(symbol string) trace.Cause {
	if symbol == n.symbol || n.identifier == "" || !strings.Contains(symbol, n.identifier) || parseName(symbol).qualified != n.qualified {
		return ""
	}
	switch {
	case isCXX(symbol) != isCXX(n.symbol):
		return trace.CauseMangled
	case abiMark(symbol) != abiMark(n.symbol) && signature(symbol) == signature(n.symbol):
		return trace.CauseStringABI
	}
	return trace.CauseSignature
}

// abiMark gives the mark that a build of the C++ library leaves in a symbol.
func abiMark(symbol string) string {
	for _, mark := range [...]string{"cxx11", "St3__1"} {
		if strings.Contains(symbol, mark) {
			return mark
		}
	}
	return ""
}
