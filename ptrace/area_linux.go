package ptrace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// A probe area holds a probeConfig, the probe routine, and then a block for each planting. A
// space has more than one only where a jump from the hooked code does not reach the first.
//
// Its last page has the ID of the space's thread while there is only one, which saves each probe
// a system call. The kernel clears that page in a child, even one that is forked out of the tracer's sight.
//
// An area is never unmapped and the code of a loaded file's block never changes, because a signal frame may lead
// back into it. So the next tracer takes the area over, and uses each block that is the one it would write.
const (
	areaSize   = 128 << 10
	onlyThread = areaSize - 8 // the offset of that ID
	blockAlign = 16
	// blockHeader has the sizes of a block's code, and of the record of its patches that follows.
	blockHeader = 8
)

// probeConfig is the part of the probe routine's data that is private to an address space.
type probeConfig struct {
	ring   uint64
	token  uint32
	gate   uint32
	silent uint32 // make no system call: trap instead
}

func (c probeConfig) bytes() []byte {
	raw := binary.LittleEndian.AppendUint64(make([]byte, 0, machine.ConfigSize), c.ring)
	for _, word := range []uint32{c.token, c.gate, c.silent} {
		raw = binary.LittleEndian.AppendUint32(raw, word)
	}
	return raw[:machine.ConfigSize]
}

type area struct {
	addr   uint64
	used   uint64
	blocks []block // those that an earlier tracer left
}

type block struct {
	addr  uint64
	bytes []byte
}

func alignBlock(size int) uint64 { return uint64(size+blockAlign-1) &^ (blockAlign - 1) }

func (a area) holds(pc uint64) bool { return pc-a.addr < areaSize }

func (a area) fits(size int) bool {
	return a.used+alignBlock(size)+blockHeader <= areaSize-uint64(unix.Getpagesize())
}

// savedPatch is a patch as a block keeps it, for a tracer that comes after one that was killed.
type savedPatch struct {
	addr      uint64
	padFor    uint64 // the window that the pad in it serves, if it has one
	pad, size uint8
	old, new  [11]byte
}

func encodeBlock(t machine.Trampolines) []byte {
	saved := make([]savedPatch, len(t.Patches))
	for i, patch := range t.Patches {
		saved[i].addr, saved[i].size = patch.Addr, uint8(copy(saved[i].old[:], patch.Old))
		copy(saved[i].new[:], patch.New)
		for pad, window := range t.Pads {
			if pad-patch.Addr < uint64(len(patch.New)) {
				saved[i].pad, saved[i].padFor = uint8(pad-patch.Addr), window
			}
		}
	}
	patches := asBytes(saved)
	header := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(len(t.Code))), uint32(len(patches)))
	return slices.Concat(header, t.Code, patches)
}

func asBytes(saved []savedPatch) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(saved))), len(saved)*int(unsafe.Sizeof(savedPatch{})))
}

// decodeBlock gives the size, the patches and the pads of the block at the start of raw. The size is zero if there is none.
func decodeBlock(raw []byte) (size int, t machine.Trampolines) {
	if len(raw) < blockHeader {
		return 0, t
	}
	codeEnd, patchesSize := blockHeader+int(Uint(raw[:4])), int(Uint(raw[4:8]))
	if codeEnd == blockHeader || codeEnd+patchesSize > len(raw) {
		return 0, t
	}
	saved := make([]savedPatch, patchesSize/int(unsafe.Sizeof(savedPatch{})))
	copy(asBytes(saved), raw[codeEnd:])
	t.Pads = map[uint64]uint64{}
	for _, patch := range saved {
		n := min(int(patch.size), len(patch.old))
		t.Patches = append(t.Patches, machine.Patch{Addr: patch.addr, Old: patch.old[:n], New: patch.new[:n]})
		if patch.padFor != 0 {
			t.Pads[patch.addr+uint64(patch.pad)] = patch.padFor
		}
	}
	return codeEnd + patchesSize, t
}

