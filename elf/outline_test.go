package elf_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ldtui/elf"
)

// outlineOf spells all that an outline knows.
func outlineOf(f *elf.File, err error) string {
	if err != nil {
		return err.Error()
	}
	defer f.Close()
	return fmt.Sprintf("%#v", []any{
		f.Target, f.Fixed, f.Size(), f.Segments, fmt.Sprint(f.Fits(f.Target), f.ForLinux()),
		f.Interpreter(), f.Soname(), f.RPath(), f.RunPath(),
		f.Has(elf.TagRunPath), f.Needed(), f.Filtees(), f.Flags(), f.DefinedVersions(), f.RequiredVersions(), f.DynamicAddr(),
	})
}

func otherFormat(path string) bool {
	m, err := elf.Map(path)
	if err != nil {
		return false
	}
	defer m.Close()
	return len(m.Data) >= 4 && string(m.Data[:4]) != "\x7fELF"
}

func checkOutline(t interface{ Errorf(string, ...any) }, path string) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		got, want := outlineOf(elf.OpenOutline(path, info.Size())), outlineOf(elf.Open(path))
		if otherFormat(path) {
			want = elf.ErrNotELF.Error()
		}
		if got != want {
			t.Errorf("the outline of %s is\n%s\nand the whole file\n%s", path, got, want)
		}
	}
}

func TestOutlinesOfTheSystemsFiles(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Dir(systemLibc(t)) + "/*")
	for _, path := range paths {
		checkOutline(t, path)
	}
}

func TestAnOutlineFindsTheUserOfAVersion(t *testing.T) {
	path := systemLibrary(t, "libm.so.6") // defines versions that it needs, and needs one of two libraries
	whole, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer whole.Close()
	outline, _ := elf.OpenOutline(path, int64(whole.Size()))
	for _, need := range outline.RequiredVersions() {
		for i, index := range need.Indexes {
			got, want := outline.ReadUserOf(path, index), whole.UserOf(index)
			if got != want.Name || want.Defined() || got != "" && want.Version != need.Versions[i] {
				t.Errorf("%s of %s is needed for %q, and by the whole file for %+v", need.Versions[i], need.Library, got, want)
			}
		}
	}
}

func TestOutlinesOfDamagedFiles(t *testing.T) {
	files, path := seeds(t), filepath.Join(t.TempDir(), "file")
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Clone(rapid.SampledFrom(files).Draw(t, "file"))
		for range 20 {
			if err := os.WriteFile(path, data, 0o600); err != nil {
				t.Fatal(err)
			}
			checkOutline(t, path)
			damage(t, data)
		}
	})
}
