// Package search decides which file a request for a library finds: where a dynamic
// loader looks and in what order, which files it refuses, and which names need no
// search. It serves to label the files that a real loader was seen to try, and to
// predict them when nothing runs.
package search

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"

	"ldtui/elf"
)

// Loader is what one build of a loader, on one system, brings to every search.
// It reads each fact on first use, and is safe for concurrent use.
type Loader struct {
	Musl   bool
	Target elf.Target
	// CachePath and PreloadPath are compiled in, and empty for musl.
	CachePath, PreloadPath string

	root     Root
	defaults func() []string
	cache    func() *Cache
}

// NewLoader describes the loader in file, which programs name by interpreter.
func NewLoader(root Root, interpreter string, file *elf.File) *Loader {
	l := &Loader{Musl: IsMusl(file), root: root, Target: file.Target}
	if l.Musl {
		l.defaults = sync.OnceValue(func() []string { return l.muslDefaults(interpreter) })
	} else {
		defaults := glibcDefaults(file)
		l.defaults = func() []string { return defaults }
		l.CachePath, l.PreloadPath = compiledPath(file, ".so.cache"), compiledPath(file, ".so.preload")
	}
	l.cache = sync.OnceValue(func() *Cache { return ParseCache(l.read(l.CachePath)) })
	return l
}

// AbsentLoader stands in for a loader that is not installed. It has neither a
// cache nor default folders.
func AbsentLoader(target elf.Target, musl bool) *Loader {
	return &Loader{Musl: musl, Target: target, defaults: func() []string { return nil }, cache: func() *Cache { return &Cache{} }}
}

// read gives nothing for a file that it cannot read. The loader, too, goes on without it.
func (l *Loader) read(name string) []byte {
	if name == "" {
		return nil
	}
	data, _ := elf.Contents(l.root.Path(name))
	return data
}

// Reads reports whether a file is one of the loader's own settings.
func (l *Loader) Reads(name string) bool {
	return name == l.CachePath || name == l.PreloadPath || l.Musl && path.Base(name) == l.muslPathFile()
}

// UsualLoader is the path of the loader that a machine's programs name, or
// empty if it is not known.
func UsualLoader(target elf.Target, musl bool) string {
	if musl {
		return "/lib/ld-musl-" + muslArch(target) + ".so.1"
	}
	return glibcLoaders[target]
}

var glibcLoaders = map[elf.Target]string{
	{Machine: elf.AMD64, Bits: 64}: "/lib64/ld-linux-x86-64.so.2",
	{Machine: elf.AMD64, Bits: 32}: "/libx32/ld-linux-x32.so.2",
	{Machine: elf.I386, Bits: 32}:  "/lib/ld-linux.so.2",
	{Machine: elf.ARM64, Bits: 64}: "/lib/ld-linux-aarch64.so.1",
}

func muslArch(target elf.Target) string { return strings.ReplaceAll(target.String(), "-", "_") }

// IsMusl reports whether a file is musl's loader.
func IsMusl(file *elf.File) bool { return len(file.Definitions("_dl_debug_addr")) > 0 }

// Defaults lists the folders that are searched last.
func (l *Loader) Defaults() []string { return l.defaults() }

// Cache is the system's ld.so.cache. It is empty if there is none.
func (l *Loader) Cache() *Cache { return l.cache() }

// Cached lists the cache's entries for a name that suit this loader's machine.
// The loader takes the best [CacheEntry.Hwcaps] one that the processor
// supports, or else the first plain one.
func (l *Loader) Cached(name string) []CacheEntry {
	var entries []CacheEntry
	for e := range l.Cache().Lookup(name) {
		if e.Suits(l.Target) {
			entries = append(entries, e)
		}
	}
	return entries
}

// Provides reports whether the loader answers a request by being that library,
// as musl does for libc, libm, libpthread and their kin.
func (l *Loader) Provides(name string) bool {
	stem, _, dotted := strings.Cut(name, ".")
	switch stem {
	case "libc", "libpthread", "librt", "libm", "libdl", "libutil", "libxnet":
		return l.Musl && dotted
	}
	return false
}

// Aliases lists the names by which a later request gets a file without a search, once
// a request for name has loaded it. musl remembers only what it has searched for.
func (l *Loader) Aliases(name, soname string) []string {
	aliases := make([]string, 0, 2)
	if name != "" && !strings.Contains(name, "$") && (!l.Musl || !strings.Contains(name, "/")) {
		aliases = append(aliases, name)
	}
	if soname != "" && soname != name && !l.Musl {
		aliases = append(aliases, soname)
	}
	return aliases
}

