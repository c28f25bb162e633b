package pane

import (
	"cmp"
	"fmt"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// maxListed bounds a sheet, since one event can list a whole symbol table.
const maxListed = 300

// shorten cuts an event's long list short, and counts what it left out.
func shorten(e trace.Event) (_ trace.Event, omitted int) {
	switch d := e.Data.(type) {
	case *trace.Relocate:
		short := *d
		short.Unbound = d.Unbound[:min(len(d.Unbound), maxListed)]
		e.Data, omitted = &short, len(d.Unbound)-len(short.Unbound)
	case *trace.Duplicates:
		short := *d
		short.Symbols = d.Symbols[:min(len(d.Symbols), maxListed)]
		e.Data, omitted = &short, len(d.Symbols)-len(short.Symbols)
	}
	return e, omitted
}

func showEvent(s Scene, seq int, extra ...Entry) { s.Host.Open(eventSheet(s, seq, extra...)) }

// eventSheet gives everything that is known of an event, after any extra entries.
func eventSheet(s Scene, seq int, extra ...Entry) *Sheet {
	e := s.event(seq)
	entries := []Entry{{Value: s.Names.Sentence(e)}, {}}
	home := 0
	if seq != s.Seq() {
		home, entries = len(entries), append(entries, eventEntry(s, "go to", seq))
	}
	entries = append(entries, extra...)
	entries = append(entries, Entry{
		Label: ui.Muted.Of("when"),
		Value: facts(words.Milliseconds(e.Time), fact("process", fmt.Sprint(e.PID)), fact("thread", fmt.Sprint(e.TID))),
	})
	if call := s.Trace().Inside(seq); call != trace.None {
		entries = append(entries, eventEntry(s, "inside", call))
	}
	short, omitted := shorten(e)
	for _, detail := range s.Names.Details(short) {
		item := Entry{Label: ui.Muted.Of(cmp.Or(detail.Label, " ")), Value: detail.Value}
		if id := detail.Object; s.IsLoaded(id) && s.Trace().LoadSeq(id) != seq {
			item.Open = func() { showObject(s, id) }
		}
		entries = append(entries, item)
	}
	if omitted > 0 {
		entries = append(entries, Entry{Value: ui.Muted.Format("and %s more; dump --json lists them all", words.Number(omitted))})
	}
	title := fmt.Sprintf("Event %d: %s", s.Trace().Number(seq), text.Label(e.Data))
	return &Sheet{Title: title, Verb: followVerb, Entries: entries, Home: home}
}

// eventEntry refers to an event, and jumps to it.
func eventEntry(s Scene, label string, seq int) Entry {
	e := s.event(seq)
	return Entry{
		Label: ui.Muted.Of(label),
		Value: ui.Join(" ", s.number(seq), labelStyle(e.Data).Of(text.Label(e.Data)), s.Names.Summary(e)),
		Open:  func() { s.Host.Jump(seq) },
	}
}
