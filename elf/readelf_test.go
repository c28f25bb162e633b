package elf_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
	"ldtui/elf/scope"
)

func TestFixturesMatchReadelf(t *testing.T) {
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			for _, path := range v.build(t) {
				compareWithReadelf(t, path)
				checkCallsReachStubs(t, path)
			}
		})
	}
}

func TestSystemLibrariesMatchReadelf(t *testing.T) {
	elftest.Need(t, "readelf")
	var paths []string
	for _, pattern := range []string{
		"/lib*/ld-*.so.?", "/usr/lib*/libc.so.6", "/usr/lib/*/lib[cm].so.6", "/usr/lib/*/libstdc++.so.6",
		"/usr/lib/*/lib[gz]*.so.1", "/bin/[ls][sh]",
	} {
		matches, _ := filepath.Glob(pattern)
		paths = append(paths, matches[:min(len(matches), 8)]...)
	}
	if len(paths) == 0 {
		t.Fatal("found no system library")
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			compareWithReadelf(t, path)
		})
	}
}

func compareWithReadelf(t *testing.T, path string) {
	t.Helper()
	whole, bare := elftest.Open(t, path), withoutSections(t, path)
	readelf := func(flags ...string) string { return elftest.Output(t, "readelf", append(flags, "-W", path)...) }
	headers, symbols, relocs, frames := readelf("-ldnV"), readelf("--dyn-syms"), readelf("-r"), readelf("-wN", "-wf")
	for _, f := range []*elf.File{whole, bare} {
		compareHeaders(t, f, headers)
		compareSymbols(t, f, symbols)
		compareRelocs(t, f, relocs)
		if strings.Contains(headers, "GNU_EH_FRAME") {
			compareFrames(t, f, frames)
		}
		checkEveryExportIsFound(t, f)
	}
	compareSections(t, whole, headers)
	for r := range whole.Relocs() {
		if r.Class != elf.ClassJumpSlot {
			continue
		}
		if stub := whole.PLT().Stub(r.Offset); stub == 0 || stub != bare.PLT().Stub(r.Offset) {
			t.Fatalf("stub of %s = %#x, and %#x without sections", whole.Symbol(r.Symbol).Name, stub, bare.PLT().Stub(r.Offset))
		}
		if unbound := whole.Word(r.Offset); !whole.PLT().Contains(unbound) || !bare.PLT().Contains(unbound) {
			t.Fatalf("the unbound value %#x is outside the PLT", unbound)
		}
	}
}

