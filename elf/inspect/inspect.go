package inspect

import (
	"errors"
	"path/filepath"
	"strings"

	"ldtui/elf"
)

// Env is the loader's variables that a prediction assumes.
type Env struct {
	LibraryPath string // LD_LIBRARY_PATH
	Preload     string // LD_PRELOAD
}

// File reports on the file at path. A file of another format gives an
// [*elf.FormatError]. The report points into mapped files: see [elf.Guard].
func File(path string, env Env) (*Report, error) {
	data, err := elf.Contents(path)
	if err != nil {
		return nil, err
	}
	r := &Report{Path: absolute(path), Size: uint64(len(data))}
	f, err := elf.Parse(data)
	switch kindOf(err) {
	case elf.KindObject:
		err = r.addObject(data)
	case elf.KindArchive:
		err = r.addArchive(data)
	case "":
		r.addLinked(f, env)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func kindOf(err error) elf.Kind {
	if format, ok := errors.AsType[*elf.FormatError](err); ok {
		return format.Kind
	}
	return ""
}

// absolute makes a path absolute and as short as it can be without changing the
// file it names, which dropping ".." after a symbolic link would.
func absolute(path string) string {
	if up := strings.LastIndex(path, "../"); up >= 0 {
		if dir, err := filepath.EvalSymlinks(path[:up+2]); err == nil {
			path = dir + path[up+2:]
		}
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func prot(read, write, exec bool) string {
	letters := []byte("---")
	for i, allowed := range [...]bool{read, write, exec} {
		if allowed {
			letters[i] = "rwx"[i]
		}
	}
	return string(letters)
}

func symbol(s elf.Symbol) Symbol {
	out := Symbol{
		Name: s.Name, Version: s.Version, Hidden: s.Hidden, Value: Addr(s.Value), Size: s.Size,
		Type: strings.TrimPrefix(s.Type().String(), "STT_"),
		Bind: strings.TrimPrefix(s.Bind().String(), "STB_"),
	}
	if s.Ifunc() {
		out.Type = "IFUNC"
	}
	if s.Unique() {
		out.Bind = "UNIQUE"
	}
	return out
}
