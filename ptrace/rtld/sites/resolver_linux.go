package sites

import (
	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// resolver is the shape of a trampoline that GOT[2] can point to.
type resolver struct {
	arch *machine.Arch
	// lead is the code that ends at its call of _dl_fixup.
	lead string
	// saved is where it has the rest of a LazyBind's Args when that returns.
	saved [3]machine.Operand
	// profiles is set for the one that serves LD_PROFILE and an auditor's PLT callbacks.
	profiles bool
}

func resolvers() []resolver {
	saved := func(base machine.Reg, linkMap, index, caller int32) [3]machine.Operand {
		return [...]machine.Operand{machine.At(base, linkMap), machine.At(base, index), machine.At(base, caller)}
	}
	return []resolver{
		// mov rsi, [rbx+16]; mov rdi, [rbx+8]
		{machine.AMD64, "\x48\x8b\x73\x10\x48\x8b\x7b\x08", saved(machine.BX, 8, 16, 24), false},
		// mov rsi, [rbx+40]; mov rdi, [rbx+32]; lea r8, [rbx+16]
		{machine.AMD64, "\x48\x8b\x73\x28\x48\x8b\x7b\x20\x4c\x8d\x43\x10", saved(machine.BX, 32, 40, 48), true},
		// push eax; push ecx; push edx; mov edx, [esp+16]; mov eax, [esp+12]
		{machine.I386, "\x50\x51\x52\x8b\x54\x24\x10\x8b\x44\x24\x0c", saved(machine.SP, 12, 16, 20), false},
		// The same for a shadow stack, without ecx.
		{machine.I386, "\x50\x52\x8b\x54\x24\x0c\x8b\x44\x24\x08", saved(machine.SP, 8, 12, 16), false},
		// push ecx; mov ecx, [esp+40]; mov edx, [esp+36]; mov eax, [esp+32]. The callee pops two words.
		{machine.I386, "\x51\x8b\x4c\x24\x28\x8b\x54\x24\x24\x8b\x44\x24\x20", saved(machine.SP, 24, 28, 32), true},
		// ldr x1, [sp, #208]; sub x1, x1, x16; add x1, x1, x1, lsl #1; lsl x1, x1, #3; sub x1, x1, #192; lsr x1, x1, #3
		{
			machine.ARM64, "\xe1\x6b\x40\xf9\x21\x00\x10\xcb\x21\x04\x01\x8b\x21\xf0\x7d\xd3\x21\x00\x03\xd1\x21\xfc\x43\xd3",
			saved(machine.XSP, 208, 208, 216), false,
		},
		// stp x0, x1, [x29, #24]; ldr x2, [x29, #504]; add x3, x29, #256; add x4, x29, #40
		{machine.ARM64, "\xa0\x87\x01\xa9\xa2\xff\x40\xf9\xa3\x03\x04\x91\xa4\xa3\x00\x91", saved(machine.XSP, 496, 496, 504), true},
	}
}

// findResolvers hooks the return from _dl_fixup in each trampoline.
func (f *finder) findResolvers() {
	for _, r := range resolvers() {
		if r.arch != f.arch {
			continue
		}
		for _, addr := range f.scan(func(text []byte, addr uint64) []uint64 { return occurrences(text, addr, []byte(r.lead)) }) {
			if function, i, ok := f.instruction(addr + uint64(len(r.lead))); ok && function.Insts[i].Flow == machine.Call {
				f.add(function, function.Insts[i].End(), ptrace.Hook{Kind: LazyBind, Args: append(args(f.arch.Result), r.saved[:]...)})
				f.Resolvers = append(f.Resolvers, Resolver{elf.Range{Start: function.Start, End: function.End}, r.profiles})
			}
		}
	}
}
