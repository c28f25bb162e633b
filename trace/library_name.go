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

// NamesOf gives what a user may call a file: its path, the last part of that, and that without a version or ".so".
func NamesOf(file string) []string {
	base := path.Base(file)
	stem, _, _ := strings.Cut(base, ".so")
	return []string{file, base, stem, stem + ".so"}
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

// InstallationByName gives the folder of a package manager's that a file lies in, if its path shows one.
func InstallationByName(file string) string {
	for _, store := range []string{"/nix/store/", "/gnu/store/", "/snap/", "/opt/"} {
		if rest, ok := strings.CutPrefix(file, store); ok {
			name, _, _ := strings.Cut(rest, "/")
			return store + name
		}
	}
	for _, folder := range []string{"/site-packages/", "/dist-packages/", "/node_modules/", "/gems/"} {
		if parent, _, ok := strings.Cut(file, folder); ok {
			return parent + strings.TrimSuffix(folder, "/")
		}
	}
	return ""
}

// IsStandardCXX reports whether a mangled name is in one of the C++ library's namespaces.
func IsStandardCXX(symbol string) bool {
	for _, prefix := range []string{"_ZTV", "_ZTI", "_ZTS", "_ZTT", "_ZGV", "_Z"} {
		if rest, ok := strings.CutPrefix(symbol, prefix); ok {
			rest = strings.TrimLeft(rest, "ZNK")
			return strings.HasPrefix(rest, "S") || strings.HasPrefix(rest, "9__gnu_cxx") || strings.HasPrefix(rest, "10__cxxabiv1") ||
				strings.HasPrefix(rest, "14__gnu_internal")
		}
	}
	return false
}
