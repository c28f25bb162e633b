package ptrace

import (
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/arch/x86/x86asm"
)

func decodedRoutine(t *testing.T) (insts []x86asm.Inst, offsets []int) {
	t.Helper()
	routine := probeRoutine()
	for at := 0; at < len(routine); at += insts[len(insts)-1].Len {
		inst, err := x86asm.Decode(routine[at:], 64)
		if err != nil {
			t.Fatalf("at %#x: %v", at, err)
		}
		insts, offsets = append(insts, inst), append(offsets, at)
	}
	return insts, offsets
}

func TestTheProbeRoutineRunsAnywhere(t *testing.T) {
	insts, offsets := decodedRoutine(t)
	for i, inst := range insts {
		next := offsets[i] + inst.Len
		for _, arg := range inst.Args {
			switch arg := arg.(type) {
			case x86asm.Rel:
				if inst.Op == x86asm.CALL || !slices.Contains(offsets, next+int(arg)) {
					t.Errorf("%v leaves the routine", inst)
				}
			case x86asm.Mem:
				if arg.Base == 0 || arg.Segment != 0 || arg.Base == x86asm.RIP && next+int(int32(arg.Disp)) != 0 {
					t.Errorf("%v depends on where ldtui lies, or on the thread's own data", inst)
				}
			}
		}
	}
}

// wide gives the 64-bit register that r is a part of.
func wide(r x86asm.Reg) x86asm.Reg {
	switch {
	case r == x86asm.AL:
		return x86asm.RAX
	case x86asm.EAX <= r && r <= x86asm.R15L:
		return r - x86asm.EAX + x86asm.RAX
	}
	return r
}

func TestTheProbeRoutineRestoresWhatItUses(t *testing.T) {
	insts, _ := decodedRoutine(t)
	var pushed, popped []x86asm.Reg
	used := []x86asm.Reg{x86asm.RAX, x86asm.RCX, x86asm.RDX, x86asm.R11} // by syscall and rdtsc
	returns := 0
	for _, inst := range insts {
		first, isRegister := inst.Args[0].(x86asm.Reg)
		switch {
		case inst.Op == x86asm.PUSH:
			pushed = append(pushed, first)
		case inst.Op == x86asm.POP:
			popped = slices.Insert(popped, 0, first)
		case inst.Op == x86asm.RET:
			returns++
		case isRegister:
			used = append(used, wide(first))
		}
	}
	if !slices.Equal(pushed, popped) || 8*len(pushed) != probeSaved || returns != 1 {
		t.Errorf("it pushes %v, pops %v in reverse, and has %d returns", pushed, popped, returns)
	}
	for _, r := range used {
		if !slices.Contains(pushed, r) {
			t.Errorf("it changes %v without saving it", r)
		}
	}
}

func TestTheRingHasTheLayoutThatTheRoutineAssumes(t *testing.T) {
	if size := unsafe.Sizeof(record{}); size != 1<<recordShift {
		t.Errorf("a record has %d bytes", size)
	}
	config := probeConfig{ring: 0x0102030405060708, token: 9, gate: 10, silent: 11}
	if inMemory := unsafe.Slice((*byte)(unsafe.Pointer(&config)), unsafe.Offsetof(config.silent)+4); !slices.Equal(config.bytes()[:len(inMemory)], inMemory) {
		t.Errorf("the config is written as %x", config.bytes())
	}
}
