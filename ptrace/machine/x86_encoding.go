package machine

import "encoding/binary"

// Finding the hooks takes 2,500 instructions apart before a program can start. They
// need only an instruction's fields, which x86asm gives ten times more slowly, and not
// at all for some that distributions compile into their loaders.

// A form says what follows an opcode. In the maps below each is a letter:
//
//	.  nothing      m  ModRM                j  8-bit distance
//	b  8 bits       B  ModRM and 8 bits     J  32-bit distance
//	w  16 bits      Z  ModRM and a z        t  ModRM, and for test 8 bits
//	z  16 or 32     v  16, 32 or 64 bits    T  ModRM, and for test a z
//	e  24 bits      a  an address           p  another opcode: this is a prefix
//	l  nothing, but only in 32-bit mode     x  no instruction that programs use
const (
	plainForms = "" +
		"mmmmbzllmmmmbzlx" + // 00
		"mmmmbzllmmmmbzll" + // 10
		"mmmmbzplmmmmbzpl" + // 20
		"mmmmbzplmmmmbzpl" + // 30
		"................" + // 40
		"................" + // 50
		"llxmppppzZbB...." + // 60
		"jjjjjjjjjjjjjjjj" + // 70
		"BZxBmmmmmmmmmmmm" + // 80
		"..........x....." + // 90
		"aaaa....bz......" + // a0
		"bbbbbbbbvvvvvvvv" + // b0
		"BBw.xxBZe.w..bl." + // c0
		"mmmmxxx.mmmmmmmm" + // d0
		"jjjjbbbbJJxj...." + // e0
		"p.pp..tT......mm" //   f0

	escapedForms = "" + // after 0f
		"mmmmx.....x.xmxx" + // 00
		"mmmmmmmmmmmmmmmm" + // 10
		"xxxxxxxxmmmmmmmm" + // 20
		"......x.xxxxxxxx" + // 30
		"mmmmmmmmmmmmmmmm" + // 40
		"mmmmmmmmmmmmmmmm" + // 50
		"mmmmmmmmmmmmmmmm" + // 60
		"BBBBmmm.xxxxmmmm" + // 70
		"JJJJJJJJJJJJJJJJ" + // 80
		"mmmmmmmmmmmmmmmm" + // 90
		"...mBmxx...mBmmm" + // a0
		"mmmmmmmmmmBmmmmm" + // b0
		"mmBmBBBm........" + // c0
		"mmmmmmmmmmmmmmmm" + // d0
		"mmmmmmmmmmmmmmmm" + // e0
		"mmmmmmmmmmmmmmmm" //   f0
)

// An opcode's high byte is its map.
const (
	escaped = 0x0f00
	exotic  = 0xff00 // any further map, and any vector instruction: none changes the flow
)

// The bits of a REX prefix.
const (
	rexB = 1 << iota
	rexX
	rexR
	rexW
)

const longestInst = 15

// encoding is an x86 instruction cut into its fields.
type encoding struct {
	bytes [2 * longestInst]byte // with room to read past the end unchecked
	size  int

	rex            byte
	narrow         bool // its operands have 16 bits
	shortAddress   bool
	repeated       bool
	threadRelative bool // it addresses memory from fs or gs

	opcode uint16
	form   byte

	digit      byte    // ModRM's middle field: a register, or more of the opcode
	operand    Operand // what the rest of ModRM names
	dispOffset int     // of the operand's displacement, if that is from the next instruction
	immediate  int64
}

// split fills e from the instruction at the start of code, and reports whether there is one.
func (e *encoding) split(mode x86, code []byte) bool {
	available := copy(e.bytes[:longestInst], code)
	e.readPrefixes(mode)
	e.readOpcode(mode)
	switch e.form {
	case 'm', 'B', 'Z', 't', 'T':
		e.readModRM(mode)
		const opPop = 0x8f // with another digit it starts one of AMD's XOP instructions
		if e.shortAddress && (mode == 32 || e.dispOffset != 0) || e.opcode == opPop && e.digit != 0 {
			return false
		}
	}
	size, ok := e.immediateSize(mode)
	e.immediate = e.number(size)
	return ok && e.size <= available
}

func (e *encoding) next() byte {
	e.size++
	return e.bytes[e.size-1]
}

