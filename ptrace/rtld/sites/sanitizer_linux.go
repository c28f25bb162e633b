package sites

import (
	"encoding/binary"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// MayBeSanitizer is a quick test for a file that may hold a sanitizer's runtime. That
// replaces malloc, which even a stripped program has to export.
func MayBeSanitizer(file *elf.File) bool { return len(file.Definitions("malloc")) > 0 }

// Sanitizer finds StopTheWorld, with which each leak check begins. It has a thread that
// no tracer hears of attach to the process, and makes the program fail if that cannot.
// It is the only code there that names the option PR_SET_PTRACER.
func Sanitizer(arch *machine.Arch, file *elf.File) Set {
	const prSetPtracer = 0x59616d61
	f := newFinder(arch, file)
	if len(f.constants("LeakSanitizer")) == 0 {
		return f.Set
	}
	for _, addr := range f.scan(func(text []byte, addr uint64) []uint64 { return immediates(arch, text, addr, prSetPtracer) }) {
		if function := f.function(addr); function != nil {
			f.add(function, function.Start, ptrace.Hook{Kind: StopTheWorld, Wait: true})
		}
	}
	return f.Set
}

// immediates lists the places in text at which an instruction may hold a constant.
func immediates(arch *machine.Arch, text []byte, addr uint64, value uint32) (found []uint64) {
	if arch != machine.ARM64 {
		return occurrences(text, addr, binary.LittleEndian.AppendUint32(nil, value))
	}
	const movkUpperHalf, anyRegister = 0x72a00000, 1<<31 | 0x1f
	for offset := 0; offset+4 <= len(text); offset += 4 {
		if binary.LittleEndian.Uint32(text[offset:])&^anyRegister == movkUpperHalf|value>>16<<5 {
			found = append(found, addr+uint64(offset))
		}
	}
	return found
}
