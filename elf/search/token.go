package search

import (
	"cmp"
	"strings"

	"ldtui/elf"
)

// expand replaces glibc's $ORIGIN, $LIB and $PLATFORM in an entry of owner's.
func (p *Process) expand(entry string, owner *Object) (expanded, skipped string) {
	if !strings.Contains(entry, "$") {
		return entry, ""
	}
	var out strings.Builder
	for rest := entry; rest != ""; {
		if after, ok := cutToken(rest, "ORIGIN"); ok {
			// A privileged program may use $ORIGIN only as the whole first component.
			if p.Secure && (rest != entry || after != "" && after[0] != '/') {
				skipped = SkipSecure
			}
			out.WriteString(origin(owner.Path))
			rest = after
		} else if after, ok := cutToken(rest, "LIB"); ok {
			out.WriteString(p.lib())
			rest = after
		} else if after, ok := cutToken(rest, "PLATFORM"); ok {
			out.WriteString(cmp.Or(p.Platform, p.platforms()[0]))
			rest = after
		} else {
			out.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	if _, ok := cutToken(entry, "ORIGIN"); ok && p.Secure && owner == p.Program && !p.trusted(out.String()) {
		skipped = SkipSecure
	}
	return out.String(), skipped
}

// origin is the folder of a path. It is not cleaned, since ".." after a
// symbolic link does not lead back.
func origin(path string) string {
	if slash := strings.LastIndexByte(path, '/'); slash >= 0 {
		return path[:max(slash, 1)]
	}
	return "."
}

// cutToken removes $NAME or ${NAME} from the start of s.
func cutToken(s, name string) (after string, ok bool) {
	if after, ok := strings.CutPrefix(s, "${"+name+"}"); ok {
		return after, true
	}
	after, ok = strings.CutPrefix(s, "$"+name)
	return after, ok && (after == "" || !isNameByte(after[0]))
}

func isNameByte(c byte) bool { return c == '_' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// platforms lists the values of $PLATFORM on the loader's machine. The first
// is the kernel's, which glibc replaces on some processors.
func (l *Loader) platforms() []string {
	switch l.Target.Machine {
	case elf.AMD64:
		return []string{"x86_64", "haswell", "xeon_phi"}
	case elf.I386:
		return []string{"i686", "i586"}
	default:
		return []string{l.Target.String()}
	}
}
