// Package examine answers questions about a stopped process: its threads, its memory, and
// the structures that the loader keeps in it. It only reads.
package examine

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"

	"ldtui/ptrace"
	"ldtui/ptrace/rtld"
	"ldtui/ptrace/source"
	"ldtui/trace"
	"ldtui/trace/memory"
)

// examiner serves one query.
type examiner struct {
	memory.Query
	rtld.View
	thread *ptrace.Thread
	space  *ptrace.Space
	lines  *source.Stage

	objects    []rtld.Object
	mappings   ptrace.Mappings
	structures map[uint64]memory.Query // the loader's, by address
}

// Examine answers a query about a thread, which it may halt.
func Examine(q memory.Query, th *ptrace.Thread, view rtld.View, lines *source.Stage) memory.Page {
	e := &examiner{Query: q, View: view, thread: th, space: th.Process.Space, lines: lines}
	e.objects, e.mappings = view.Objects(), th.Mappings()
	e.findStructures()
	switch q.Topic {
	case memory.Stack:
		return e.stack()
	case memory.Threads:
		return e.threads()
	case memory.Registers:
		return e.registers()
	case memory.Hex:
		return e.hex()
	case memory.Auxv:
		return e.auxv()
	case memory.RDebug:
		return e.rDebug()
	case memory.LinkMap:
		return e.linkMap()
	case memory.Dynamic:
		return e.dynamic()
	case memory.GOT:
		return e.got()
	case memory.TLS:
		return e.tls()
	}
	return nothing("There is no %q to look at.", q.Topic)
}

func nothing(why string, args ...any) memory.Page {
	return memory.Page{Incomplete: fmt.Sprintf(why, args...)}
}

func (e *examiner) wordSize() uint64 { return e.space.Arch.WordSize }

func (e *examiner) object(id trace.ObjectID) (rtld.Object, bool) {
	for _, o := range e.objects {
		if o.Object == id {
			return o, true
		}
	}
	return rtld.Object{}, false
}

// pointer describes a value that may be an address.
func (e *examiner) pointer(name string, addr, value uint64) memory.Row {
	row := memory.Row{Name: name, Addr: addr, Value: value}
	m := e.mappings.At(value)
	if m.End == 0 {
		return row
	}
	structure, decoded := e.structures[value]
	if !decoded {
		structure = memory.Query{Topic: memory.Hex, Addr: value}
	}
	row.Follow, row.Target = structure, e.Locate(value)
	if row.Target.Object == 0 {
		row.Region = cmp.Or(m.Path, "anonymous memory")
	}
	if !decoded && m.Perms[2] != 'x' {
		row.Text = e.likelyText(value)
	}
	return row
}

// likelyText gives the string at addr, if it looks like one.
func (e *examiner) likelyText(addr uint64) string {
	const shortest, longest = 4, 200
	raw := make([]byte, longest)
	text, _, _ := bytes.Cut(raw[:e.space.ReadSome(addr, raw)], []byte{0})
	if len(text) < shortest || bytes.ContainsFunc(text, func(r rune) bool { return (r < ' ' || r > '~') && r != '\n' }) {
		return ""
	}
	return strconv.Quote(string(text))
}

// text describes a value that is known to lead to a string.
func (e *examiner) text(name string, addr, value uint64) memory.Row {
	row := e.pointer(name, addr, value)
	if row.Follow.Topic != "" {
		row.Text = `"` + e.space.Text(value) + `"`
	}
	return row
}

// number describes a value that is no address.
func number(name string, addr, value uint64, meaning string) memory.Row {
	if meaning == "" && value > 9 {
		meaning = strconv.FormatUint(value, 10)
	}
	return memory.Row{Name: name, Addr: addr, Value: value, Text: meaning}
}
