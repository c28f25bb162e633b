package unwind

import (
	"cmp"
	"slices"
)

// The operations of a DWARF expression that make sense in a frame table, without
// their DW_OP_ prefix.
const (
	opDeref      = 0x06
	opConst1u    = 0x08
	opConst8s    = 0x0f
	opConstu     = 0x10
	opConsts     = 0x11
	opDup        = 0x12
	opDrop       = 0x13
	opOver       = 0x14
	opPick       = 0x15
	opSwap       = 0x16
	opRot        = 0x17
	opAbs        = 0x19
	opNeg        = 0x1f
	opNot        = 0x20
	opPlusUconst = 0x23
	opBra        = 0x28
	opSkip       = 0x2f
	opLit0       = 0x30
	opLit31      = 0x4f
	opBreg0      = 0x70
	opBreg31     = 0x8f
	opBregx      = 0x92
	opDerefSize  = 0x94
	opNop        = 0x96
)

// binaryOps take the top two values, b the topmost.
var binaryOps = map[uint64]func(a, b int64) int64{
	0x1a: func(a, b int64) int64 { return a & b },
	0x1c: func(a, b int64) int64 { return a - b },
	0x1e: func(a, b int64) int64 { return a * b },
	0x21: func(a, b int64) int64 { return a | b },
	0x22: func(a, b int64) int64 { return a + b },
	0x24: func(a, b int64) int64 { return a << uint64(b) },
	0x25: func(a, b int64) int64 { return int64(uint64(a) >> uint64(b)) },
	0x26: func(a, b int64) int64 { return a >> uint64(b) },
	0x27: func(a, b int64) int64 { return a ^ b },
	0x29: func(a, b int64) int64 { return truth(a == b) },
	0x2a: func(a, b int64) int64 { return truth(a >= b) },
	0x2b: func(a, b int64) int64 { return truth(a > b) },
	0x2c: func(a, b int64) int64 { return truth(a <= b) },
	0x2d: func(a, b int64) int64 { return truth(a < b) },
	0x2e: func(a, b int64) int64 { return truth(a != b) },
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// maxOperations bounds an expression, which can loop.
const maxOperations = 1000

// evaluator is a DWARF stack machine. After an error it computes zeros.
type evaluator struct {
	values []uint64
	err    error
}

func (e *evaluator) push(values ...uint64) { e.values = append(e.values, values...) }

func (e *evaluator) pushResult(value uint64, err error) {
	e.push(value)
	e.fail(err)
}

func (e *evaluator) fail(err error) { e.err = cmp.Or(e.err, err) }

func (e *evaluator) pick(depth uint64) uint64 {
	if depth >= uint64(len(e.values)) {
		e.fail(ErrBadTable)
		return 0
	}
	return e.values[uint64(len(e.values))-1-depth]
}

func (e *evaluator) pop() uint64 {
	top := e.pick(0)
	e.values = e.values[:max(0, len(e.values)-1)]
	return top
}

func (w *Walker) evaluate(expression string, s *state, initial []uint64) (uint64, error) {
	code := []byte(expression)
	e, c := evaluator{values: slices.Clone(initial)}, cursor{data: code}
	for budget := maxOperations; c.more() && e.err == nil; budget-- {
		if op := c.unsigned(1); op != opBra && op != opSkip {
			w.operate(op, &e, &c, s)
		} else if by := c.signed(2); op == opSkip || e.pop() != 0 {
			target := c.addr + uint64(by)
			c = cursor{data: code, bad: c.bad}
			c.bytes(target)
		}
		if c.bad || budget == 0 {
			e.fail(ErrBadTable)
		}
	}
	result := e.pop()
	return w.arch.truncate(result), e.err
}

func (w *Walker) operate(op uint64, e *evaluator, c *cursor, s *state) {
	switch {
	case opLit0 <= op && op <= opLit31:
		e.push(op - opLit0)
	case opBreg0 <= op && op <= opBreg31:
		e.pushResult(s.plus(w.arch.register(op-opBreg0), c.sleb()))
	case opConst1u <= op && op <= opConst8s && op%2 == 0:
		e.push(c.unsigned(1 << ((op - opConst1u) / 2)))
	case opConst1u <= op && op <= opConst8s:
		e.push(uint64(c.signed(1 << ((op - opConst1u) / 2))))
	case binaryOps[op] != nil:
		b, a := e.pop(), e.pop()
		e.push(uint64(binaryOps[op](int64(a), int64(b))))
	default:
		w.operateAlone(op, e, c, s)
	}
}

// operateAlone runs an operation that belongs to no family.
func (w *Walker) operateAlone(op uint64, e *evaluator, c *cursor, s *state) {
	switch op {
	case opNop:
	case opConstu:
		e.push(c.uleb())
	case opConsts:
		e.push(uint64(c.sleb()))
	case opBregx:
		e.pushResult(s.plus(w.arch.register(c.uleb()), c.sleb()))
	case opDeref:
		e.pushResult(w.load(s, e.pop()))
	case opDerefSize:
		word, err := w.load(s, e.pop())
		e.pushResult(word&(1<<(8*c.unsigned(1))-1), err)
	case opDup:
		e.push(e.pick(0))
	case opOver:
		e.push(e.pick(1))
	case opPick:
		e.push(e.pick(c.unsigned(1)))
	case opDrop:
		e.pop()
	case opSwap:
		e.push(e.pop(), e.pop())
	case opRot:
		first, second, third := e.pop(), e.pop(), e.pop()
		e.push(first, third, second)
	case opAbs:
		n := int64(e.pop())
		e.push(uint64(max(n, -n)))
	case opNeg:
		e.push(-e.pop())
	case opNot:
		e.push(^e.pop())
	case opPlusUconst:
		e.push(e.pop() + c.uleb())
	default:
		e.fail(ErrBadTable)
	}
}
