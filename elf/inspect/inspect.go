package inspect

import (
	"path/filepath"
	"strings"

	"ldtui/elf"
	"ldtui/elf/search"
)

// File reports on the file at path, and predicts its loading in an environment. A file of
// another format gives an [*elf.FormatError]. The report points into mapped files: see [elf.Guard].
func File(path string, environ []string) (*Report, error) {
	data, err := elf.Contents(path)
	if err != nil {
		return nil, err
	}
	r, d := &Report{Path: absolute(path), Size: uint64(len(data))}, disk{}
	f, err := d.Open(search.Step{}, path)
	switch kind := elf.KindOf(err); {
	case kind == elf.KindObject:
		err = r.addObject(data)
	case kind == elf.KindArchive:
		err = r.addArchive(data)
	case err == nil:
		r.addLinked(f, d, environ)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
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