// Filtees lists the libraries that are loaded for a filter. musl knows no filters.
func (l *Loader) Filtees(f *elf.File) []string {
	if l.Musl {
		return nil
	}
	return f.Filtees()
}

// Check returns nil if the loader can use f as a library, and otherwise an [*elf.FormatError].
func (l *Loader) Check(f *elf.File) error {
	switch err := f.Fits(l.Target); {
	case err != nil || l.Musl && f.DynamicAddr() != 0:
		return err
	case f.Fixed:
		return &elf.FormatError{Kind: elf.KindExecutable, What: "an executable, not a shared library"}
	case f.HasFlag("PIE"):
		return &elf.FormatError{Kind: elf.KindExecutable, What: "a position-independent executable, not a shared library"}
	}
	return f.ForLinux()
}

// splitAny splits s at any of the separators, dropping empty parts.
func splitAny(s, separators string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

func (l *Loader) muslPathFile() string { return "ld-musl-" + muslArch(l.Target) + ".path" }

// muslDefaults reads PREFIX/etc/ld-musl-ARCH.path for PREFIX/lib/ld-musl-ARCH.so.1.
func (l *Loader) muslDefaults(interpreter string) []string {
	prefix := "/"
	if path.IsAbs(interpreter) {
		prefix = path.Dir(path.Dir(interpreter))
	}
	data, err := elf.Contents(l.root.Path(path.Join(prefix, "etc", l.muslPathFile())))
	if errors.Is(err, fs.ErrNotExist) {
		return []string{"/lib", "/usr/local/lib", "/usr/lib"}
	}
	return splitAny(string(data), ":\n")
}

// glibcDefaults finds the folders compiled into the loader: its longest run of
// strings that start and end with a slash.
func glibcDefaults(file *elf.File) []string {
	var longest []string
	for _, data := range constants(file) {
		for {
			before, _, found := bytes.Cut(data, []byte("/\x00"))
			if !found {
				break
			}
			var run []string
			run, data = folderRun(data[bytes.LastIndexByte(before, 0)+1:])
			if len(run) > len(longest) {
				longest = run
			}
		}
	}
	return longest
}

// compiledPath finds the loader's own place for /etc/ld.ENDING. One that was built under
// another prefix, as by Nix or Homebrew, has it in another folder.
func compiledPath(file *elf.File, ending string) string {
	for _, data := range constants(file) {
		if before, _, found := bytes.Cut(data, []byte(ending+"\x00")); found {
			if _, name, absolute := bytes.Cut(before[bytes.LastIndexByte(before, 0)+1:], []byte("/")); absolute {
				return "/" + string(name) + ending
			}
		}
	}
	return "/etc/ld" + ending
}

// folderRun reads the strings at the start of data for as long as they name
// library folders. It consumes the first that does not.
func folderRun(data []byte) (folders []string, rest []byte) {
	for {
		var s []byte
		s, data, _ = bytes.Cut(data, []byte{0})
		if !bytes.HasPrefix(s, []byte("/")) || !bytes.HasSuffix(s, []byte("/")) || !bytes.Contains(s, []byte("/lib")) {
			return folders, data
		}
		folders = append(folders, string(s[:len(s)-1]))
	}
}

// constants returns the segments that may hold a file's strings.
func constants(file *elf.File) [][]byte {
	var data, code [][]byte
	for _, s := range file.Segments {
		switch b := file.Bytes(s.Addr, s.FileSize); {
		case s.Exec:
			code = append(code, b)
		case !s.Write:
			data = append(data, b)
		}
	}
	// A lone read-only segment is only the headers and tables, at most.
	if len(data) < 2 {
		return append(data, code...)
	}
	return data
}

// lib is the value of $LIB: the first default folder from its "lib" on, which
// on Debian includes the machine's triplet.
func (l *Loader) lib() string {
	if defaults := l.Defaults(); len(defaults) > 0 {
		return defaults[0][strings.LastIndex(defaults[0], "/lib")+1:]
	}
	return "lib"
}

// Version reads a release such as "2.36" from glibc's libc.so.6, from its
// loader (2.33 and later) or from musl. It is empty if the file does not say.
func Version(file *elf.File) string {
	marker, prefix, dots := " release version ", "", 1
	if IsMusl(file) {
		marker, prefix, dots = "1.", "1.", 2
	}
	for _, data := range constants(file) {
		for found := true; found; {
			_, data, found = bytes.Cut(data, []byte(marker))
			digits := data[:len(data)-len(bytes.TrimLeft(data, "0123456789."))]
			if version := prefix + strings.TrimRight(string(digits), "."); strings.Count(version, ".") >= dots {
				return version
			}
		}
	}
	return ""
}
