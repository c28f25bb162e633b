package machine

import "encoding/binary"

// Code built with -fno-plt calls through a GOT slot itself. These scans find such calls and jumps.

func amd64SlotUsers(text []byte, addr, _, slot uint64) (found []uint64) {
	for _, modRM := range []byte{0x15, 0x25} { // call and jmp [rip+disp]
		for i := range Occurrences(text, []byte{opIndirect, modRM}) {
			if reaches(text, addr, i+2, slot) {
				found = append(found, addr+uint64(i))
			}
		}
	}
	return found
}

// i386SlotUsers finds the slot by its address, or by its distance from a register that holds the GOT's.
func i386SlotUsers(text []byte, addr, got, slot uint64) (found []uint64) {
	const size = 6
	for _, disp := range []uint64{slot, slot - got} {
		for i := range Occurrences(text[min(2, len(text)):], binary.LittleEndian.AppendUint32(nil, uint32(disp))) {
			inst, err := x86(32).decode(text[i:], addr+uint64(i))
			if err == nil && len(inst.Code) == size && inst.Via.Memory && (inst.Via.Base == 0) == (disp == slot) {
				found = append(found, inst.Addr)
			}
		}
	}
	return found
}

// arm64SlotUsers finds br and blr of a register that an adrp and a ldr have loaded from the slot.
func arm64SlotUsers(text []byte, addr, _, slot uint64) []uint64 {
	return arm64Scan(text, addr, func(at int, word uint32) bool {
		return word&0xffdffc1f == 0xd61f0000 && arm64LoadedFrom(text[:at], addr, rn.of(word)) == slot
	})
}

// arm64LoadedFrom gives the address from which register n was last loaded in code, which lies at addr, or zero.
func arm64LoadedFrom(code []byte, addr uint64, n uint32) uint64 {
	const ldrMask, ldr = 0xffc00000, 0xf9400000
	load, ok := arm64LastWrite(code, addr, n)
	if !ok || load.word()&ldrMask != ldr {
		return 0
	}
	page, ok := arm64LastWrite(code[:load.Addr-addr], addr, rn.of(load.word()))
	if !ok || !page.FormsAddress() {
		return 0
	}
	return page.Ref + 8*uint64(imm12.of(load.word()))
}

// arm64LastWrite finds the last instruction in code that may write register n.
func arm64LastWrite(code []byte, addr uint64, n uint32) (Inst, bool) {
	const firstKept = 19 // by a call
	for at := len(code) - arm64Size; at >= max(0, len(code)-SlotLookBack); at -= arm64Size {
		inst, _ := arm64Decode(code[at:], addr+uint64(at))
		word := inst.word()
		isMemory, isVector := word&0x0a000000 == 0x08000000, word&0x0c000000 == 0x0c000000
		isStore := isMemory && word&0x00c00000 == 0 || word&0x3a400000 == 0x28000000
		switch {
		case inst.Flow == Call && n < firstKept:
			return inst, false
		case inst.Flow == Next && !isStore && !isVector && rd.of(word) == n:
			return inst, true
		}
	}
	return Inst{}, false
}

// SlotLookBack is how many bytes before a call its slot may be read.
const SlotLookBack = 1024

func amd64SlotOf(inst Inst, _ []byte, _ []uint64) uint64 { return inst.Ref }

func i386SlotOf(inst Inst, _ []byte, registers []uint64) uint64 {
	via := inst.Via
	if !via.Memory || via.Index != 0 {
		return 0
	}
	if via.Base != 0 {
		via.Disp += int32(registers[via.Base-1])
	}
	return uint64(uint32(via.Disp))
}

func arm64SlotOf(inst Inst, before []byte, _ []uint64) uint64 {
	if !inst.Indirect() {
		return 0
	}
	return arm64LoadedFrom(before, inst.Addr-uint64(len(before)), uint32(inst.Via.Base-X0))
}
