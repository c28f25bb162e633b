package text

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"iter"
	"time"

	"ldtui/trace"
)

// slice is an event in the Trace Event Format, whose times are in microseconds.
type slice struct {
	Name     string         `json:"name"`
	Category string         `json:"cat,omitempty"`
	Phase    string         `json:"ph"`
	Start    float64        `json:"ts"`
	Duration *float64       `json:"dur,omitempty"`
	PID      int            `json:"pid"`
	TID      int            `json:"tid"`
	Args     map[string]any `json:"args"`
}

func microseconds(d time.Duration) float64 { return float64(d) / 1e3 }

// Perfetto writes a timeline that ui.perfetto.dev opens. Whatever took time is a
// slice, and other events are instants. Eager bindings are left out: they are
// read in a batch, and have no times of their own.
func (p Printer) Perfetto(out io.Writer, f *trace.File, events iter.Seq2[*trace.Trace, trace.Event]) error {
	w := bufio.NewWriterSize(out, outputBuffer)
	encoder, separator := json.NewEncoder(w), ""
	// The writer keeps its first error for Flush, and these values always encode.
	emit := func(s slice) {
		_, _ = w.WriteString(separator)
		_ = encoder.Encode(s)
		separator = ","
	}
	_, _ = w.WriteString(`{"displayTimeUnit":"ns","traceEvents":[` + "\n")
	unfinished, unnamed := unfinishedCalls(f), map[int]*trace.Exec{}
	for _, node := range f.Processes() {
		unnamed[node.Item.PID] = node.Item.Exec
	}
	for t, e := range events {
		p.Trace = t
		if exec := unnamed[e.PID]; exec != nil {
			delete(unnamed, e.PID)
			emit(slice{Name: "process_name", Phase: "M", PID: e.PID, TID: e.PID, Args: map[string]any{"name": Base(exec.Path)}})
		}
		if end, ok := unfinished[t.Number(e.Seq)]; ok {
			emit(p.slice(e, e.Time, end))
		} else if start, shown := p.began(e); shown {
			emit(p.slice(e, start, e.Time))
		}
	}
	_, _ = w.WriteString("]}\n")
	return w.Flush()
}

// unfinishedCalls gives the calls that never returned, by number, and when their programs ended.
func unfinishedCalls(f *trace.File) map[int]time.Duration {
	ends := map[int]time.Duration{}
	for s := range f.Programs(0) {
		for _, tid := range s.Threads() {
			// The outer calls of a forked child are its parent's.
			t, last := s.Trace(), s.Event()
			for seq := s.Innermost(tid); seq != trace.None && t.Events()[seq].PID == last.PID; seq = t.Inside(seq) {
				if t.Owns(seq) {
					ends[t.Number(seq)] = last.Time
				}
			}
		}
	}
	return ends
}

// began gives the time at which the work that an event ends began.
func (p Printer) began(e trace.Event) (start time.Duration, shown bool) {
	s, events := p.Trace.At(e.Seq), p.Trace.Events()
	switch d := e.Data.(type) {
	case *trace.Bind:
		return e.Time, d.FirstCall()
	case *trace.Enter:
		return 0, false
	case *trace.Routine:
		return e.Time, d.Open
	case *trace.Return, *trace.Dlopen, *trace.Dlclose:
		return events[s.Call(e.Seq).Begin].Time, true
	case *trace.Load:
		if lookup, ok := s.Lookup(e.Seq); ok {
			return events[lookup.Seq].Time, true
		}
	case *trace.Relocate:
		return max(0, e.Time-d.Duration), true
	case *trace.Dlsym:
		return max(0, e.Time-d.Duration), true
	}
	return e.Time, true
}

func (p Printer) slice(e trace.Event, start, end time.Duration) slice {
	s := slice{
		Name: Label(e.Data) + " " + p.Summary(e), Category: e.Data.Kind().String(), Phase: "i",
		Start: microseconds(start), PID: e.PID, TID: cmp.Or(e.TID, e.PID),
		Args: map[string]any{"seq": p.Trace.Number(e.Seq), "what": p.Sentence(e)},
	}
	if end > start {
		s.Phase, s.Duration = "X", new(microseconds(end-start))
	}
	switch d := e.Data.(type) {
	case *trace.Load, *trace.Relocate:
		s.Name = Label(d) + " " + p.Object(trace.Subject(d))
	case *trace.Return:
		s.Name = either(d.Fini, "fini ", "init ") + p.Location(d.At)
	}
	return s
}