// number reads a signed number of up to eight bytes.
func (e *encoding) number(size int) int64 {
	unused := 64 - 8*size
	e.size += size
	return int64(binary.LittleEndian.Uint64(e.bytes[min(e.size-size, longestInst):])<<unused) >> unused
}

func (e *encoding) readPrefixes(mode x86) {
	for plainForms[e.bytes[e.size]] == 'p' {
		switch e.next() {
		case 0x64, 0x65:
			e.threadRelative = true
		case 0x66:
			e.narrow = true
		case 0x67:
			e.shortAddress = true
		case 0xf3:
			e.repeated = true
		}
	}
	if mode == 64 && e.bytes[e.size]&0xf0 == 0x40 {
		e.rex = e.next()
		e.narrow = e.narrow && e.rex&rexW == 0
	}
}

func (e *encoding) readOpcode(mode x86) {
	const escape, vex2, vex3, evex = 0x0f, 0xc5, 0xc4, 0x62
	first := e.next()
	second := e.bytes[e.size]
	vector := mode == 64 || second >= 0xc0 // or else it is les, lds or bound
	switch {
	case first == escape && second == 0x38:
		e.readExotic(1, 2)
	case first == escape && second == 0x3a:
		e.readExotic(1, 3)
	case first == escape:
		e.opcode, e.form = escaped|uint16(e.next()), escapedForms[second]
	case first == vex2 && vector:
		e.readExotic(1, 1)
	case first == vex3 && vector:
		e.readExotic(2, second&0x1f)
	case first == evex && vector:
		e.readExotic(3, second&0x07)
	case e.rex != 0 && first&0xf0 == 0x40:
		e.form = 'x'
	default:
		e.opcode, e.form = uint16(first), plainForms[first]
	}
}

// readExotic reads an opcode that comes after skip more bytes, from a map by Intel's number.
func (e *encoding) readExotic(skip int, opcodeMap byte) {
	const zeroUpper = 0x77
	e.size += skip
	opcode := e.next()
	e.opcode = exotic
	switch {
	case opcodeMap == 1 && opcode == zeroUpper:
		e.form = '.'
	case opcodeMap == 1 && escapedForms[opcode] == 'B', opcodeMap == 3:
		e.form = 'B'
	case opcodeMap == 1, opcodeMap == 2, opcodeMap == 5, opcodeMap == 6:
		e.form = 'm'
	default:
		e.form = 'x'
	}
}

// register gives the register that three bits name, with their bit of the REX prefix.
func (e *encoding) register(bits, extension byte) Reg {
	if e.rex&extension != 0 {
		return R8 + Reg(bits&7)
	}
	return AX + Reg(bits&7)
}

func (e *encoding) readModRM(mode x86) {
	const direct, withSIB, noBase = 3, 4, 5
	modRM := e.next()
	mod, base := modRM>>6, modRM&7
	e.digit, e.operand.Memory = modRM>>3&7, mod != direct
	if base == withSIB && mod != direct {
		sib := e.next()
		if index := e.register(sib>>3, rexX); index != SP {
			e.operand.Index, e.operand.Scale = index, 1<<(sib>>6)
		}
		base = sib & 7
	} else if mod == 0 && base == noBase && mode == 64 {
		e.dispOffset = e.size
	}
	if mod == 0 && base == noBase {
		e.operand.Disp = int32(e.number(4))
		return
	}
	e.operand.Base, e.operand.Disp = e.register(base, rexB), int32(e.number([...]int{0, 1, 4, 0}[mod]))
}

func (e *encoding) immediateSize(mode x86) (size int, ok bool) {
	isTest := e.digit < 2
	switch form := e.form; {
	case form == '.', form == 'm', (form == 't' || form == 'T') && !isTest:
		return 0, true
	case form == 'b', form == 'B', form == 'j', form == 't':
		return 1, true
	case form == 'v' && e.rex&rexW != 0:
		return 8, true
	case form == 'z', form == 'Z', form == 'T', form == 'v':
		if e.narrow {
			return 2, true
		}
		return 4, true
	case form == 'J':
		return 4, true
	case form == 'w':
		return 2, true
	case form == 'e':
		return 3, true
	case form == 'a' && e.shortAddress:
		return int(mode) / 16, true
	case form == 'a':
		return int(mode) / 8, true
	}
	return 0, e.form == 'l' && mode == 32
}
