package trace

import (
	"io"
	"math"
	"time"
)

// reader makes one pass through a file, a run at a time.
type reader struct {
	blocks  *blockReader
	block   cursor
	dec     decoder
	objects objectTables

	header Header
	run    run
	err    error
}

// run is consecutive events of one thread and class.
type run struct {
	runKey
	first, end     int           // its first seq, and the one after its last
	began, time    time.Duration // of the event before it, and of its last
	shapes, values []byte        // until the next run
	only           Data          // in version 1
}

// entry is an event of a file, with its seq there.
type entry struct {
	Event
	cost int // bytes of memory, once it is indexed
}

// newReader starts a pass in which no event may take more than budget bytes.
func newReader(in io.Reader, budget int) (*reader, error) {
	blocks, err := newBlockReader(in)
	if err != nil {
		return nil, err
	}
	return &reader{blocks: blocks, dec: decoder{budget: budget, version1: blocks.version == 1}, objects: objectTables{}}, nil
}

// next moves to the next run. When there is none, err says if the file is not whole.
func (r *reader) next() bool {
	for r.err == nil {
		if !r.block.more() {
			r.block.rest, r.err = r.blocks.next()
			if r.block.rest == nil {
				return false
			}
		}
		isRun := r.entry()
		if r.check() && isRun {
			return true
		}
	}
	return false
}

func (r *reader) check() bool {
	r.dec.bad = r.dec.bad || r.block.bad
	r.err = r.dec.err()
	return r.err == nil
}

func (r *reader) entry() (isRun bool) {
	b, d := &r.block, &r.dec
	if d.version1 {
		return r.version1Entry()
	}
	switch kind := b.byte(); kind {
	case entryName:
		// A writer passes the table's size by no more than one event.
		if d.nameCount > maxBlock/16 || d.nameBytes > maxNameBytes+maxBlock {
			d.fail()
		}
		d.addName(b.take(b.uvarint()))
	case entryForget:
		d.forgetNames()
	case entryHeader:
		d.beginShape(b.uvarint())
		d.byte()
		d.cost = 0
		d.record(&r.header)
	case entryRun + byte(classOrdinary), entryRun + byte(classOutline), entryRun + byte(classEager):
		r.run.class, r.run.pid = class(kind-entryRun), int(b.varint())
		r.run.tid = r.run.pid + int(b.varint())
		events, elapsed := b.uvarint(), time.Duration(b.uvarint())
		r.run.shapes = b.take(b.uvarint())
		r.run.values = b.take(b.uvarint())
		if events == 0 || events > uint64(MaxBatch*len(r.run.shapes)) {
			d.fail()
		}
		r.advance(int(events), elapsed)
		return true
	default:
		d.fail()
	}
	return false
}

func (r *reader) advance(events int, elapsed time.Duration) {
	run := &r.run
	if elapsed < 0 || elapsed > math.MaxInt64-run.time {
		r.dec.fail()
	}
	run.first, run.end, run.began, run.time = run.end, run.end+events, run.time, run.time+elapsed
}

// events yields those of the run. A pass must take every outline run, and of each
// process either all the ordinary ones or no run but its outline.
func (r *reader) events(yield func(entry) bool) {
	run, d := &r.run, &r.dec
	e := Event{Seq: run.first, Time: run.time, PID: run.pid, TID: run.tid, Data: run.only}
	if d.version1 {
		yield(entry{e, d.cost})
		return
	}
	e.Time, d.values, d.nearby = run.began, cursor{rest: run.values}, 0
	shapes, shape := cursor{rest: run.shapes}, uint64(0)
	for shapes.more() {
		shape += shapes.varint()
		d.beginShape(shape)
		e.Time += time.Duration(min(d.values.uvarint(), uint64(run.time-e.Time)))
		d.objects = nil
		if run.class != classOutline {
			d.objects = r.objects[run.pid]
		}
		for ; d.more(); e.Seq++ {
			e.Data = d.data(d.byte())
			if e.Seq == run.end || !r.belongs(e.Data) {
				d.fail()
			}
			if !r.check() {
				return
			}
			r.objects.follow(e.PID, e.Data)
			if !yield(entry{e, d.cost}) {
				return
			}
		}
	}
	if shapes.bad || e.Seq != run.end {
		d.fail()
	}
	r.check()
}

// belongs reports whether an event may stand in the run. Every pass has to see the
// same processes, while a later ldtui may put more in the outline.
func (r *reader) belongs(data Data) bool {
	return r.run.class == classOutline || classOf(data) != classOutline
}

// digest folds the run's shapes into a hash, without reading them. Version 1 has
// none, so there no two runs are alike.
func (r *reader) digest(hash uint64) uint64 {
	if r.dec.version1 {
		return mix(hash, uint64(r.run.first))
	}
	for shapes, shape := (cursor{rest: r.run.shapes}), r.dec.tables<<32; shapes.more(); {
		shape += shapes.varint()
		hash = mix(hash, shape)
	}
	return hash
}

// mix folds a number into a hash, as a round of SplitMix64 does.
func mix(hash, n uint64) uint64 {
	hash = (hash ^ n + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	hash = (hash ^ hash>>27) * 0x94d049bb133111eb
	return hash ^ hash>>31
}
