package machine

import (
	"bytes"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ldtui/elf/elftest"
)

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	code, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func nameNothing(uint64) (string, uint64) { return "", 0 }

// flowOf reads an instruction's flow from its disassembly, if the mnemonic says it.
var flowOf = map[string]Flow{
	"call": Call, "jmp": Jump, "je": Branch, "jne": Branch, "jrcxz": Branch, "ret": Return, "syscall": Syscall, "mov": Next, "lea": Next,
	"bl": Call, "blr": Call, "b": Jump, "br": Jump, "b.ne": Branch, "cbz": Branch, "tbnz": Branch, "svc": Syscall,
	"adrp": Next, "ldr": Next,
}

// compareWithListing checks each line of objdump's output: the length, the flow,
// and the address that the instruction names.
func compareWithListing(t *testing.T, arch *Arch, listing string) {
	t.Helper()
	pattern := regexp.MustCompile(`(?m)^ *([0-9a-f]+):\s((?:[0-9a-f]{2} )+|[0-9a-f]{8})\s*\t(\S+)[ \t]*(.*)$`)
	address := regexp.MustCompile(`(?:^|, |# )(?:0x)?([0-9a-f]+) <`)
	lines := pattern.FindAllStringSubmatch(listing, -1)
	if len(lines) < 20 {
		t.Fatalf("only %d instructions in\n%s", len(lines), listing)
	}
	for _, line := range lines {
		addr, _ := strconv.ParseUint(line[1], 16, 64)
		code := unhex(t, line[2])
		if !strings.Contains(line[2], " ") { // a word
			code = []byte{code[3], code[2], code[1], code[0]}
		}
		inst, err := arch.Decode(append(code, bytes.Repeat([]byte{0x90}, 16)...), addr)
		if err != nil || len(inst.Code) != len(code) {
			t.Fatalf("%s: %d bytes, %v", line[0], len(inst.Code), err)
		}
		if want, known := flowOf[line[3]]; known && inst.Flow != want {
			t.Fatalf("%s: flow %d, want %d", line[0], inst.Flow, want)
		}
		var want uint64
		if named := address.FindStringSubmatch(line[4]); named != nil {
			want, _ = strconv.ParseUint(named[1], 16, 64)
		}
		if inst.Target|inst.Ref != want {
			t.Fatalf("%s: names %#x", line[0], inst.Target|inst.Ref)
		}
	}
}

func TestDecodingAgreesWithObjdumpOnLoadersAndLibc(t *testing.T) {
	for path, arch := range map[string]*Arch{
		"/lib64/ld-linux-x86-64.so.2": AMD64, "/lib32/ld-linux.so.2": I386,
		"/lib/x86_64-linux-gnu/libc.so.6": AMD64, // for its vector instructions
	} {
		elftest.Need(t, path)
		compareWithListing(t, arch, elftest.Output(t, "objdump", "-d", "--insn-width=15", path))
	}
}

func TestDecodingAgreesWithObjdumpOnARM64(t *testing.T) {
	elftest.Need(t, "clang", "ld.lld")
	c := elftest.Build(t, "systems/arm64-code")
	compareWithListing(t, ARM64, elftest.Output(t, "llvm-objdump", "-d", c.Path("code")))
}

func TestInstructionsThatX86asmLacks(t *testing.T) {
	for text, ref := range map[string]uint64{
		"f3 0f 1e fa":                0,      // endbr64
		"f3 48 0f 1e c8":             0,      // rdsspq rax
		"f3 48 0f ae e8":             0,      // incsspq rax
		"66 0f 1b 84 24 00 01 00 00": 0,      // bndmov [rsp+0x100], bnd0
		"66 0f 1a 05 10 00 00 00":    0x1018, // bndmov bnd0, [rip+0x10]
		"0f c7 64 24 40":             0,      // xsavec [rsp+0x40]
	} {
		code := unhex(t, text)
		inst, err := AMD64.Decode(append(code, 0xc3), 0x1000)
		if err != nil || len(inst.Code) != len(code) || inst.Flow != Next || inst.Ref != ref {
			t.Errorf("%s: %+v, %v", text, inst, err)
		}
	}
	if inst, _ := AMD64.Decode(unhex(t, "f2 41 ff e3"), 0); inst.Flow != Jump || inst.Via != Register(R11) {
		t.Errorf("bnd jmp r11 is %+v", inst)
	}
}

func TestARM64Formatting(t *testing.T) {
	name := func(addr uint64) (string, uint64) { return map[uint64]string{0x1000: "here"}[addr&^0xff], addr &^ 0xff }
	for text, want := range map[string]string{
		"ffffff97": "bl here",
		"20000054": "b.eq here+8",
		"100000b0": "adrp x16, 0x2000",
		"5f2403d5": "bti c",
		"20021fd6": "br x17",
	} {
		if inst, _ := ARM64.Decode(unhex(t, text), 0x1004); ARM64.Format(inst, name) != want {
			t.Errorf("%s is %q, want %q", text, ARM64.Format(inst, name), want)
		}
	}
}

func TestAtomicExits(t *testing.T) {
	for _, c := range []struct {
		code string
		pc   uint64
		want []uint64
	}{
		// ldaxr; cmp; b.ne to the ret; stxr; cbnz to the start; ret
		{"40fc5f88 1f00106b 61000054 417c1188 91ffff35 c0035fd6", 0, []uint64{16, 20}},
		{"40fc5f88 1f00106b 61000054 417c1188 91ffff35 c0035fd6", 4, nil},
		// stlxr; cbz to the ret; ldaxr; cbz to the start; nop; ret
		{"22fc0088 80000034 20fc5f88 a0ffff34 1f2003d5 c0035fd6", 8, []uint64{4, 16}},
	} {
		code := unhex(t, c.code)
		read := func(addr uint64, into []byte) int { return copy(into, code[min(addr, uint64(len(code))):]) }
		if got := AtomicExits(read, c.pc); !slices.Equal(got, c.want) {
			t.Errorf("%s from %d: the exits are %d, want %d", c.code, c.pc, got, c.want)
		}
	}
}

// FuzzDecode checks that any bytes can be decoded, shown and scanned, and that a
// moved instruction is one of the same kind that names the same address.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		"488d0510000000", "74fe", "e800000000", "65ff1510000000", "660f1a0510000000", "100000b0", "40000058", "21000037",
	} {
		f.Add(unhex(f, seed))
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		const from, to = 0x100000, 0x140000
		for _, arch := range []*Arch{AMD64, I386, ARM64} {
			arch.References(code, from, from)(to)
			arch.Callers(code, from, to)
			arch.SyscallSites(code, from, []int64{9})
			arch.SlotUsers(code, from, from, to)
			_, _, _ = arch.Extent(code, from, nil)
			inst, err := arch.Decode(code, from)
			if err != nil {
				continue
			}
			arch.Format(inst, nameNothing)
			moved, err := arch.Relocate(inst, to)
			if err != nil || inst.FormsAddress() {
				continue
			}
			got, err := arch.Decode(moved, to)
			if err != nil || got.Flow != inst.Flow || got.Ref != inst.Ref || got.Via != inst.Via ||
				arch == AMD64 && got.Target != inst.Target {
				t.Errorf("%s moves %+v to %+v, %v", arch.Name, inst, got, err)
			}
		}
	})
}
