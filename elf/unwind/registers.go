package unwind

import "ldtui/elf"

// pcIndex follows the general registers of every machine.
const pcIndex = 32

// Registers are a thread's program counter and general registers, of which some may
// be unknown. They are numbered as in the machine's instructions.
type Registers struct {
	arch   *arch
	values [pcIndex + 1]uint64
	known  uint64
}

// NewRegisters takes a thread's general registers, in order. The machine must be one that
// the package [Supports].
func NewRegisters(machine elf.Machine, pc uint64, general []uint64) Registers {
	r := Registers{arch: arches[machine]}
	for number, value := range general[:min(len(general), pcIndex)] {
		r.set(number, value)
	}
	r.set(pcIndex, pc)
	return r
}

// AtCall gives the few registers that callers' frames depend on, as they are at a function's
// first instruction.
func AtCall(machine elf.Machine, sp, returnAddress, framePointer uint64) Registers {
	r := Registers{arch: arches[machine]}
	r.set(r.arch.sp, sp)
	r.set(r.arch.framePointer, framePointer)
	if r.arch.link != 0 {
		r.set(r.arch.link, returnAddress)
	}
	return r
}

func (r *Registers) get(number int) (uint64, bool) { return r.values[number], r.known>>number&1 != 0 }

func (r *Registers) pc() uint64 { return r.values[pcIndex] }
func (r *Registers) sp() uint64 { return r.values[r.arch.sp] }

func (r *Registers) set(number int, value uint64) { r.assign(number, value, true) }
func (r *Registers) forget(number int)            { r.assign(number, 0, false) }

func (r *Registers) assign(number int, value uint64, known bool) {
	r.values[number] = r.arch.truncate(value)
	r.known &^= 1 << number
	if known {
		r.known |= 1 << number
	}
}
