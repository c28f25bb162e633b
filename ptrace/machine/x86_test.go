package machine

import (
	"math/rand/v2"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

func fromX86asm(r x86asm.Reg) Reg {
	switch {
	case x86asm.RAX <= r && r <= x86asm.R15:
		return AX + Reg(r-x86asm.RAX)
	case x86asm.EAX <= r && r <= x86asm.R15L:
		return AX + Reg(r-x86asm.EAX)
	}
	return 0
}

// expected is what x86asm says of an instruction at address zero.
func expected(raw x86asm.Inst) (want Inst) {
	want.Flow = map[x86asm.Op]Flow{
		x86asm.NOP: Nop, x86asm.CALL: Call, x86asm.JMP: Jump, x86asm.RET: Return, x86asm.SYSCALL: Syscall,
		x86asm.HLT: Halt, x86asm.UD2: Halt, x86asm.INT: Halt,
	}[raw.Op]
	if raw.Op == x86asm.INT && raw.Args[0] == x86asm.Imm(0x80) {
		want.Flow = Syscall
	}
	transfers := want.Flow == Call || want.Flow == Jump
	to, _ := raw.Args[0].(x86asm.Reg)
	moves := raw.Op == x86asm.MOV && fromX86asm(to) != 0
	for _, arg := range raw.Args {
		switch arg := arg.(type) {
		case x86asm.Rel:
			want.Target = uint64(raw.Len) + uint64(arg)
			if !transfers {
				want.Flow = Branch
			}
		case x86asm.Reg:
			if transfers {
				want.Via = Register(fromX86asm(arg))
			} else if moves && arg != to && fromX86asm(arg) != 0 {
				want.copyTo, want.copyFrom = fromX86asm(to), fromX86asm(arg)
			}
		case x86asm.Mem:
			if arg.Base == x86asm.RIP {
				want.Ref = uint64(raw.Len) + uint64(int32(arg.Disp))
			} else if transfers && arg.Segment != x86asm.FS && arg.Segment != x86asm.GS {
				want.Via = At(fromX86asm(arg.Base), int32(arg.Disp))
				if arg.Index != 0 {
					want.Via.Index, want.Via.Scale = fromX86asm(arg.Index), arg.Scale
				}
			}
		case x86asm.Imm:
			if moves {
				want.Loads, want.Const = fromX86asm(to), int64(arg)
			}
		}
	}
	return want
}

func TestRandomInstructionsAgreeWithX86asm(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	prefixes := []string{
		"", "", "\x0f", "\x0f\x38", "\x0f\x3a", "\x66", "\x66\x0f", "\xf3", "\xf2\x0f", "\x41", "\x48", "\x4f", "\x66\x48", "\x64", "\x67",
	}
	const rounds = 300_000
	for range rounds {
		code := []byte(prefixes[random.IntN(len(prefixes))])
		for len(code) < longestInst {
			code = append(code, byte(random.Uint32()))
		}
		mode := x86(32 << random.IntN(2))
		raw, theirErr := x86asm.Decode(code, int(mode))
		got, err := mode.decode(code, 0)
		if err != nil || theirErr != nil || raw.Op == 0 {
			continue
		}
		compared++
		want := expected(raw)
		if len(got.Code) != raw.Len || got.Flow != want.Flow || got.Target != want.Target || got.Ref != want.Ref || got.Via != want.Via ||
			got.Loads != want.Loads || got.Const != want.Const || got.copyTo != want.copyTo || got.copyFrom != want.copyFrom {
			t.Errorf("%x in %d-bit mode is %v, and not %+v", code[:raw.Len], mode, raw, got)
		}
		if _, err := mode.decode(code[:raw.Len-1], 0); err == nil {
			t.Errorf("%x in %d-bit mode decodes without its last byte", code[:raw.Len], mode)
		}
	}
	if compared < rounds/2 {
		t.Errorf("only %d instructions were compared", compared)
	}
}
