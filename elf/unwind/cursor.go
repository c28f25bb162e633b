package unwind

import (
	"bytes"
	"encoding/binary"
)

// cursor reads the encodings of DWARF. Past the end it reads zeros, and is bad.
type cursor struct {
	data     []byte
	addr     uint64 // of data, in the file
	wordSize uint64
	bad      bool
}

func (c *cursor) more() bool { return len(c.data) > 0 }

func (c *cursor) fail() { c.data, c.bad = nil, true }

func (c *cursor) bytes(n uint64) []byte {
	if n > uint64(len(c.data)) {
		c.fail()
		return nil
	}
	head := c.data[:n]
	c.data, c.addr = c.data[n:], c.addr+n
	return head
}

// part splits off the next n bytes.
func (c *cursor) part(n uint64) cursor {
	addr := c.addr
	data := c.bytes(n)
	return cursor{data: data, addr: addr, wordSize: c.wordSize, bad: c.bad}
}

func (c *cursor) unsigned(size uint64) uint64 { return littleEndian(c.bytes(size)) }

func (c *cursor) signed(size uint64) int64 { return signExtend(c.unsigned(size), 8*size) }

func (c *cursor) text() string {
	end := bytes.IndexByte(c.data, 0)
	if end < 0 {
		c.fail()
		return ""
	}
	return string(c.bytes(uint64(end) + 1)[:end])
}

func (c *cursor) uleb() uint64 {
	n, _ := c.leb()
	return n
}

func (c *cursor) sleb() int64 { return signExtend(c.leb()) }

func (c *cursor) leb() (n, width uint64) {
	for {
		b := c.unsigned(1)
		n |= b & 0x7f << width
		width += 7
		if b < 0x80 {
			return n, min(width, 64)
		}
	}
}

// The parts of a DW_EH_PE encoding.
const (
	encodingFormat = 0x0f
	encodingBase   = 0x70
	pcRelative     = 0x10
)

// pointer reads an address. Linkers write absolute and PC-relative ones.
func (c *cursor) pointer(encoding uint64) uint64 {
	var n uint64
	switch encoding & encodingBase {
	case 0:
	case pcRelative:
		n = c.addr
	default:
		c.fail()
	}
	switch format := encoding & encodingFormat; format {
	case 0x0:
		n += c.unsigned(c.wordSize)
	case 0x1:
		n += c.uleb()
	case 0x2, 0x3, 0x4:
		n += c.unsigned(1 << (format - 1))
	case 0x9:
		n += uint64(c.sleb())
	case 0xa, 0xb, 0xc:
		n += uint64(c.signed(1 << (format - 9)))
	default:
		c.fail()
	}
	return n & (1<<(8*c.wordSize) - 1)
}

// initialLength reads the size of a CIE, an FDE or a compilation unit.
func (c *cursor) initialLength() uint64 {
	const wide = 0xffffffff
	if n := c.unsigned(4); n != wide {
		return n
	}
	return c.unsigned(8)
}

func littleEndian(raw []byte) uint64 {
	var word [8]byte
	copy(word[:], raw)
	return binary.LittleEndian.Uint64(word[:])
}

func signExtend(n, width uint64) int64 { return int64(n<<(64-width)) >> (64 - width) }
