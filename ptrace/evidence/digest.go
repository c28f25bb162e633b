package evidence

import (
	"bytes"
	"encoding/binary"
	"hash"
	"hash/fnv"
	"slices"

	"golang.org/x/arch/x86/x86asm"

	"ldtui/elf"
	"ldtui/trace"
)

// The bounds on digests.
const (
	maxDigests  = 4096 // in a run
	maxDigested = 1024 // bytes of one definition
)

// fingerprint adds to a file's definitions what tells them from those of another file.
func (g *Gatherer) fingerprint(definitions, others []trace.Definition, f *file) {
	for i := range definitions {
		def := &definitions[i]
		symbols := f.Definitions(def.Symbol)
		at := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Version == def.Version })
		if at < 0 || symbols[at].TLS() {
			continue
		}
		addr := symbols[at].Value
		def.Constant = def.Data && !isWritable(f.File, addr)
		def.Unoptimized = !def.Data && keepsFramePointer(f.Bytes(addr, 8))
		def.UsesGOT = !def.Data && loadsAddress(f.File, addr, min(def.Size, maxDigested))
		sameSize := slices.ContainsFunc(others, func(other trace.Definition) bool { return other.Size == def.Size })
		if sameSize && g.digests < maxDigests {
			g.digests++
			def.Digest = digest(f.File, symbols[at])
		}
	}
}

func isWritable(f *elf.File, addr uint64) bool {
	return inWritableSegment(f, addr) && !f.Relro().Contains(addr)
}

func inWritableSegment(f *elf.File, addr uint64) bool {
	return slices.ContainsFunc(f.Segments, func(s elf.Segment) bool { return s.Write && s.Range().Contains(addr) })
}

// keepsFramePointer reports whether x86 code starts as it does without optimization.
func keepsFramePointer(code []byte) bool {
	code = bytes.TrimPrefix(code, []byte("\xf3\x0f\x1e\xfa")) // endbr64
	return bytes.HasPrefix(code, []byte("\x55\x48\x89\xe5")) || bytes.HasPrefix(code, []byte("\x55\x89\xe5"))
}

// loadsAddress reports whether x86-64 code has a mov of a word from among the file's relocated data.
func loadsAddress(f *elf.File, addr, size uint64) bool {
	const movSize = 7
	code := f.Bytes(addr, size)
	for i := 0; i+movSize <= len(code); i++ {
		isMov := code[i]&0xfb == 0x48 && code[i+1] == 0x8b && code[i+2]&0xc7 == 0x05
		if isMov && f.Relro().Contains(addr+uint64(i+movSize)+uint64(int32(binary.LittleEndian.Uint32(code[i+3:])))) {
			return true
		}
	}
	return false
}

// digester hashes a definition without what depends on where it was linked.
type digester struct {
	hash.Hash32
	file *elf.File
}

// digest is equal for two copies of one object file's definition. It is never zero.
func digest(f *elf.File, s elf.Symbol) uint32 {
	d := digester{Hash32: fnv.New32a(), file: f}
	if s.Func() {
		d.code(s.Value, s.Size)
	} else {
		d.data(s.Value, s.Size)
	}
	return d.Sum32() | 1
}

func (d *digester) add(n uint64) { _ = binary.Write(d, binary.LittleEndian, n) }

// data leaves out what may be pointers.
func (d *digester) data(addr, size uint64) {
	if size >= uint64(d.file.Target.WordSize()) && inWritableSegment(d.file, addr) {
		return
	}
	_, _ = d.Write(bytes.TrimRight(d.file.Bytes(addr, min(size, maxDigested)), "\x00")) // .bss has no bytes
}

func (d *digester) code(addr, size uint64) {
	code := d.file.Bytes(addr, min(size, maxDigested))
	if d.file.Target.Machine == elf.ARM64 {
		d.arm64(code)
		return
	}
	for len(code) > 0 {
		inst, err := x86asm.Decode(code, 8*d.file.Target.WordSize())
		if err != nil || inst.Op == 0 { // the decoder lacks endbr64 and some vector instructions
			inst = x86asm.Inst{Len: 1}
			if bytes.HasPrefix(code, []byte("\xf3\x0f\x1e")) {
				inst.Len = min(len(code), 4)
			}
		}
		code, addr = code[inst.Len:], addr+uint64(inst.Len)
		d.x86(inst, addr)
	}
}

func (d *digester) x86(inst x86asm.Inst, next uint64) {
	if inst.Op == x86asm.LEA {
		d.add(uint64(x86asm.MOV)) // a linker turns a load from the GOT into this
	} else {
		d.add(uint64(inst.Op))
	}
	for _, arg := range inst.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			d.add(uint64(arg))
		case x86asm.Imm:
			if inst.Mode == 64 && !d.file.Fixed || -0x1000 < arg && arg < 0x1000 { // a larger one may be an address
				d.add(uint64(arg))
			}
		case x86asm.Mem:
			d.add(uint64(arg.Base)<<8 | uint64(arg.Index))
			if arg.Base == x86asm.RIP {
				d.operand(next+uint64(int32(arg.Disp)), inst.MemBytes)
			} else if inst.Mode == 64 && arg.Base != 0 || arg.Base == x86asm.ESP || arg.Base == x86asm.EBP {
				d.add(uint64(arg.Disp))
			}
		}
	}
}

// operand takes in the number or the text that an instruction refers to.
func (d *digester) operand(addr uint64, size int) {
	if size > 0 {
		d.data(addr, uint64(size))
		return
	}
	text, _, _ := bytes.Cut(d.file.Bytes(addr, 64), []byte{0})
	isCode := func() bool { _, found := d.file.FuncBounds(addr); return found }
	if len(text) < 64 && !inWritableSegment(d.file, addr) && !bytes.ContainsFunc(text, func(r rune) bool { return r > '~' }) && !isCode() {
		_, _ = d.Write(text)
	}
}

func (d *digester) arm64(code []byte) {
	var pages uint32 // the registers that hold the result of an adrp
	for ; len(code) >= 4; code = code[4:] {
		inst := binary.LittleEndian.Uint32(code)
		switch {
		case inst&0x7c000000 == 0x14000000: // b, bl
			inst &= 0xfc000000
		case inst&0x1f000000 == 0x10000000: // adr, adrp
			pages |= 1 << (inst & 31)
			inst &= 0x9f00001f
		case pages&(1<<(inst>>5&31)) != 0:
			inst &^= 0xfff << 10
		}
		d.add(uint64(inst))
	}
}
