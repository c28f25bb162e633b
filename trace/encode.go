package trace

import (
	"encoding/binary"
	"strings"
	"time"
)

// encoder turns events into the bytes of a block. It leaves out fields that are zero.
type encoder struct {
	buf   []byte
	field byte   // the number of the last field visited
	outer []byte // the same, for the records around this one

	time      time.Duration
	pid, tid  int
	names     nameTable
	addresses [maxFields]uint64

	home    string // to look out for
	sawHome bool
}

func (e *encoder) event(ev Event) {
	elapsed := max(0, ev.Time-e.time)
	e.time += elapsed
	e.buf = append(e.buf, byte(ev.Data.Kind()))
	if ev.PID == e.pid && ev.TID == e.tid {
		e.buf = binary.AppendUvarint(e.buf, uint64(elapsed)<<1)
	} else {
		e.buf = binary.AppendUvarint(e.buf, uint64(elapsed)<<1|1)
		e.buf = binary.AppendVarint(e.buf, int64(ev.PID))
		e.buf = binary.AppendVarint(e.buf, int64(ev.TID-ev.PID))
		e.pid, e.tid = ev.PID, ev.TID
	}
	e.record(ev.Data)
}

func (e *encoder) header(h *Header) {
	e.buf = append(e.buf, headerKind)
	e.record(h)
}

func (e *encoder) record(r record) {
	e.beginItem()
	r.fields(e)
	e.endItem()
}

// put writes a tag and a varint. It is most of the cost of an event, so it checks
// for room once, and changes only the length of buf.
func (e *encoder) put(wire byte, n uint64) {
	const room = 1 + binary.MaxVarintLen64
	start := len(e.buf)
	if cap(e.buf)-start < room {
		e.buf = roomFor(e.buf, room)
	}
	free := e.buf[start : start+room]
	free[0] = e.field<<wireBits | wire
	e.buf = e.buf[:start+1+binary.PutUvarint(free[1:], n)]
}

// zigzag turns a signed number into an unsigned one that is short when it is near zero.
func zigzag(n uint64) uint64 { return n<<1 ^ uint64(int64(n)>>63) }

func (e *encoder) text(_ string, s *string) {
	e.field++
	if *s == "" {
		return
	}
	if index, old := e.names.intern(*s, e.field); old {
		e.put(wireName, uint64(index)<<1|1)
	} else {
		e.put(wireName, uint64(len(*s))<<1)
		e.buf = append(e.buf, *s...)
		e.sawHome = e.sawHome || e.home != "" && strings.Contains(*s, e.home)
	}
}

func (e *encoder) number(_ string, f form, n uint64) uint64 {
	e.field++
	switch {
	case n == 0:
	case f == asAddress:
		e.put(wireAddress, zigzag(n-e.addresses[e.field]))
		e.addresses[e.field] = n
	default:
		e.put(wireNumber, zigzag(n))
	}
	return n
}

// location is stored as a list of one record.
func (e *encoder) location(name string, at *Location) *Location {
	if at == nil {
		e.field++
	} else {
		e.beginList(name, 1, 0)
		e.record(at)
	}
	return at
}

func (e *encoder) beginList(_ string, length, _ int) int {
	e.field++
	if length > 0 {
		e.put(wireList, uint64(length))
	}
	return length
}

func (e *encoder) beginItem() {
	e.outer = append(e.outer, e.field)
	e.field = 0
}

func (e *encoder) endItem() {
	e.buf = append(e.buf, endTag)
	last := len(e.outer) - 1
	e.field = e.outer[last]
	e.outer = e.outer[:last]
}

func (e *encoder) endList() {}
