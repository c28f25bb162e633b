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

// NewRegisters starts a set in which only these two are known. The machine must be one
// that the package [Supports].
func NewRegisters(machine elf.Machine, pc, sp uint64) Registers {
	r := Registers{arch: arches[machine]}
	r.set(pcIndex, pc)
	r.set(r.arch.sp, sp)
	return r
}

// Set gives a general register its value.
func (r *Registers) Set(number int, value uint64) { r.set(number, value) }

// Get gives a general register's value, if it is known.
func (r *Registers) Get(number int) (uint64, bool) { return r.values[number], r.known>>number&1 != 0 }

// PC is the program counter.
func (r *Registers) PC() uint64 { return r.values[pcIndex] }

// SP is the stack pointer.
func (r *Registers) SP() uint64 { return r.values[r.arch.sp] }

func (r *Registers) set(number int, value uint64) { r.assign(number, value, true) }
func (r *Registers) forget(number int)            { r.assign(number, 0, false) }

func (r *Registers) assign(number int, value uint64, known bool) {
	r.values[number] = r.arch.truncate(value)
	r.known &^= 1 << number
	if known {
		r.known |= 1 << number
	}
}
