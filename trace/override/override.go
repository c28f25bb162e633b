// Package override describes the changes that ldtui can make to what a loader does,
// and reads and spells them as command-line flags.
package override

import (
	"errors"
	"fmt"
	"strings"

	"ldtui/trace"
)

// Kind is the name of an override's flag.
type Kind string

// The kinds of override.
const (
	Use    Kind = "use"     // a request for Library gets File
	Hide   Kind = "hide"    // the loader finds no file that Library matches
	Rebind Kind = "rebind"  // slots for Symbol, in User or everywhere, get Library's definition
	Dlopen Kind = "dlopen"  // dlopen of Library gets the flags Set, and not Clear
	NoASLR Kind = "no-aslr" // addresses are not randomized
)

// Override is one change. Each kind uses only the fields that its description names.
type Override struct {
	Kind       Kind
	Library    Glob
	File       string
	User       Glob
	Symbol     Glob
	Set, Clear trace.OpenFlags
}

// openFlags are those of dlopen that can be changed.
var openFlags = []struct {
	name string
	bit  trace.OpenFlags
}{
	{"GLOBAL", trace.OpenGlobal}, {"DEEPBIND", trace.OpenDeepBind}, {"NODELETE", trace.OpenNoDelete},
	{"NOW", trace.OpenNow}, {"LAZY", trace.OpenLazy},
}

const bindingMode = trace.OpenNow | trace.OpenLazy

// Parse reads the value of an override's flag.
func Parse(kind Kind, value string) (o Override, err error) {
	o.Kind = kind
	left, right, _ := strings.Cut(value, "=")
	var form string
	var complete bool
	switch kind {
	case Use:
		o.Library, o.File = Glob(left), right
		form, complete = "NAME=FILE, such as libz.so.1=build/libz.so", left != "" && right != ""
	case Hide:
		o.Library = Glob(value)
		form, complete = "a file's name or path, such as '/opt/old/*'", value != ""
	case Rebind:
		user, symbol, limited := cutUser(left)
		o.User, o.Symbol, o.Library = Glob(user), Glob(symbol), Glob(right)
		form, complete = "[USER:]SYMBOL=LIB, such as libgui.so:parse=libxml.so", symbol != "" && right != "" && limited == (user != "")
	case Dlopen:
		o.Library = Glob(left)
		form, complete = "LIB=+FLAG,-FLAG, such as plugin.so=+GLOBAL", left != "" && right != ""
	default:
		return o, nil
	}
	if !complete {
		return o, fmt.Errorf("--%s takes %s, not %q", kind, form, value)
	}
	if kind == Dlopen {
		err = o.parseFlags(right)
	}
	if err == nil && (!o.Library.valid() || !o.User.valid() || !o.Symbol.valid()) {
		err = errors.New(`the pattern is malformed; write \[ for a bracket and \\ for a backslash`)
	}
	if err != nil {
		return o, fmt.Errorf("--%s %q: %w", kind, value, err)
	}
	return o, nil
}

// cutUser splits at the first colon that is not half of C++'s "::".
func cutUser(text string) (user, symbol string, found bool) {
	i := strings.Index(strings.ReplaceAll(text, "::", "  "), ":")
	return text[:max(i, 0)], text[i+1:], i >= 0
}

func (o *Override) parseFlags(list string) error {
	for word := range strings.SplitSeq(list, ",") {
		var bit trace.OpenFlags
		name := strings.TrimPrefix(strings.ToUpper(word[min(1, len(word)):]), "RTLD_")
		for _, flag := range openFlags {
			if flag.name == name {
				bit = flag.bit
			}
		}
		switch {
		case bit != 0 && word[0] == '+':
			o.Set |= bit
		case bit != 0 && word[0] == '-':
			o.Clear |= bit
		default:
			return fmt.Errorf("%q is not + or - followed by GLOBAL, DEEPBIND, NODELETE, NOW or LAZY", word)
		}
	}
	if o.Set&o.Clear != 0 || o.Set&bindingMode == bindingMode || o.Clear&bindingMode == bindingMode {
		return errors.New("its flags contradict each other; name each once, and choose between NOW and LAZY")
	}
	return nil
}

// Apply gives the flags that a call of dlopen gets instead of its own. It always has one of NOW and LAZY.
func (o Override) Apply(flags trace.OpenFlags) trace.OpenFlags {
	switch {
	case o.Set&bindingMode != 0:
		flags &^= bindingMode
	case o.Clear&bindingMode != 0:
		flags |= bindingMode
	}
	return flags&^o.Clear | o.Set
}

// Value is what follows the override's flag.
func (o Override) Value() string {
	switch o.Kind {
	case Use:
		return string(o.Library) + "=" + o.File
	case Rebind:
		if o.User != "" {
			return string(o.User + ":" + o.Symbol + "=" + o.Library)
		}
		return string(o.Symbol + "=" + o.Library)
	case Dlopen:
		var changes []string
		for _, flag := range openFlags {
			if o.Set&flag.bit != 0 {
				changes = append(changes, "+"+flag.name)
			} else if o.Clear&flag.bit != 0 {
				changes = append(changes, "-"+flag.name)
			}
		}
		return string(o.Library) + "=" + strings.Join(changes, ",")
	default:
		return string(o.Library)
	}
}

// Words spells overrides as the arguments of a command.
func Words(overrides ...Override) (words []string) {
	for _, o := range overrides {
		words = append(words, "--"+string(o.Kind))
		if o.Kind != NoASLR {
			words = append(words, o.Value())
		}
	}
	return words
}

// WhyIdle says what it means that the override never took effect.
func (o Override) WhyIdle() string {
	return map[Kind]string{
		Use:    "no process for that file's machine searched for a library of that name",
		Hide:   "the loader tried no such file",
		Rebind: "no such library was loaded that defines a symbol which a slot was for",
		Dlopen: "no dlopen named such a library, or its flags were like that already or mean nothing to its loader",
		NoASLR: "the program did not start, or is privileged",
	}[o.Kind]
}
