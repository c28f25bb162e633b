package trace

import "encoding/binary"

// cursor reads untrusted bytes. Past their end it is bad, and reads zeros.
type cursor struct {
	rest []byte
	bad  bool
}

func (c *cursor) more() bool { return len(c.rest) > 0 }

func (c *cursor) fail() { c.rest, c.bad = nil, true }

func (c *cursor) byte() byte {
	if !c.more() {
		c.fail()
		return 0
	}
	b := c.rest[0]
	c.rest = c.rest[1:]
	return b
}

func (c *cursor) uvarint() uint64 {
	n, size := binary.Uvarint(c.rest)
	if size <= 0 {
		c.fail()
		return 0
	}
	c.rest = c.rest[size:]
	return n
}

// varint gives a signed number in two's complement.
func (c *cursor) varint() uint64 {
	n := c.uvarint()
	return n>>1 ^ -(n & 1)
}

// count checks a number of things that each take at least a byte.
func (c *cursor) count(n uint64) int {
	if n > uint64(len(c.rest)) {
		c.fail()
		return 0
	}
	return int(n)
}

func (c *cursor) take(size uint64) []byte {
	n := c.count(size)
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}
