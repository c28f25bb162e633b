package unwind

// The call frame instructions, without their DW_CFA_ prefix. The last three hold an
// operand in their low six bits.
const (
	cfaNop              = 0x00
	cfaSetLoc           = 0x01
	cfaAdvanceLoc1      = 0x02
	cfaAdvanceLoc2      = 0x03
	cfaAdvanceLoc4      = 0x04
	cfaOffsetExtended   = 0x05
	cfaRestoreExtended  = 0x06
	cfaUndefined        = 0x07
	cfaSameValue        = 0x08
	cfaRegister         = 0x09
	cfaRememberState    = 0x0a
	cfaRestoreState     = 0x0b
	cfaDefCFA           = 0x0c
	cfaDefCFARegister   = 0x0d
	cfaDefCFAOffset     = 0x0e
	cfaDefCFAExpression = 0x0f
	cfaExpression       = 0x10
	cfaOffsetExtendedSF = 0x11
	cfaDefCFASF         = 0x12
	cfaDefCFAOffsetSF   = 0x13
	cfaValOffset        = 0x14
	cfaValOffsetSF      = 0x15
	cfaValExpression    = 0x16
	cfaNegateRAWithPC   = 0x2c
	cfaNegateRA         = 0x2d
	cfaArgsSize         = 0x2e
	cfaNegativeOffset   = 0x2f

	cfaAdvanceLoc = 0x40
	cfaOffset     = 0x80
	cfaRestore    = 0xc0
)

// maxRemembered bounds the nesting of DW_CFA_remember_state. Compilers use one level.
const maxRemembered = 64

// interpreter runs call frame instructions.
type interpreter struct {
	cie
	arch       *arch
	addr       uint64
	row, first row // first is where the CIE's instructions end
	remembered []row
}

func (f *fde) rowAt(a *arch, addr uint64) *row {
	in := interpreter{cie: f.cie, arch: a, addr: f.covers.Start}
	in.row = row{returnAddress: a.register(f.returnAddress), signal: f.signal}
	ok := in.runTo(addr, f.initial)
	in.first = in.row.clone()
	ok = ok && in.runTo(addr, f.program)
	r := in.row
	r.bad = !ok || r.returnAddress == noRegister
	return &r
}

func (in *interpreter) runTo(addr uint64, c cursor) bool {
	for c.more() && in.addr <= addr {
		const operandMask = 0x3f
		switch op := c.unsigned(1); op &^ operandMask {
		case cfaAdvanceLoc:
			in.addr += op & operandMask * in.codeAlign
		case cfaOffset:
			in.put(op&operandMask, rule{kind: savedAtCFA, offset: int64(c.uleb()) * in.dataAlign})
		case cfaRestore:
			in.restore(op & operandMask)
		default:
			in.runExtended(op, &c)
		}
	}
	return !c.bad
}

func (in *interpreter) put(column uint64, to rule) { in.row.put(in.arch.register(column), to) }

func (in *interpreter) restore(column uint64) {
	in.put(column, in.first.find(in.arch.register(column)))
}

func (in *interpreter) runExtended(op uint64, c *cursor) {
	cfa := &in.row.cfa
	switch op {
	case cfaNop:
	case cfaNegateRA, cfaNegateRAWithPC: // every return address is stripped, signed or not
	case cfaArgsSize:
		c.uleb()

	case cfaSetLoc:
		in.addr = c.pointer(in.encoding)
	case cfaAdvanceLoc1, cfaAdvanceLoc2, cfaAdvanceLoc4:
		in.addr += c.unsigned(1<<(op-cfaAdvanceLoc1)) * in.codeAlign

	case cfaDefCFA:
		*cfa = rule{kind: inRegister, from: in.arch.register(c.uleb()), offset: int64(c.uleb())}
	case cfaDefCFASF:
		*cfa = rule{kind: inRegister, from: in.arch.register(c.uleb()), offset: c.sleb() * in.dataAlign}
	case cfaDefCFARegister:
		cfa.kind, cfa.from = inRegister, in.arch.register(c.uleb())
	case cfaDefCFAOffset:
		cfa.offset = int64(c.uleb())
	case cfaDefCFAOffsetSF:
		cfa.offset = c.sleb() * in.dataAlign
	case cfaDefCFAExpression:
		cfa.kind, cfa.code = isExpression, string(c.bytes(c.uleb()))

	case cfaOffsetExtended:
		in.put(c.uleb(), rule{kind: savedAtCFA, offset: int64(c.uleb()) * in.dataAlign})
	case cfaOffsetExtendedSF:
		in.put(c.uleb(), rule{kind: savedAtCFA, offset: c.sleb() * in.dataAlign})
	case cfaNegativeOffset:
		in.put(c.uleb(), rule{kind: savedAtCFA, offset: -int64(c.uleb()) * in.dataAlign})
	case cfaValOffset:
		in.put(c.uleb(), rule{kind: relativeToCFA, offset: int64(c.uleb()) * in.dataAlign})
	case cfaValOffsetSF:
		in.put(c.uleb(), rule{kind: relativeToCFA, offset: c.sleb() * in.dataAlign})
	case cfaRegister:
		in.put(c.uleb(), rule{kind: inRegister, from: in.arch.register(c.uleb())})
	case cfaExpression:
		in.put(c.uleb(), rule{kind: savedAtExpression, code: string(c.bytes(c.uleb()))})
	case cfaValExpression:
		in.put(c.uleb(), rule{kind: isExpression, code: string(c.bytes(c.uleb()))})
	case cfaUndefined:
		in.put(c.uleb(), rule{kind: undefined})
	case cfaSameValue:
		in.put(c.uleb(), rule{kind: unchanged})
	case cfaRestoreExtended:
		in.restore(c.uleb())

	case cfaRememberState:
		in.remembered = append(in.remembered, in.row.clone())
		if len(in.remembered) > maxRemembered {
			c.fail()
		}
	case cfaRestoreState:
		last := len(in.remembered) - 1
		if last < 0 {
			c.fail()
			return
		}
		in.row, in.remembered = in.remembered[last], in.remembered[:last]
	default:
		c.fail()
	}
}
