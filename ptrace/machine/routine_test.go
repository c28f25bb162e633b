package machine

import (
	"bytes"
	"debug/elf"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ldtui/elf/elftest"
)

var update = flag.Bool("update", false, "rewrite the compiled routines")

func TestTheRoutinesAreBuiltFromTheirSource(t *testing.T) {
	const compiler = "clang-14" // another would give other bytes
	const flags = "-c -Os -Wall -Werror -ffreestanding -fno-pic -fno-stack-protector -fno-jump-tables -fno-unwind-tables " +
		"-fno-asynchronous-unwind-tables -mgeneral-regs-only"
	elftest.Need(t, compiler)
	for arch, target := range map[*Arch]string{AMD64: "x86_64", I386: "i686", ARM64: "aarch64"} {
		path := filepath.Join(t.TempDir(), "probe.o")
		elftest.Output(t, compiler, append(strings.Fields(flags), "--target="+target+"-linux", "-o", path, "routine/probe.c")...)
		object, err := elf.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer object.Close()
		for _, section := range object.Sections {
			if section.Type == elf.SHT_REL || section.Type == elf.SHT_RELA || section.Flags&elf.SHF_ALLOC != 0 && section.Name != ".text" {
				t.Fatalf("%s has %s, and so does not run at any address", arch.Name, section.Name)
			}
		}
		code, err := object.Section(".text").Data()
		if err == nil && *update {
			err = os.WriteFile("routine/"+arch.Name+".bin", code, 0o644)
		}
		if err != nil || !*update && !bytes.Equal(code, arch.Routine) {
			t.Errorf("%s: run go generate (%v)", arch.Name, err)
		}
	}
}
