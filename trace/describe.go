package trace

import "time"

// Address is a number that is shown in hex.
type Address uint64

// Field is one named part of an event. Its Value is a string, bool, int, uint64,
// [Address], time.Duration, [ObjectID], [Location], or for a list [][]Field.
type Field struct {
	Name  string // as in JSON; empty in a list of plain values
	Value any
}

// Fields lists those of an event's fields that are not zero.
func Fields(data Data) []Field {
	d := describer{open: [][]Field{nil}}
	data.fields(&d)
	return d.open[0]
}

// describer keeps the fields of each record that it is in, outermost first.
type describer struct{ open [][]Field }

func (d *describer) add(name string, value any) {
	top := &d.open[len(d.open)-1]
	*top = append(*top, Field{name, value})
}

func (d *describer) text(name string, s *string) {
	if *s != "" {
		d.add(name, *s)
	}
}

func (d *describer) number(name string, f form, n uint64) uint64 {
	if n != 0 || f == asProt {
		d.add(name, f.value(n))
	}
	return n
}

func (f form) value(n uint64) any {
	switch f {
	case asUnsigned:
		return n
	case asSigned:
		return int(n)
	case asBool:
		return n != 0
	case asAddress:
		return Address(n)
	case asDuration:
		return time.Duration(n)
	case asObject:
		return ObjectID(n)
	default:
		return f.flagNames(n)
	}
}

func (d *describer) location(name string, at *Location) *Location {
	if at != nil && *at != (Location{}) {
		d.add(name, *at)
	}
	return at
}

func (d *describer) beginList(name string, length, _ int) int {
	d.add(name, make([][]Field, 0, length))
	return length
}

func (d *describer) beginItem() { d.open = append(d.open, nil) }

func (d *describer) endItem() {
	item := d.open[len(d.open)-1]
	d.open = d.open[:len(d.open)-1]
	top := d.open[len(d.open)-1]
	items, _ := top[len(top)-1].Value.([][]Field)
	items = append(items, item)
	top[len(top)-1].Value = items
}

func (d *describer) endList() {
	top := &d.open[len(d.open)-1]
	if items, _ := (*top)[len(*top)-1].Value.([][]Field); len(items) == 0 {
		*top = (*top)[:len(*top)-1]
	}
}
