package ptrace

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"

	"ldtui/ptrace/machine"
)

// maxString bounds the strings read from a program. C++ names run to tens of
// kilobytes.
const maxString = 1 << 20

// Space is an address space and the hooks in it. A vfork child shares its
// parent's; a fork child gets a copy.
type Space struct {
	Arch *machine.Arch // set by [Stopped.Identify]

	users     map[*Process]bool
	mem       memFile
	files     *memFiles
	lost      error  // why its hooks can no longer be served
	syscallAt uint64 // a system call instruction of the program's, if one is known

	restartCode uint64 // where the routine of package restart lies, once it is needed
	scratch     uint64 // executable bytes that the program does not use
	probes

	watched     []uint64 // never modified in place
	everWatched bool

	traps   map[uint64]*trap
	dormant []dormantHook
	// lifted holds former traps. A thread can report one after its removal.
	lifted map[uint64]bool
}

func (t *Tracer) newSpace(token uint32) *Space {
	return &Space{
		mem: memFile{fd: -1}, files: t.memFiles, users: map[*Process]bool{}, probes: probes{config: probeConfig{token: token}},
		traps: map[uint64]*trap{}, lifted: map[uint64]bool{},
	}
}

// clone describes the copy that fork made for a child.
func (s *Space) clone(token uint32) *Space {
	c := *s
	c.mem, c.lost, c.users = memFile{fd: -1}, nil, map[*Process]bool{}
	c.probes = s.forked()
	c.traps, c.lifted = maps.Clone(s.traps), maps.Clone(s.lifted)
	c.config.token = token
	return &c
}

// adopt readies a clone, once it has its thread.
func (s *Space) adopt(parent Stopped) {
	if pc, _, err := parent.Position(); err == nil && s.Arch != nil { // it is in fork
		s.syscallAt = pc - uint64(len(s.Arch.Syscall))
	}
	s.openMemory()
	if s.config.token != parent.Process.Space.config.token {
		_ = s.writeConfig() // a child that is gone or lost makes no more hits
	}
	s.ClearBreaks()
}

func (p *Process) enter(s *Space) {
	p.Space, s.users[p] = s, true
}

func (p *Process) leaveSpace() {
	if p.vforkParent != nil {
		p.vforkParent.inVfork, p.vforkParent = false, nil
	}
	delete(p.Space.users, p)
	if len(p.Space.users) == 0 {
		p.Space.files.close(p.Space)
	}
}

// Read fills into from memory.
func (s *Space) Read(addr uint64, into []byte) error {
	if s.ReadSome(addr, into) < len(into) {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// ReadCode is like [Space.ReadSome], but gives the program's own bytes where a
// hook has replaced them.
func (s *Space) ReadCode(addr uint64, into []byte) int {
	code := into[:s.ReadSome(addr, into)]
	overlay := func(at uint64, old []byte) {
		for i, b := range old {
			if offset := at + uint64(i) - addr; offset < uint64(len(code)) {
				code[offset] = b
			}
		}
	}
	for at, trap := range s.traps {
		overlay(at, trap.old)
	}
	for _, planting := range s.planted {
		for _, patch := range planting.Patches {
			overlay(patch.Addr, patch.Old)
		}
	}
	return len(code)
}

// Words reads n consecutive words.
func (s *Space) Words(addr uint64, n int) ([]uint64, error) {
	raw := make([]byte, n*int(s.Arch.WordSize))
	if err := s.Read(addr, raw); err != nil {
		return nil, err
	}
	return s.DecodeWords(raw), nil
}

// SomeWords reads up to n words, as far as they are mapped.
func (s *Space) SomeWords(addr uint64, n int) []uint64 {
	raw := make([]byte, n*int(s.Arch.WordSize))
	return s.DecodeWords(raw[:s.ReadSome(addr, raw)])
}

// DecodeWords leaves out a last word that is not whole.
func (s *Space) DecodeWords(raw []byte) []uint64 {
	size := int(s.Arch.WordSize)
	words := make([]uint64, len(raw)/size)
	for i := range words {
		words[i] = Uint(raw[i*size:][:size])
	}
	return words
}

// Word reads one word.
func (s *Space) Word(addr uint64) (uint64, error) {
	var raw [8]byte
	err := s.Read(addr, raw[:s.Arch.WordSize])
	return Uint(raw[:]), err
}

// Uint decodes a little-endian number of up to eight bytes.
func Uint(raw []byte) uint64 {
	if len(raw) == 8 {
		return binary.LittleEndian.Uint64(raw)
	}
	var word [8]byte
	copy(word[:], raw)
	return binary.LittleEndian.Uint64(word[:])
}

// Text reads a C string, or as much of it as is mapped.
func (s *Space) Text(addr uint64) string {
	var text []byte
	for size := 256; addr != 0 && len(text) < maxString; size *= 2 {
		chunk := make([]byte, size)
		chunk = chunk[:s.ReadSome(addr+uint64(len(text)), chunk)]
		head, _, ended := bytes.Cut(chunk, []byte{0})
		text = append(text, head...)
		if ended || len(chunk) < size {
			break
		}
	}
	return string(text)
}

// Signed reads a word as a signed number.
func (s *Space) Signed(word uint64) int64 {
	if s.Arch.WordSize == 4 {
		return int64(int32(word))
	}
	return int64(word)
}

func (s *Space) truncate(word uint64) uint64 {
	if s.Arch.WordSize == 4 {
		return uint64(uint32(word))
	}
	return word
}

func (s *Space) writeWord(addr, value uint64) error {
	return s.Write(addr, binary.LittleEndian.AppendUint64(nil, value)[:s.Arch.WordSize])
}
