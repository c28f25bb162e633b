package trace

import (
	"fmt"
	"reflect"
	"strings"
)

const namesPerPage = 512

// What the index adds to an event, roughly, in bytes.
const (
	eventCost   = 100
	processCost = 1000 // for a new program too
)

var (
	errMalformed = fmt.Errorf("%w (a block does not hold events)", ErrDamaged)
	errMemory    = fmt.Errorf("%w (its events would take over %d GiB of memory, or too much for its size)", ErrTooLarge, maxMemory>>30)
)

// decoder turns a shape and its variables back into records. After an error it reads zeros.
type decoder struct {
	cursor // in the shape
	shape  []byte
	field  byte
	outer  []byte
	last   [maxFields]uint64

	values  cursor
	nearby  uint64
	objects *objectTable

	names     []*[namesPerPage]string // in pages, which are never copied to grow
	nameCount int
	nameBytes int
	chunk     strings.Builder // where new names go
	tables    uint64          // how many tables of names came before this one
	known     bool            // an earlier pass has filled names, and the file has no other table
	version1  bool

	cost, budget int // bytes of memory that the record in hand takes, and may take
}

func (d *decoder) err() error {
	switch {
	case d.cost > d.budget:
		return errMemory
	case d.bad || d.values.bad:
		return errMalformed
	}
	return nil
}

func (d *decoder) spend(bytes int) bool {
	d.cost += bytes
	if d.cost > d.budget {
		d.fail()
	}
	return !d.bad
}

// addName copies a name out of its block, which the next one overwrites.
func (d *decoder) addName(name []byte) {
	d.nameCount, d.nameBytes = d.nameCount+1, d.nameBytes+len(name)
	page, i := (d.nameCount-1)/namesPerPage, (d.nameCount-1)%namesPerPage
	if d.known && page < len(d.names) {
		return
	}
	if i == 0 {
		d.names = append(d.names, new([namesPerPage]string))
	}
	if len(name) > d.chunk.Cap()-d.chunk.Len() {
		d.chunk.Reset()
		d.chunk.Grow(max(chunkSize, len(name)))
	}
	d.chunk.Write(name)
	d.names[page][i] = d.chunk.String()[d.chunk.Len()-len(name):]
}

func (d *decoder) forgetNames() {
	d.names, d.nameCount, d.nameBytes, d.known, d.tables = nil, 0, 0, false, d.tables+1
}

func (d *decoder) nameAt(index uint64) string {
	if index >= uint64(d.nameCount) {
		d.fail()
		return ""
	}
	return d.names[index/namesPerPage][index%namesPerPage]
}

// beginShape moves the cursor to an entry of the table.
func (d *decoder) beginShape(index uint64) {
	d.shape = append(d.shape[:0], d.nameAt(index)...)
	d.rest = d.shape
	clear(d.last[:])
}

// data reads the record of an event.
func (d *decoder) data(kind byte) (data Data) {
	d.cost = 0
	if int(kind) < len(kinds) {
		data = Kind(kind).New()
		reflect.ValueOf(data).Elem().SetZero() // a visitor reads each field first, and a fresh page would then fault twice
		d.record(data)
	} else {
		data = &Unrecognized{Code: int(kind)}
		d.skipRecord(0)
	}
	if Kind(kind) == KindFork || Kind(kind) == KindExec {
		d.spend(processCost)
	}
	d.spend(eventCost + int(reflect.TypeOf(data).Elem().Size()))
	return data
}

func (d *decoder) record(r record) {
	d.beginItem()
	r.fields(d)
	d.endItem()
}

// next moves on to the next field, and gives its wire type if the file holds it.
func (d *decoder) next() (wire byte, held bool) {
	d.field++
	if !d.more() || d.rest[0]>>wireBits != d.field {
		return 0, false
	}
	return d.byte() & (1<<wireBits - 1), true
}

// has is next for a field that has only one wire type.
func (d *decoder) has(wire byte) bool {
	found, held := d.next()
	if held && found != wire {
		d.fail()
	}
	return held && !d.bad
}

func (d *decoder) changed(field byte) uint64 {
	d.last[field] += d.varint()
	return d.last[field]
}

func (d *decoder) text(_ string, s *string) {
	if d.has(wireName) {
		*s = d.name(d.field)
		// An old name takes no memory, but it is printed again.
		d.spend(len(*s))
	}
}

func (d *decoder) name(field byte) string {
	if d.version1 {
		return d.version1Name()
	}
	return d.nameAt(d.changed(field))
}

func (d *decoder) number(string, form, uint64) uint64 {
	switch wire, held := d.next(); {
	case !held:
	case wire == wireNumber:
		return d.varint()
	case wire == wireReference:
		return d.reference(d.field)
	default:
		d.fail()
	}
	return 0
}

func (d *decoder) reference(field byte) uint64 {
	if d.version1 { // which has only addresses, each relative to the field's last
		return d.changed(field)
	}
	n := d.uvarint()
	switch place := (n - referenceObject) / 2; {
	case n == referenceVariable:
		return d.values.uvarint()
	case n == referenceNearby:
		d.nearby += d.values.varint()
		return d.nearby
	case d.objects == nil || place >= uint64(len(d.objects.places)):
		d.fail()
		return 0
	case (n-referenceObject)%2 == 0:
		return uint64(d.objects.places[place].Object)
	default:
		return d.objects.places[place].Start + d.changed(field)
	}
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
// Their names and references still count, since later fields build on them.
func (d *decoder) skipRecord(depth int) {
	if depth > maxNesting {
		d.fail()
	}
	for tag := d.byte(); tag != endTag; tag = d.byte() {
		switch tag & (1<<wireBits - 1) {
		case wireNumber:
			d.varint()
		case wireReference:
			d.reference(tag >> wireBits)
		case wireName:
			d.name(tag >> wireBits)
		case wireList:
			for n := d.count(d.uvarint()); n > 0 && !d.bad; n-- {
				d.skipRecord(depth + 1)
			}
		}
	}
}
