package explain

import (
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// systemPrefix stands for the distribution's own folders.
const systemPrefix = "/usr"

// ownership tells the user's own files from those that were installed.
type ownership struct {
	*objects
	prefixes words.Set               // of the installations
	own      map[trace.ObjectID]bool // worked out on demand
}

func newOwnership(o *objects) *ownership {
	x := &ownership{objects: o, own: map[trace.ObjectID]bool{}}
	for _, installed := range all[*trace.Installation](x.t) {
		x.prefixes.Add(installed.Prefix)
	}
	if len(x.prefixes.Names) > 0 {
		return x
	}
	// An older trace has none, but a package folder shows the prefix that it lies in.
	for _, load := range all[*trace.Load](x.t) {
		packages := trace.InstallationByName(path.Clean(load.Path))
		if i := strings.LastIndex(packages, "/lib/"); i > 0 && !strings.HasPrefix(packages, "/usr/") {
			x.prefixes.Add(packages[:i])
		}
	}
	return x
}

// installation gives the prefix under which a file was installed, or nothing for one
// of the user's own. What is installed has run for many people, so its oddities
// need a tie to the failure before they count.
func (x *ownership) installation(file string) string {
	file = path.Clean(file)
	if trace.IsSystemFile(file) {
		return systemPrefix
	}
	for _, prefix := range x.prefixes.Names {
		if strings.HasPrefix(file, prefix+"/") {
			return prefix
		}
	}
	return trace.InstallationByName(file)
}

func (x *ownership) isOwnFile(file string) bool { return x.installation(file) == "" }

// isOwn reports whether an object is the user's, as opposed to installed.
func (x *ownership) isOwn(id trace.ObjectID) bool {
	own, known := x.own[id]
	if !known {
		load := x.load(id)
		own = load.Role != trace.RoleVDSO && x.isOwnFile(load.Path) && x.isOwnFile(load.RealPath()) && !isRuntime(load.Path)
		x.own[id] = own
	}
	return own
}

// isRuntime reports whether a file is one of the libraries that a compiler adds unasked.
func isRuntime(file string) bool {
	compilers := []string{"libstdc++", "libgcc_s", "libc++", "libc++abi"}
	return trace.IsCLibrary(file) || isSanitizer(file) || slices.Contains(compilers, stem(file))
}

func isSanitizer(file string) bool {
	return slices.Contains([]string{"libasan", "libhwasan", "liblsan", "libtsan", "libubsan"}, stem(file)) ||
		strings.HasPrefix(stem(file), "libclang_rt.")
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func (x *ownership) isOwnFrame(at trace.Frame) bool { return at.Object != 0 && x.isOwn(at.Object) }
