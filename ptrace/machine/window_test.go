package machine

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	codeAt        = 0x10000
	routineAt     = 0x20000
	trampolinesAt = 0x21000
	calleeAt      = 0x30000
)

// drawFunction makes a function of plain instructions, calls and forward or
// backward branches.
func drawFunction(t *rapid.T) *Function {
	shapes := []string{
		"\x50", "\x31\xc0", "\x48\x89\xc7", "\x48\x83\xc3\x08", "\xb8\x09\x00\x00\x00", "\x48\x8d\x05\x00\x01\x00\x00", "\x90",
		"\xff\xd0", "\x0f\x05", "\xe8\x00\x00\x00\x00", "\x75\x00", "\xeb\x00", "\xc3",
	}
	var code []byte
	var starts []int
	for _, shape := range append(rapid.SliceOfN(rapid.SampledFrom(shapes), 4, 17).Draw(t, "shapes"), "\xc3") {
		starts, code = append(starts, len(code)), append(code, shape...)
	}
	for _, at := range starts {
		switch code[at] {
		case 0x75, opShortJump:
			code[at+1] = byte(rapid.SampledFrom(starts).Draw(t, "target") - at - shortJumpSize)
		case opCall:
			binary.LittleEndian.PutUint32(code[at+1:], uint32(calleeAt-codeAt-at-jumpSize))
		}
	}
	f, err := AMD64.Function(code, codeAt, codeAt+uint64(len(code)))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func drawSites(t *rapid.T, f *Function) (sites []uint64) {
	for _, inst := range rapid.SliceOfNDistinct(rapid.SampledFrom(f.Insts), 1, 4, func(i Inst) uint64 { return i.Addr }).Draw(t, "sites") {
		sites = append(sites, inst.Addr)
	}
	return sites
}

func TestWindowsHoldNoCallAndNoBranchTarget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawFunction(t)
		windows, _ := f.Windows(drawSites(t, f))
		for n, w := range windows {
			if n > 0 && windows[n-1].End() > w.Addr() {
				t.Fatalf("the window at %#x overlaps another", w.Addr())
			}
			if slices.ContainsFunc(w.Insts, func(i Inst) bool { return i.Flow == Call || i.Flow == Syscall }) {
				t.Fatalf("the window at %#x holds a call", w.Addr())
			}
			if slices.ContainsFunc(f.Insts, func(i Inst) bool { return w.Addr() < i.Target && i.Target < w.End() }) {
				t.Fatalf("a branch leads into the window at %#x", w.Addr())
			}
		}
	})
}

// step is an instruction of the program that was reached, or else a probe's tag.
type step struct {
	addr uint64
	tag  uint32
}

// walk follows control through memory by disassembly, taking branches as told.
// origin gives the program's address for a place, or zero for the tracer's code.
func walk(t *rapid.T, memory []byte, origin func(pc uint64) uint64, taken []bool) (steps []step) {
	arch := AMD64
	for pc, n := uint64(codeAt), 0; n < 60; {
		inst, err := AMD64.Decode(memory[pc:], pc)
		if err != nil {
			t.Fatalf("at %#x: %v", pc, err)
		}
		if addr := origin(pc); addr != 0 {
			steps, n = append(steps, step{addr: addr}), n+1
			if inst.staysPut() && addr != pc || inst.Ref != 0 && inst.Ref != addr+uint64(len(inst.Code))+0x100 {
				t.Fatalf("%#x moved to %+v", addr, inst)
			}
		}
		pc = inst.End()
		switch {
		case inst.Target == routineAt+arch.Routine.entry():
			over, _ := arch.Decode(memory[pc:], pc)
			steps = append(steps, step{tag: binary.LittleEndian.Uint32(memory[over.End():])})
		case inst.Flow == Return:
			return steps
		case inst.Flow == Jump, inst.Flow == Branch && taken[n%len(taken)]:
			pc = inst.Target
		}
	}
	return steps
}

