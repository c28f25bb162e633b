package machine

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// These scans look for byte patterns, which is hundreds of times faster than
// decoding a whole file. Callers confirm a match by decoding its function.

// commonBytes make up much of x86 code. A search for one would stop all the time.
var commonBytes = []byte{0x00, 0x0f, 0x48, 0x89, 0x8b, 0xff}

// Occurrences yields each offset of pattern in text.
func Occurrences(text, pattern []byte) iter.Seq[int] {
	rare := max(0, slices.IndexFunc(pattern, func(b byte) bool { return !slices.Contains(commonBytes, b) }))
	return func(yield func(int) bool) {
		for at := 0; at+rare < len(text); at++ {
			i := bytes.IndexByte(text[at+rare:], pattern[rare])
			at += i
			if i < 0 || bytes.HasPrefix(text[at:], pattern) && !yield(at) {
				return
			}
		}
	}
}

// reaches reports whether the displacement at text[i:] leads to target.
func reaches(text []byte, addr uint64, i int, target uint64) bool {
	return i+4 <= len(text) && addr+uint64(i+4)+uint64(int32(binary.LittleEndian.Uint32(text[i:]))) == target
}

// amd64References finds lea reg, [rip+disp].
func amd64References(text []byte, addr, _ uint64) Search {
	const modRMMask, ripRelative, usualSpacing = 0xc7, 0x05, 100
	type lea struct{ at, target int32 } // both from the start of text
	leas := make([]lea, 0, len(text)/usualSpacing)
	for i := range Occurrences(text, []byte{opLea}) {
		if end := i + 6; i > 0 && end <= len(text) && text[i+1]&modRMMask == ripRelative {
			leas = append(leas, lea{int32(i - 1), int32(end) + int32(binary.LittleEndian.Uint32(text[i+2:]))})
		}
	}
	return func(target uint64) (found []uint64) {
		for _, l := range leas {
			if l.target == int32(target-addr) {
				found = append(found, addr+uint64(l.at))
			}
		}
		return found
	}
}

func x86Callers(text []byte, addr, target uint64) (found []uint64) {
	for i := range Occurrences(text, []byte{opCall}) {
		if reaches(text, addr, i+1, target) {
			found = append(found, addr+uint64(i))
		}
	}
	return found
}

func (mode x86) syscallSites(text []byte, addr uint64, numbers []int64) (found []uint64) {
	instructions := []string{"\x0f\x05"}
	if mode == 32 {
		instructions = []string{"\xcd\x80", vsyscall}
	}
	for _, instruction := range instructions {
		for i := range Occurrences(text, []byte(instruction)) {
			// An i386 helper is given the number by its caller, and there are few of these.
			if instruction == "\xcd\x80" || loadsNumber(text[:i], numbers) {
				found = append(found, addr+uint64(i))
			}
		}
	}
	return found
}

// loadsNumber reports whether one of the numbers may be in eax after code: moved
// there, or into another register before a loop and copied from that.
func loadsNumber(code []byte, numbers []int64) bool {
	const nearby, hoisted, justBefore, opCopy = 48, 192, 16, 0x89
	reach, register := nearby, byte(0)
	for i := max(0, len(code)-justBefore); i+1 < len(code); i++ {
		if code[i] == opCopy && code[i+1]&0xc7 == 0xc0 { // ModRM: from a register, to eax
			reach, register = hoisted, code[i+1]>>3&7
		}
	}
	for i := max(0, len(code)-reach); i+jumpSize <= len(code); i++ {
		if (code[i] == opMovEAX || code[i] == opMovEAX+register) &&
			slices.Contains(numbers, int64(binary.LittleEndian.Uint32(code[i+1:]))) {
			return true
		}
	}
	return false
}
