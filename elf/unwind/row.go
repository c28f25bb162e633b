package unwind

import (
	"errors"
	"slices"
)

// row says how to get the caller's registers at one instruction.
type row struct {
	cfa           rule // the canonical frame address: the stack pointer before the call
	rules         []rule
	returnAddress int // the register that then holds it
	signal        bool
	bad           bool
}

// rule says where one of the caller's registers is.
type rule struct {
	kind     ruleKind
	register int
	from     int
	offset   int64
	code     string // a DWARF expression
}

type ruleKind uint8

const (
	unchanged ruleKind = iota
	undefined
	savedAtCFA        // in memory, at CFA+offset
	relativeToCFA     // it is CFA+offset
	inRegister        // it is from+offset
	savedAtExpression // in memory, where code says
	isExpression      // it is what code gives
)

func (r *row) find(register int) rule {
	for _, found := range r.rules {
		if found.register == register {
			return found
		}
	}
	return rule{}
}

func (r *row) put(register int, to rule) {
	r.rules = slices.DeleteFunc(r.rules, func(old rule) bool { return old.register == register })
	if register != noRegister && to.kind != unchanged {
		to.register = register
		r.rules = append(r.rules, to)
	}
}

func (r *row) clone() row {
	twin := *r
	twin.rules = slices.Clone(r.rules)
	return twin
}

// errOutermost is a frame that says it has no caller.
var errOutermost = errors.New("outermost frame")

// apply gives the registers with which the caller goes on.
func (w *Walker) apply(r *row, s *state) (Registers, error) {
	if r.bad {
		return s.Registers, ErrBadTable
	}
	if r.find(r.returnAddress).kind == undefined {
		return s.Registers, errOutermost
	}
	cfa, err := w.value(r.cfa, s)
	if err != nil {
		return s.Registers, err
	}
	caller := s.Registers
	caller.known &^= 1 << pcIndex
	caller.set(w.arch.sp, cfa)
	kept := w.arch.preserved
	for _, rule := range r.rules {
		value, err := w.value(rule, s, cfa)
		if err != nil && (rule.register == r.returnAddress || rule.register == w.arch.sp) {
			return s.Registers, err
		}
		caller.assign(rule.register, value, err == nil)
		kept |= 1 << rule.register
	}
	pc, known := caller.get(r.returnAddress)
	if !known {
		return s.Registers, ErrRegister
	}
	if !r.signal {
		caller.known &= kept &^ (1 << r.returnAddress)
	}
	caller.set(pcIndex, w.arch.code(pc))
	return caller, nil
}

// value works out a rule. Only the CFA's own has no cfa.
func (w *Walker) value(r rule, s *state, cfa ...uint64) (uint64, error) {
	switch r.kind {
	case savedAtCFA:
		return w.load(s, cfa[0]+uint64(r.offset))
	case relativeToCFA:
		return cfa[0] + uint64(r.offset), nil
	case inRegister:
		return s.plus(r.from, r.offset)
	case isExpression:
		return w.evaluate(r.code, s, cfa)
	case savedAtExpression:
		addr, err := w.evaluate(r.code, s, cfa)
		if err != nil {
			return 0, err
		}
		return w.load(s, addr)
	}
	return 0, ErrRegister
}
