// Package trace holds the events of a run, their file format, and the state
// after any event. Everything ldtui shows is computed from these alone.
//
// Every string in an event comes from the traced program. It is arbitrary
// bytes: not always UTF-8, and never safe to print as it stands.
package trace

import (
	"reflect"
	"time"
)

// Header describes the machine and the settings that made a trace. The C
// library is named by each process's [Loader] event.
type Header struct {
	Ldtui        string // the recorder's version
	Kernel       string // as uname -sr prints it
	Machine      string // as uname -m prints it
	Distribution string
	Started      time.Time
	Bind         string // "lazy" or "now" when --bind forced it
	Attached     bool   // the process was already running
	// Home is the recording user's folder, which a report hides. A file holds it
	// only if an event's path gives it away in any case.
	Home string
}

func (d *Header) fields(v visitor) {
	v.text("ldtui", &d.Ldtui)
	v.text("kernel", &d.Kernel)
	v.text("machine", &d.Machine)
	v.text("distribution", &d.Distribution)
	instant(v, "started", &d.Started)
	v.text("bind", &d.Bind)
	boolean(v, "attached", &d.Attached)
	v.text("home", &d.Home)
}

// Event is one thing that happened in one thread.
type Event struct {
	Seq      int           // position in the trace, from 0
	Time     time.Duration // since the run began, less pauses; never decreases
	PID, TID int
	Data     Data
}

// Data is what an event says: a pointer to one of this package's event
// structs. It is never modified once it is part of an event.
type Data interface {
	Kind() Kind
	record
}

// Copy gives a copy whose fields may be changed. It shares what they point to.
func Copy(data Data) Data {
	twin := reflect.New(reflect.TypeOf(data).Elem())
	twin.Elem().Set(reflect.ValueOf(data).Elem())
	data, _ = reflect.TypeAssert[Data](twin)
	return data
}

// Unrecognized stands in for an event of a kind that a later ldtui added.
type Unrecognized struct {
	Code int // its kind in the file
}

func (d *Unrecognized) fields(v visitor) {
	number(v, "code", asSigned, &d.Code)
}

// ObjectID names one loading of one ELF file. IDs count from 1 and are unique
// in a trace; a forked child shares those it inherited. Zero means no object.
type ObjectID uint32

// Location is an address, named as far as the files allow.
type Location struct {
	Addr     uint64
	Object   ObjectID // may have been unloaded since
	Function string   // mangled; empty when no symbol covers Addr
	Offset   uint64   // from Function, or else from the object's base
}

func (d *Location) fields(v visitor) {
	number(v, "addr", asAddress, &d.Addr)
	number(v, "object", asObject, &d.Object)
	v.text("function", &d.Function)
	number(v, "offset", asUnsigned, &d.Offset)
}
