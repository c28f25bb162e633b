package machine

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func disassembleARM64(code []byte, addr uint64) string {
	var lines []string
	for at := 0; at < len(code); at += arm64Size {
		inst, _ := ARM64.Decode(code[at:], addr+uint64(at))
		lines = append(lines, ARM64.Format(inst, nameNothing))
	}
	return strings.Join(lines, "; ")
}

func TestARM64KeepsLandingPadsReturnAddressesAndSystemCallsInPlace(t *testing.T) {
	for _, c := range []struct {
		code         string
		site         uint64
		patch, moved string // the code in the window, and in its trampoline apart from the probe
	}{
		{"3f2303d5 e00301aa", 0, "bti c; b 0x21000", "paciasp; mov x0, x1; b 0x10008"},
		{"04000094 e00301aa", 0, "bl 0x21000", "b 0x10010; b 0x10004"},
		{"40003fd6 e00301aa", 0, "bl 0x21000", "br x2; b 0x10004"},
		{"400000b4 e00301aa", 0, "b 0x21000", "cbz x0, 0x21020; b 0x21024; b 0x10008; b 0x10004"},
		{"e00301aa 010000d4", 4, "b 0x2101c", "b 0x10004; mov x0, x1; b 0x21000"},
	} {
		code := unhex(t, c.code)
		f, err := ARM64.Function(code, codeAt, codeAt+uint64(len(code)))
		if err != nil {
			t.Fatal(err)
		}
		windows, _ := f.Windows([]uint64{codeAt + c.site})
		probes := []Probe{{Site: codeAt + c.site}}
		got, err := ARM64.Assemble(windows, probes, 0, trampolinesAt, routineAt)
		if err != nil {
			t.Fatal(err)
		}
		const probeSize = 6 * arm64Size
		patch, moved := disassembleARM64(got.Patches[0].New, codeAt), disassembleARM64(got.Code[probeSize:], trampolinesAt+probeSize)
		if patch != c.patch || moved != c.moved {
			t.Errorf("%s becomes\n%s\nand\n%s", disassembleARM64(code, codeAt), patch, moved)
		}
		if _, err := ARM64.Assemble(windows, probes, 128<<20+trampolinesAt, trampolinesAt, routineAt); !errors.Is(err, ErrImmovable) {
			t.Errorf("out of reach, %s gives %v", c.code, err)
		}
	}
}

func TestARM64FollowsARegisterBackToItsSlot(t *testing.T) {
	const load, slot = "00000090 130840f9 ", codeAt + 16 // adrp x0, here; ldr x19, [x0, #16]
	for code, want := range map[string][]uint64{
		load + "60023fd6 60023fd6":            {codeAt + 8, codeAt + 12}, // blr x19, twice
		load + "f30300f9 60021fd6":            {codeAt + 12},             // str x19, [sp]; br x19
		load + "f30301aa 60023fd6":            nil,                       // mov x19, x1
		"00000090 010840f9 04000094 20003fd6": nil,                       // x1 does not survive a call
	} {
		if got := ARM64.SlotUsers(unhex(t, code), codeAt, 0, slot); !slices.Equal(got, want) {
			t.Errorf("%s uses it at %x, want %x", disassembleARM64(unhex(t, code), codeAt), got, want)
		}
	}
}
