package text

import (
	"fmt"
	"strings"
	"time"

	"ldtui/trace"
	"ldtui/trace/words"
)

// Detail is one line of an event's full listing.
type Detail struct {
	Label  string // empty for the further items of a list
	Value  string
	Object trace.ObjectID // what the value refers to, if anything
}

// Details lists everything that an event holds.
func (p Printer) Details(e trace.Event) []Detail {
	var details []Detail
	stack := p.Stack(trace.StackOf(e.Data))
	for _, f := range trace.Fields(trace.WithoutStack(e.Data)) {
		label := fieldLabel(f)
		if f.Name == "callers" && len(stack) > 0 {
			continue
		} else if f.Name == "callers" {
			label = "guessed callers"
		}
		items, isList := f.Value.([][]trace.Field)
		if !isList {
			items = [][]trace.Field{{f}}
		}
		for _, item := range items {
			details = append(details, Detail{label, p.record(item), referent(item)})
			label = ""
		}
		if symbol, ok := f.Value.(string); ok && f.Name == "symbol" && Demangle(symbol) != Safe(symbol) {
			details = append(details, Detail{Label: "demangled", Value: Demangle(symbol)})
		}
	}
	if len(stack) > 0 {
		stack[0].Label = "stack"
	}
	return append(details, stack...)
}

func fieldLabel(f trace.Field) string { return strings.ReplaceAll(f.Name, "_", " ") }

func referent(fields []trace.Field) trace.ObjectID {
	for _, f := range fields {
		switch v := f.Value.(type) {
		case trace.ObjectID:
			return v
		case trace.Location:
			return v.Object
		}
	}
	return 0
}

func (p Printer) record(fields []trace.Field) string {
	if len(fields) == 1 {
		return p.value(fields[0])
	}
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = fieldLabel(f) + " " + p.value(f)
	}
	return strings.Join(parts, ", ")
}

func (p Printer) value(f trace.Field) string {
	switch v := f.Value.(type) {
	case string:
		if f.Name == "code" {
			return fmt.Sprintf("% x", v)
		}
		return Safe(v)
	case bool:
		return "yes"
	case uint64:
		return either(f.Name == "offset", Hex(v), words.Count(int(v), "byte"))
	case trace.Address:
		return Hex(uint64(v))
	case time.Duration:
		return Duration(v)
	case trace.ObjectID:
		return either(p.Trace.Path(v) == "", p.Object(v), Safe(p.Trace.Path(v)))
	case trace.Location:
		return p.Location(v) + when(v.Object != 0, " at "+Hex(v.Addr))
	case [][]trace.Field:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = p.record(item)
		}
		return "[" + strings.Join(items, either(len(v[0]) > 1, "; ", " ")) + "]"
	}
	return fmt.Sprint(f.Value)
}
