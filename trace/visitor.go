package trace

import (
	"reflect"
	"time"
)

// record is a struct whose fields can be visited. Its one fields method serves
// the file's writer and reader, JSON, and the listing of details.
//
// A field's place in that method is its number in files. So add new ones at the
// end, and never remove or reorder any.
type record interface{ fields(visitor) }

// visitor is shown each field of a record. Only the file's reader changes them:
// through the pointer, or by returning something other than it was given.
type visitor interface {
	text(name string, s *string)
	number(name string, f form, n uint64) uint64
	location(name string, at *Location) *Location // at may be nil

	// A list's items are records. The field of a one-field item has no name.
	beginList(name string, length, itemSize int) int
	beginItem()
	endItem()
	endList()
}

// form is what a number means.
type form uint8

const (
	asUnsigned form = iota
	asSigned
	asBool
	asAddress
	asDuration
	asInstant
	asObject
	asProt
	asMapFlags
	asOpenFlags
	asBindFlags
)

// flagNames spells out a number that is a set of flags.
func (f form) flagNames(n uint64) string {
	switch f {
	case asProt:
		return Prot(n).String()
	case asMapFlags:
		return MapFlags(n).String()
	case asOpenFlags:
		return OpenFlags(n).String()
	default:
		return BindFlags(n).String()
	}
}

// These helpers store only what differs, since events are shared between goroutines.

func number[T ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~int | ~int64](v visitor, name string, f form, p *T) {
	if n := T(v.number(name, f, uint64(*p))); n != *p {
		*p = n
	}
}

func boolean(v visitor, name string, p *bool) {
	var n uint64
	if *p {
		n = 1
	}
	if b := v.number(name, asBool, n) != 0; b != *p {
		*p = b
	}
}

func instant(v visitor, name string, p *time.Time) {
	var old uint64
	if !p.IsZero() {
		old = uint64(p.UnixNano())
	}
	if n := v.number(name, asInstant, old); n != old {
		*p = instantOf(n)
	}
}

func instantOf(n uint64) time.Time { return time.Unix(0, int64(n)).UTC() }

func optionalLocation(v visitor, name string, p **Location) {
	if at := v.location(name, *p); at != *p {
		*p = at
	}
}

func list[T any](v visitor, name string, p *[]T, item func(*T, visitor)) {
	if n := v.beginList(name, len(*p), int(reflect.TypeFor[T]().Size())); n != len(*p) {
		*p = make([]T, n)
	}
	for i := range *p {
		v.beginItem()
		item(&(*p)[i], v)
		v.endItem()
	}
	v.endList()
}

func textItem(s *string, v visitor)        { v.text("", s) }
func objectItem(id *ObjectID, v visitor)   { number(v, "object", asObject, id) }
func locationItem(at *Location, v visitor) { v.location("at", at) }
