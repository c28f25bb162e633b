package unwind

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ldtui/elf"
	"ldtui/elf/elftest"
)

func readFile(path string) []byte {
	data, _ := os.ReadFile(path)
	return data
}

func parse(t testing.TB, data []byte) *elf.File {
	t.Helper()
	file, err := elf.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func sourceOf(t testing.TB, path string) *Source {
	return NewSource(parse(t, readFile(path)), []string{path}, readFile)
}

// callsIn gives an address in each call instruction of a file's own code.
func callsIn(t testing.TB, path string) (addrs []uint64) {
	for line := range strings.Lines(elftest.Output(t, "objdump", "-d", "-j", ".text", "--no-show-raw-insn", path)) {
		var addr uint64
		if _, err := fmt.Sscanf(line, "%x:", &addr); err == nil && strings.Contains(line, "\tcall") {
			addrs = append(addrs, addr+1)
		}
	}
	return addrs
}

func linesOf(s *Source, addrs []uint64) (all []string) {
	for _, addr := range addrs {
		var places []string
		for _, line := range s.LinesAt(addr) {
			if line.Number != 0 {
				places = append(places, fmt.Sprintf("%s:%d", filepath.Base(line.File), line.Number))
			}
		}
		all = append(all, strings.Join(places, " "))
	}
	return all
}

// referenceLines asks LLVM, since addr2line 2.40 mistakes the files of DWARF 5.
func referenceLines(t *testing.T, path string, addrs []uint64) (all []string) {
	args := []string{"--obj=" + path, "--functions=none", "--basenames"}
	for _, addr := range addrs {
		args = append(args, fmt.Sprintf("%#x", addr))
	}
	for answer := range strings.SplitSeq(strings.TrimSpace(elftest.Output(t, "llvm-symbolizer", args...)), "\n\n") {
		var places []string
		for place := range strings.FieldsSeq(answer) {
			if parts := strings.Split(place, ":"); parts[1] != "0" {
				places = append(places, parts[0]+":"+parts[1])
			}
		}
		all = append(all, strings.Join(places, " "))
	}
	return all
}

func sameLines(t *testing.T, addrs []uint64, got, want []string) {
	t.Helper()
	if !slices.ContainsFunc(want, func(places string) bool { return strings.Contains(places, " ") }) {
		t.Fatal("nothing is inlined")
	}
	for i, addr := range addrs {
		if got[i] != want[i] {
			t.Errorf("%#x is at %q, want %q", addr, got[i], want[i])
		}
	}
}

func TestLinesAgreeWithLLVM(t *testing.T) {
	for name, env := range map[string][]string{
		"DWARF 5": nil,
		"DWARF 4": {elftest.Flags("-gdwarf-4")},
		"LTO":     {elftest.Flags("-flto")},
		"clang":   {"LDTUI_TEST_CXX=clang++", elftest.Flags("-ffunction-sections", "-Wl,--gc-sections")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			elftest.Need(t, "clang++")
			path := elftest.Build(t, "stacks/lines", env...).Path("lib.so")
			addrs := callsIn(t, path)
			sameLines(t, addrs, linesOf(sourceOf(t, path), addrs), referenceLines(t, path, addrs))
		})
	}
}

func functionsOf(s *Source, addrs []uint64) (names []string) {
	for _, addr := range addrs {
		for _, line := range s.LinesAt(addr) {
			names = append(names, line.Function)
		}
	}
	return names
}

