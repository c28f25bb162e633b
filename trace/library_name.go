package trace

import (
	"path"
	"strings"
)

// SplitLibraryName gives the part of a file's name that all releases of a
// library share, and its version: "libz.so.1.3" is "libz" at "1.3", and
// "libtcl8.6.so" is "libtcl" at "8.6".
func SplitLibraryName(file string) (stem, version string) {
	file = path.Base(file)
	stem, suffix, ok := strings.Cut(file, ".so.")
	if !ok {
		stem = strings.TrimSuffix(file, ".so")
	}
	short := strings.TrimRight(stem, "0123456789.-")
	infix := strings.TrimLeft(stem[len(short):], ".-")
	// A bare number, as in plugin2.so or libssh2.so.1, tells libraries apart.
	if short == "" || !strings.ContainsAny(stem[len(short):], ".-") {
		return stem, suffix
	}
	return short, strings.Trim(infix+"."+suffix, ".")
}

// IsSystemFile reports whether a path is in the distribution's own folders. What
// lies there was built to work together, so its oddities are seldom faults.
func IsSystemFile(file string) bool {
	rest := strings.TrimPrefix(file, "/usr")
	top, _, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	switch top {
	case "lib", "lib32", "lib64", "libexec", "bin", "sbin":
		return path.IsAbs(rest)
	}
	return false
}

// IsCLibrary reports whether a file is one of those that glibc or musl consists of.
func IsCLibrary(file string) bool {
	switch stem, _ := SplitLibraryName(file); stem {
	case "libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libutil", "libanl", "libresolv", "ld":
		return true
	default:
		return strings.HasPrefix(stem, "ld-linux") || strings.HasPrefix(stem, "ld-musl") || strings.HasPrefix(stem, "libc.musl")
	}
}
