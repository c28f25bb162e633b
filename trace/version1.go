package trace

import "time"

// Version 1 has no shapes and no runs. Its blocks hold the records themselves, each
// of which builds on all those before it.

// Its table of names starts again, unannounced, at either size.
const (
	version1Names     = 1 << 17
	version1NameBytes = 8 << 20
)

// version1Expansion takes the place of maxExpansion.
const version1Expansion = 200

// version1Entry reads a header, or an event as a run of one.
func (r *reader) version1Entry() (isRun bool) {
	d := &r.dec
	d.cursor = r.block
	defer func() { r.block = d.cursor }()
	kind := d.byte()
	if kind == headerKind {
		d.cost = 0
		d.record(&r.header)
		return false
	}
	when := d.uvarint()
	if when&1 != 0 {
		r.run.pid = int(d.varint())
		r.run.tid = r.run.pid + int(d.varint())
	}
	r.run.only = d.data(kind)
	r.run.class = classOf(r.run.only)
	r.advance(1, time.Duration(when>>1))
	return true
}

func (d *decoder) version1Name() string {
	n := d.uvarint()
	if n&1 != 0 {
		return d.nameAt(n >> 1)
	}
	if d.nameCount >= version1Names || d.nameBytes >= version1NameBytes {
		d.forgetNames()
	}
	d.addName(d.take(n >> 1))
	return d.nameAt(uint64(d.nameCount - 1))
}