func TestEveryFormOfDebugFile(t *testing.T) {
	built := elftest.Build(t, "stacks/lines").Path("lib.so")
	addrs, plain := callsIn(t, built), sourceOf(t, built)
	for _, name := range []string{"entry", "number", "_ZN7plugins8Registry4findE", "_ZN7plugins8complainE"} {
		if !slices.ContainsFunc(functionsOf(plain, addrs), func(found string) bool { return strings.HasPrefix(found, name) }) {
			t.Errorf("no function is named %s", name)
		}
	}
	id := parse(t, readFile(built)).BuildID()
	const split = "objcopy --only-keep-debug lib.so lib.debug && strip lib.so && "
	for name, script := range map[string]string{
		"zlib":        "objcopy --compress-debug-sections=zlib lib.so",
		"zlib-gnu":    "objcopy --compress-debug-sections=zlib-gnu lib.so",
		"zstd":        "objcopy --compress-debug-sections=zstd lib.so",
		"link":        split + "objcopy --add-gnu-debuglink=lib.debug lib.so && mkdir .debug && mv lib.debug .debug",
		"checksum":    split + "objcopy -R .note.gnu.build-id --add-gnu-debuglink=lib.debug lib.so",
		"build ID":    split + fmt.Sprintf("mkdir -p .build-id/%s && mv lib.debug .build-id/%[1]s/%s.debug", id[:2], id[2:]),
		"shared, dwz": "cp lib.so twin.so && dwz -m common.debug lib.so twin.so",
	} {
		t.Run(name, func(t *testing.T) {
			elftest.Need(t, "dwz")
			s := rework(t, built, script)
			sameLines(t, addrs, linesOf(s, addrs), linesOf(plain, addrs))
			if got, want := functionsOf(s, addrs), functionsOf(plain, addrs); !slices.Equal(got, want) {
				t.Errorf("the functions are %q, want %q", got, want)
			}
		})
	}
	for name, change := range map[string]string{
		"another build ID": "objcopy --add-gnu-debuglink=lib.debug lib.so && objcopy -R .note.gnu.build-id lib.debug",
		"another checksum": "objcopy -R .note.gnu.build-id --add-gnu-debuglink=lib.debug lib.so && echo >>lib.debug",
	} {
		if s := rework(t, built, split+change); s.LinesAt(addrs[len(addrs)-1]) != nil {
			t.Errorf("a debug file with %s was used", name)
		}
	}
}

// rework runs a script on a copy of a library, in a folder that stands in for the system's debug files.
func rework(t *testing.T, built, script string) *Source {
	dir := t.TempDir()
	elftest.Output(t, "sh", "-c", `cd "$1" && cp "$2" lib.so && `+script, "sh", dir, built)
	path := filepath.Join(dir, "lib.so")
	return NewSource(parse(t, readFile(path)), []string{path}, func(path string) []byte {
		return readFile(strings.Replace(path, debugDir, dir, 1))
	})
}

func TestADistributionsDebugFile(t *testing.T) {
	const libc = "/lib/x86_64-linux-gnu/libc.so.6"
	elftest.Need(t, libc)
	file := parse(t, readFile(libc))
	elftest.Need(t, byBuildID(file.BuildID())[0])
	s := sourceOf(t, libc)
	if got := s.LinesAt(file.Definitions("dlopen")[0].Value + 8); len(got) == 0 || filepath.Base(got[0].File) != "dlopen.c" {
		t.Errorf("dlopen is at %v", got)
	}
}

func FuzzSource(f *testing.F) {
	dir := f.TempDir()
	const source = "int g(void); static inline int h(void) { return g() + 1; } int f(void) { return h() + h(); }"
	for _, flags := range []string{"-gdwarf-4", "-gdwarf-5", "-gz"} {
		const script = `cd "$1" && echo "$2" | cc -xc -O1 -g $3 -shared -nostdlib -fPIC -Wl,-z,noseparate-code,-z,norelro -o lib.so -`
		elftest.Output(f, "sh", "-c", script, "sh", dir, source, flags)
		f.Add(readFile(filepath.Join(dir, "lib.so")))
	}
	f.Fuzz(func(_ *testing.T, data []byte) {
		file, err := elf.Parse(data)
		if err != nil {
			return
		}
		text, _ := sectionsOf(file).find(".text")
		s := NewSource(file, []string{"/lib.so"}, func(string) []byte { return data })
		for offset := range uint64(24) {
			s.LinesAt(text.Addr + offset)
		}
	})
}
