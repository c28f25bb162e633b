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
}

func resolvers() []resolver {
	at := machine.At
	return []resolver{
		// mov rsi, [rbx+16]; mov rdi, [rbx+8]
		{machine.AMD64, "\x48\x8b\x73\x10\x48\x8b\x7b\x08", [...]machine.Operand{at(machine.BX, 8), at(machine.BX, 16), at(machine.BX, 24)}},
		// push eax; push ecx; push edx; mov edx, [esp+16]; mov eax, [esp+12]
		{machine.I386, "\x50\x51\x52\x8b\x54\x24\x10\x8b\x44\x24\x0c", [...]machine.Operand{at(machine.SP, 12), at(machine.SP, 16), at(machine.SP, 20)}},
		// The same for a shadow stack, without ecx.
		{machine.I386, "\x50\x52\x8b\x54\x24\x0c\x8b\x44\x24\x08", [...]machine.Operand{at(machine.SP, 8), at(machine.SP, 12), at(machine.SP, 16)}},
		// ldr x1, [sp, #208]; sub x1, x1, x16; add x1, x1, x1, lsl #1; lsl x1, x1, #3; sub x1, x1, #192; lsr x1, x1, #3
		{
			machine.ARM64, "\xe1\x6b\x40\xf9\x21\x00\x10\xcb\x21\x04\x01\x8b\x21\xf0\x7d\xd3\x21\x00\x03\xd1\x21\xfc\x43\xd3",
			[...]machine.Operand{at(machine.XSP, 208), at(machine.XSP, 208), at(machine.XSP, 216)},
		},
	}
}

// findResolvers hooks the return from _dl_fixup in each trampoline.
func (f *finder) findResolvers() {
	for _, r := range resolvers() {
		if r.arch != f.arch {
			continue
		}
		for _, addr := range f.scan(func(text []byte, addr uint64) (calls []uint64) {
			for offset := range machine.Occurrences(text, []byte(r.lead)) {
				calls = append(calls, addr+uint64(offset+len(r.lead)))
			}
			return calls
		}) {
			if function, i, ok := f.instruction(addr); ok && function.Insts[i].Flow == machine.Call {
				f.add(function, function.Insts[i].End(), ptrace.Hook{Kind: LazyBind, Args: append(args(f.arch.Result), r.saved[:]...)})
				f.Resolvers = append(f.Resolvers, elf.Range{Start: function.Start, End: function.End})
			}
		}
	}
}