func TestPatchedCodeTakesTheSameWayAndCallsEachProbe(t *testing.T) {
	memory := make([]byte, calleeAt)
	rapid.Check(t, func(t *rapid.T) {
		f := drawFunction(t)
		sites, taken := drawSites(t, f), rapid.SliceOfN(rapid.Bool(), 1, 9).Draw(t, "taken")
		windows, missed := f.Windows(sites)
		var probes []Probe
		for _, site := range slices.Sorted(slices.Values(sites)) {
			if !slices.Contains(missed, site) {
				probes = append(probes, Probe{Site: site, Tag: uint32(site)})
			}
		}
		for _, inst := range f.Insts {
			copy(memory[inst.Addr:], inst.Code)
		}
		var want []step
		for _, s := range walk(t, memory, func(pc uint64) uint64 { return pc }, taken) {
			if slices.ContainsFunc(probes, func(p Probe) bool { return p.Site == s.addr }) {
				want = append(want, step{tag: uint32(s.addr)})
			}
			want = append(want, s)
		}

		code, err := AMD64.Assemble(windows, probes, 0, trampolinesAt, routineAt)
		if err != nil {
			t.Fatal(err)
		}
		copy(memory[trampolinesAt:], code.Code)
		for _, patch := range code.Patches {
			if !slices.Equal(memory[patch.Addr:][:len(patch.New)], patch.Old) {
				t.Fatalf("%+v expects other bytes", patch)
			}
			copy(memory[patch.Addr:], patch.New)
		}
		got := walk(t, memory, func(pc uint64) uint64 {
			if !f.Contains(pc) || slices.ContainsFunc(code.Patches, func(p Patch) bool { return pc-p.Addr < uint64(len(p.New)) }) {
				return code.Origin(pc)
			}
			return pc
		}, taken)
		if !slices.Equal(got, want) {
			t.Fatalf("patched, it goes\n%x\nwant\n%x", got, want)
		}
	})
}

func TestATrampolineByDisassembly(t *testing.T) {
	// mov rsi, [rbx+16]; mov r11, rax; ret
	f, err := AMD64.Function(unhex(t, "488b7310 4989c3 c3"), codeAt, codeAt+8)
	if err != nil {
		t.Fatal(err)
	}
	windows, _ := f.Windows([]uint64{codeAt + 4})
	probe := Probe{Site: codeAt + 4, Tag: 7, Args: []Operand{Register(R8), At(SP, 8)}}
	code, err := AMD64.Assemble(windows, []Probe{probe}, 0, trampolinesAt, routineAt)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for at := 0; at < len(code.Code); {
		inst, err := AMD64.Decode(code.Code[at:], trampolinesAt+uint64(at))
		if err != nil {
			t.Fatal(err)
		}
		got, at = append(got, AMD64.Format(inst, nameNothing)), at+len(inst.Code)
		if inst.Code[0] == opShortJump {
			got, at = append(got, hex.EncodeToString(code.Code[at:inst.Target-trampolinesAt])), int(inst.Target-trampolinesAt)
		}
	}
	want := []string{
		"mov rsi, qword ptr [rbx+0x10]",
		"lea rsp, ptr [rsp-0x80]",
		"call 0x20030",
		"jmp 0x2102b",
		"07000000" + "02000000" + "0900000000000000" + "0500000108000000",
		"lea rsp, ptr [rsp+0x80]",
		"mov r11, rax",
		"ret",
		"jmp 0x10008",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestExtentFollowsBranchesAndStopsAtAnExit(t *testing.T) {
	for text, want := range map[string][2]uint64{
		"90 90 50 c3 50 c3":          {2, 4}, // after padding, to the return
		"74 01 c3 58 c3 50 c3":       {0, 5}, // past an early return
		"50 e8 fa 00 00 00 50 c3":    {0, 6}, // to a call that does not return
		"50 e8 fb 00 00 00 50 c3 50": {0, 8},
	} {
		start, end, err := AMD64.Extent(unhex(t, text), codeAt, []uint64{codeAt + 0x100})
		if got := [2]uint64{start - codeAt, end - codeAt}; got != want || err != nil {
			t.Errorf("%s: %v, %v; want %v", text, got, err, want)
		}
	}
}
