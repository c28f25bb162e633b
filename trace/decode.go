package trace

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"time"
)

// What the index adds to an event, roughly, in bytes.
const (
	eventCost   = 100
	processCost = 1000 // for a new thread or program too
)

var errMalformed = fmt.Errorf("%w (a block does not hold events)", ErrDamaged)

// decoder turns the bytes of a block into events. After an error it reads zeros.
type decoder struct {
	buf   []byte
	pos   int
	copy  string // of buf, which new names are cut from
	err   error
	field byte
	outer []byte

	budget int64 // bytes of memory that events may still take

	time      time.Duration
	pid, tid  int
	threads   map[[2]int]struct{}
	names     []string
	nameBytes int
	addresses [maxFields]uint64
}

func (d *decoder) start(block []byte) {
	d.buf, d.pos = block, 0
	if d.spend(len(block)) {
		d.copy = string(block)
	}
}

func (d *decoder) more() bool { return d.pos < len(d.buf) }

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.pos = len(d.buf)
}

func (d *decoder) spend(bytes int) bool {
	if d.budget -= int64(bytes); d.budget < 0 {
		d.fail(fmt.Errorf("%w (its events would take more than %d GiB of memory, or over %d times the file's size)",
			ErrTooLarge, maxMemory>>30, maxExpansion))
	}
	return d.err == nil
}

func (d *decoder) byte() byte {
	if !d.more() {
		d.fail(errMalformed)
		return 0
	}
	d.pos++
	return d.buf[d.pos-1]
}

func (d *decoder) uvarint() uint64 {
	if d.more() && d.buf[d.pos] < 0x80 {
		return uint64(d.byte())
	}
	n, size := binary.Uvarint(d.buf[d.pos:])
	if size <= 0 {
		d.fail(errMalformed)
		return 0
	}
	d.pos += size
	return n
}

// varint gives a signed number in two's complement.
func (d *decoder) varint() uint64 {
	n := d.uvarint()
	return n>>1 ^ -(n & 1)
}

// count checks a number of things that each take at least a byte.
func (d *decoder) count(n uint64) int {
	if n > uint64(len(d.buf)-d.pos) {
		d.fail(errMalformed)
		return 0
	}
	return int(n)
}

// header reads a header, if one comes next.
func (d *decoder) header(h *Header) bool {
	if d.buf[d.pos] != headerKind {
		return false
	}
	d.pos++
	d.record(h)
	return true
}

func (d *decoder) event() Event {
	kind, when := d.byte(), d.uvarint()
	if d.time += time.Duration(when >> 1); d.time < 0 {
		d.fail(errMalformed)
	}
	if when&1 != 0 {
		d.switchThread()
	}
	e := Event{Time: d.time, PID: d.pid, TID: d.tid}
	if int(kind) < len(kinds) {
		e.Data = Kind(kind).New()
		d.record(e.Data)
	} else {
		e.Data = &Unrecognized{Code: int(kind)}
		d.skipRecord(0)
	}
	if Kind(kind) == KindFork || Kind(kind) == KindExec {
		d.spend(processCost)
	}
	d.spend(eventCost + int(reflect.TypeOf(e.Data).Elem().Size()))
	return e
}

func (d *decoder) switchThread() {
	d.pid = int(d.varint())
	d.tid = d.pid + int(d.varint())
	known := len(d.threads)
	d.threads[[2]int{d.pid, d.tid}] = struct{}{}
	d.spend(processCost * (len(d.threads) - known))
}

func (d *decoder) record(r record) {
	d.beginItem()
	r.fields(d)
	d.endItem()
}

// has moves on to the next field, and reports whether the file holds it.
func (d *decoder) has(wire byte) bool {
	d.field++
	if !d.more() || d.buf[d.pos]>>wireBits != d.field {
		return false
	}
	if d.byte() != d.field<<wireBits|wire {
		d.fail(errMalformed)
	}
	return d.err == nil
}

func (d *decoder) text(_ string, s *string) {
	if d.has(wireName) {
		*s = d.name()
		// An old name takes no memory, but it is printed again.
		d.spend(len(*s))
	}
}

func (d *decoder) name() string {
	n := d.uvarint()
	if n&1 != 0 {
		if n>>1 >= uint64(len(d.names)) {
			d.fail(errMalformed)
			return ""
		}
		return d.names[n>>1]
	}
	size := d.count(n >> 1)
	if d.err != nil {
		return ""
	}
	if len(d.names) >= maxNames || d.nameBytes >= maxNameBytes {
		d.names, d.nameBytes = d.names[:0], 0
	}
	name := d.copy[d.pos : d.pos+size]
	d.names = append(roomFor(d.names, 1), name)
	d.nameBytes, d.pos = d.nameBytes+size, d.pos+size
	return name
}

func (d *decoder) number(_ string, f form, _ uint64) uint64 {
	switch {
	case f != asAddress:
		if d.has(wireNumber) {
			return d.varint()
		}
	case d.has(wireAddress):
		return d.address(d.field)
	}
	return 0
}

func (d *decoder) address(field byte) uint64 {
	d.addresses[field] += d.varint()
	return d.addresses[field]
}

func (d *decoder) location(name string, at *Location) *Location {
	for range d.beginList(name, 0, int(reflect.TypeFor[Location]().Size())) {
		if at == nil {
			at = new(Location)
		}
		d.record(at)
	}
	return at
}

func (d *decoder) beginList(_ string, _, itemSize int) int {
	if d.has(wireList) {
		if n := d.count(d.uvarint()); d.spend(n * itemSize) {
			return n
		}
	}
	return 0
}

func (d *decoder) beginItem() { d.outer, d.field = append(d.outer, d.field), 0 }

func (d *decoder) endItem() {
	d.skipRecord(len(d.outer))
	last := len(d.outer) - 1
	d.outer, d.field = d.outer[:last], d.outer[last]
}

func (d *decoder) endList() {}

// skipRecord passes over the rest of a record: fields that a later ldtui added.
// Their names and addresses still count, since later fields refer to them.
func (d *decoder) skipRecord(depth int) {
	if depth > maxNesting {
		d.fail(errMalformed)
	}
	for tag := d.byte(); tag != endTag; tag = d.byte() {
		switch tag & (1<<wireBits - 1) {
		case wireNumber:
			d.varint()
		case wireAddress:
			d.address(tag >> wireBits)
		case wireName:
			d.name()
		case wireList:
			for n := d.count(d.uvarint()); n > 0 && d.err == nil; n-- {
				d.skipRecord(depth + 1)
			}
		}
	}
}