// areaAt gives the probe area that holds pc, if one does.
func (s *Space) areaAt(pc uint64) (area, bool) {
	if i := slices.IndexFunc(s.areas, func(a area) bool { return a.holds(pc) }); i >= 0 {
		return s.areas[i], true
	}
	return area{}, false
}

func (s *Space) writeConfig() (err error) {
	for _, a := range s.areas {
		err = errors.Join(err, s.Write(a.addr, s.config.bytes()))
	}
	return err
}

// mapArea gives the process a probe area, at hint if that is free.
func (in *injector) mapArea(hint uint64) error {
	const prot, flags, noFile = unix.PROT_READ | unix.PROT_EXEC, unix.MAP_PRIVATE | unix.MAP_ANONYMOUS, ^uint64(0)
	space, pageSize := in.Process.Space, uint64(unix.Getpagesize())
	addr, err := in.call(space.Arch.Syscalls.Mmap, hint, areaSize, prot, flags, noFile)
	if err != nil {
		return err
	}
	if err := space.Write(addr, append(space.config.bytes(), space.Arch.Routine[machine.ConfigSize:]...)); err != nil {
		return fmt.Errorf("write probes: %w", err)
	}
	space.areas = append(space.areas, area{addr: addr, used: alignBlock(len(space.Arch.Routine))})
	space.regions = append(space.regions, Region{addr, areaSize, true})

	// That page costs two more stops, which the short processes of a build would not earn back.
	if len(space.areas) > 1 || len(in.Process.threads) > 1 || len(space.users) > 1 || in.Process.parent != nil {
		return nil
	}
	_, err = in.call(space.Arch.Syscalls.Madvise, addr+areaSize-pageSize, pageSize, unix.MADV_WIPEONFORK) // since Linux 4.14
	if errors.Is(err, errGone) {
		return err
	}
	if err == nil {
		space.alone = space.writeWord(addr+onlyThread, uint64(in.probeID.tid)) == nil
	}
	return nil
}

// expectCompany makes probes ask which thread they run in, before a new one starts.
func (s *Space) expectCompany() {
	if s.alone {
		s.alone = false
		_ = s.writeWord(s.areas[0].addr+onlyThread, 0) // it fails only if the process is gone
	}
}

// findAreas looks for the probe areas of an earlier tracer, and for the ring that they used.
func (s *Space) findAreas(mappings []Mapping) (areas []area, ring uint64) {
	routine, codeSize := s.Arch.Routine, areaSize-uint64(unix.Getpagesize())
	head := make([]byte, len(routine))
	for _, m := range mappings {
		if m.Perms != "r-xp" || m.Path != "" || m.End-m.Start < codeSize {
			continue
		}
		// The kernel joins an area to like memory on either side.
		for _, addr := range slices.Compact([]uint64{m.Start, max(m.Start, m.End-areaSize), m.End - codeSize}) {
			if s.Read(addr, head) != nil || !bytes.Equal(head[machine.ConfigSize:], routine[machine.ConfigSize:]) {
				continue
			}
			areas = append(areas, area{addr: addr, used: alignBlock(len(routine))})
			if slices.ContainsFunc(mappings, func(m Mapping) bool { return m.Start == Uint(head[:8]) && m.isRing() }) {
				ring = Uint(head[:8])
			}
		}
	}
	return areas, ring
}

// takeOver makes an earlier tracer's area the space's own. It takes out the jumps that lead there, if that tracer was killed.
func (s *Space) takeOver(a area) error {
	raw := make([]byte, areaSize-unix.Getpagesize())
	if err := errors.Join(s.Read(a.addr, raw), s.writeWord(a.addr+onlyThread, 0)); err != nil {
		return err
	}
	for a.used < uint64(len(raw)) {
		size, left := decodeBlock(raw[a.used:])
		if size == 0 {
			break
		}
		_ = s.undo(left) // the file may be gone, and Plant checks the code in any case
		a.blocks = append(a.blocks, block{a.addr + a.used, bytes.Clone(raw[a.used:][:size])})
		a.used += alignBlock(size)
	}
	s.areas, s.regions = append(s.areas, a), append(s.regions, Region{a.addr, areaSize, true})
	return nil
}