// captures returns the first group of every match.
func captures(pattern, text string) []string {
	var all []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

func hex(s string) uint64 {
	n, _ := strconv.ParseUint(strings.TrimPrefix(s, "0x"), 16, 64)
	return n
}

func compareHeaders(t *testing.T, f *elf.File, output string) {
	t.Helper()
	one := func(pattern string) string { return strings.Join(captures(pattern, output), "") }
	equal(t, "interpreter", f.Interpreter(), one(`program interpreter: (.*)\]`))
	equal(t, "soname", f.Soname(), one(`soname: \[(.*)\]`))
	equal(t, "rpath", f.RPath(), one(`rpath: \[(.*)\]`))
	equal(t, "runpath", f.RunPath(), one(`runpath: \[(.*)\]`))
	equal(t, "build ID", f.BuildID(), one(`Build ID: (\w+)`))
	equal(t, "DT_INIT", f.Value(elf.TagInit), hex(one(`\(INIT\) +(\w+)`)))
	equal(t, "init array", f.InitArray().Start, hex(one(`\(INIT_ARRAY\) +(\w+)`)))
	equal(t, "BIND_NOW", f.HasFlag("BIND_NOW"), strings.Contains(output, "NOW"))
	equal(t, "has DT_DEBUG", f.ValueAddr(elf.TagDebug) != 0, strings.Contains(output, "(DEBUG)"))
	sameLines(t, "needed", f.Needed(), captures(`\(NEEDED\).*\[(.*)\]`, output))
	sameLines(t, "defined versions", f.DefinedVersions(), captures(`Flags: (?:none|WEAK) +Index:.*Name: (\S+)`, output))
	var required []string
	for _, need := range f.RequiredVersions() {
		required = append(append(required, need.Library), need.Versions...)
	}
	sameLines(t, "required versions", required, captures(`(?:File:|\d:\s+Name:|[a-f]:\s+Name:) (\S+)`, output))

	var segments []elf.Segment
	for _, row := range rows(output) {
		if len(row) < 8 {
			continue
		}
		flags := strings.Join(row[6:len(row)-1], "")
		s := elf.Segment{
			Offset: hex(row[1]), Addr: hex(row[2]), FileSize: hex(row[4]), Size: hex(row[5]), Align: hex(row[len(row)-1]),
			Read: strings.Contains(flags, "R"), Write: strings.Contains(flags, "W"), Exec: strings.Contains(flags, "E"),
		}
		switch row[0] {
		case "LOAD":
			segments = append(segments, s)
		case "TLS":
			equal(t, "TLS", f.TLS(), s)
		case "GNU_RELRO":
			equal(t, "RELRO", f.Relro(), s.Range())
		case "DYNAMIC":
			equal(t, "dynamic address", f.DynamicAddr(), s.Addr)
		case "GNU_STACK":
			equal(t, "executable stack", f.ExecutableStack(), s.Exec)
		}
	}
	if !slices.Equal(f.Segments, segments) {
		t.Errorf("segments = %v, want %v", f.Segments, segments)
	}
}

func compareSections(t *testing.T, f *elf.File, output string) {
	t.Helper()
	for _, s := range f.Sections() {
		if s.Size == 0 && s.Name != "" {
			output = strings.ReplaceAll(output, " "+s.Name+" ", " ") // it occupies nothing
		}
	}
	mapping := captures(`(?m)^   \d\d    (.*)$`, output)
	for _, s := range f.Segments {
		names := f.SectionsIn(s)
		if len(names) > 0 && !slices.ContainsFunc(mapping, func(line string) bool { return slices.Equal(strings.Fields(line), names) }) {
			t.Errorf("sections %v are no segment of %q", names, mapping)
		}
	}
}

func compareSymbols(t *testing.T, f *elf.File, output string) {
	t.Helper()
	var got, want []string
	for _, row := range rows(output) {
		index, err := strconv.Atoi(strings.TrimSuffix(row[0], ":"))
		if err != nil || len(row) < 8 || row[3] == "SECTION" {
			continue
		}
		size, _ := strconv.ParseUint(row[2], 0, 64)
		name := row[7]
		if len(row) > 8 { // a required version, even of a symbol defined by a copy
			name = strings.Replace(name, "@", "@@", 1)
		}
		want = append(want, fmt.Sprintln(name, hex(row[1]), size, row[6] != "UND",
			row[4] == "WEAK", row[4] == "UNIQUE", row[3] == "IFUNC", row[3] == "TLS"))

		s := f.Symbol(uint32(index))
		switch name = s.Name; {
		case s.Hidden:
			name += "@" + s.Version
		case s.Version != "" && !s.NamesVersion():
			name += "@@" + s.Version
		}
		got = append(got, fmt.Sprintln(name, s.Value, s.Size, s.Defined(), s.Weak(), s.Unique(), s.Ifunc(), s.TLS()))
	}
	sameLines(t, "symbols", got, want)
	equal(t, "symbol count", strconv.Itoa(f.NumSymbols()), captures(`contains (\d+) entr`, output)[0])
}

func compareRelocs(t *testing.T, f *elf.File, output string) {
	t.Helper()
	var got, want []string
	relative := 0
	machine := regexp.MustCompile(`^R_(X86_64|386|AARCH64)_`)
	for _, row := range rows(output) {
		switch {
		case len(row) == 2 && row[1] == "offsets": // DT_RELR
			n, _ := strconv.Atoi(row[0])
			relative += n
		case len(row) > 3 && row[len(row)-1] == "locations:": // DT_RELR, from binutils 2.43
			n, _ := strconv.Atoi(row[len(row)-2])
			relative += n
		case len(row) < 3 || !machine.MatchString(row[2]) || strings.HasSuffix(row[2], "_NONE"):
		case len(row) < 5:
			relative++
		default:
			name, _, _ := strings.Cut(row[4], "@")
			line := fmt.Sprintln(hex(row[0]), strings.TrimSuffix(machine.ReplaceAllString(row[2], ""), "64"), name)
			if len(row) == 7 {
				line += row[5] + row[6]
			}
			want = append(want, line)
		}
	}
	for r := range f.Relocs() {
		line := fmt.Sprintln(r.Offset, strings.TrimSuffix(r.Name, "64"), f.Symbol(r.Symbol).Name)
		if f.Target.Machine != elf.I386 {
			line += fmt.Sprintf("%+x", r.Addend)
		}
		got = append(got, line)
	}
	sameLines(t, "relocations", got, want)
	equal(t, "relocations without a symbol", f.NumRelative(), relative)
}

func compareFrames(t *testing.T, f *elf.File, output string) {
	t.Helper()
	for _, pc := range captures(`FDE cie=\w+ pc=(\S+)`, output) {
		start, end, _ := strings.Cut(pc, "..")
		want := elf.Range{Start: hex(start), End: hex(end)}
		if want.Size() == 0 {
			continue
		}
		if got, _ := f.FuncBounds(want.End - 1); got != want {
			t.Fatalf("function bounds = %x, want %x", got, want)
		}
	}
}

func checkEveryExportIsFound(t *testing.T, f *elf.File) {
	t.Helper()
	hashes := maps.Collect(f.ExportHashes())
	for s := range f.Exports() {
		if found, ok := (scope.Rules{}).Import(s.Name, s.Version).In(f); !ok || found != s {
			t.Fatalf("Lookup(%s@%s) = %v, want %v", s.Name, s.Version, found, s)
		}
		equal(t, "hash of "+s.Name, hashes[s.Index], elf.Hash(s.Name)|1)
	}
}

// checkCallsReachStubs compares each stub with where a call really goes: the
// fixtures call every function F from one named call_F.
func checkCallsReachStubs(t *testing.T, path string) {
	t.Helper()
	code := elftest.Output(t, "llvm-objdump", "-d", "--no-show-raw-insn", path)
	checked := 0
	for _, f := range []*elf.File{elftest.Open(t, path), withoutSections(t, path)} {
		for r := range f.Relocs() {
			name := f.Symbol(r.Symbol).Name
			body := captures(`(?s)<call_`+name+`>:(.*?)\n\n`, code)
			if len(body) == 0 || r.Class == elf.ClassGOTData && f.PLT().Stub(r.Offset) == 0 {
				continue
			}
			calls := captures(`(?:call[lq]?|bl)\s+0x(\w+)`, body[0])
			equal(t, "stub of "+name, f.PLT().Stub(r.Offset), hex(calls[len(calls)-1]))
			checked++
		}
		if f.PLT().Header == 0 {
			t.Error("no PLT0")
		}
	}
	equal(t, "calls checked", checked, 6)
}
