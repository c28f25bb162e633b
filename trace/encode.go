package trace

import (
	"encoding/binary"
	"slices"
	"strings"
)

// isFixed reports whether an address is nearer to zero, on either side, than whatever the
// kernel places at random. It is an offset, or lies in a program that is not PIE.
func isFixed(addr uint64) bool {
	const lowestMapping = 1 << 30
	return addr+lowestMapping < 2*lowestMapping
}

// encoder splits records into a shape, which is the same whenever a program does the
// same thing, and the variables that are not. It leaves out fields that are zero.
type encoder struct {
	shape     []byte
	variables []variable
	field     byte              // the number of the last field visited
	outer     []byte            // the same, for the records around this one
	last      [maxFields]uint64 // each field's last offset or index in this shape

	names      nameTable
	objects    *objectTable
	lastPlace  [maxFields]int // what each field held last, which hints at the next
	lastObject int            // the place last named, in which an address often follows

	home    string // to look out for
	sawHome bool
}

type variable struct {
	value  uint64
	nearby bool // it is an address
}

func (e *encoder) reset() {
	e.shape, e.variables, e.outer = e.shape[:0], e.variables[:0], e.outer[:0]
	clear(e.last[:])
}

// add appends a record of some kind to the shape.
func (e *encoder) add(kind byte, r record) {
	e.shape = append(e.shape, kind)
	e.record(r)
}

func (e *encoder) record(r record) {
	e.beginItem()
	r.fields(e)
	e.endItem()
}

func (e *encoder) put(wire byte, n uint64) {
	e.shape = binary.AppendUvarint(append(e.shape, e.field<<wireBits|wire), n)
}

// zigzag turns a signed number into an unsigned one that is short when it is near zero.
func zigzag(n uint64) uint64 { return n<<1 ^ uint64(int64(n)>>63) }

// change gives how far a number is from the field's last.
func (e *encoder) change(n uint64) uint64 {
	change := zigzag(n - e.last[e.field])
	e.last[e.field] = n
	return change
}

func (e *encoder) text(_ string, s *string) {
	e.field++
	if *s == "" {
		return
	}
	index, isNew := e.names.intern(*s, e.field)
	e.sawHome = e.sawHome || isNew && e.home != "" && strings.Contains(*s, e.home)
	e.put(wireName, e.change(uint64(index)))
}

func (e *encoder) number(_ string, f form, n uint64) uint64 {
	e.field++
	switch {
	case n == 0:
	case f == asAddress:
		e.address(n)
	case f == asObject:
		e.object(ObjectID(n))
	case f == asDuration:
		e.variable(referenceVariable, n)
	default:
		e.put(wireNumber, zigzag(n))
	}
	return n
}

func (e *encoder) address(addr uint64) {
	if isFixed(addr) {
		e.put(wireNumber, zigzag(addr))
	} else if place, known := e.objects.placeAt(addr, e.lastPlace[e.field], e.lastObject); known {
		e.lastPlace[e.field] = place
		e.put(wireReference, referenceObject+2*uint64(place)+1)
		e.shape = binary.AppendUvarint(e.shape, e.change(addr-e.objects.places[place].Start))
	} else {
		e.variable(referenceNearby, addr)
	}
}

func (e *encoder) object(id ObjectID) {
	if place, known := e.objects.placeOf(id, e.lastPlace[e.field]); known {
		e.lastPlace[e.field], e.lastObject = place, place
		e.put(wireReference, referenceObject+2*uint64(place))
	} else {
		e.variable(referenceVariable, uint64(id))
	}
}

func (e *encoder) variable(reference, n uint64) {
	e.put(wireReference, reference)
	e.variables = append(e.variables, variable{n, reference == referenceNearby})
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
		const usualItem = 12 // bytes
		e.shape = slices.Grow(e.shape, length*usualItem)
		e.put(wireList, uint64(length))
	}
	return length
}

func (e *encoder) beginItem() {
	e.outer = append(e.outer, e.field)
	e.field = 0
}

func (e *encoder) endItem() {
	e.shape = append(e.shape, endTag)
	last := len(e.outer) - 1
	e.field = e.outer[last]
	e.outer = e.outer[:last]
}

func (e *encoder) endList() {}
