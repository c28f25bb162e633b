package trace

import (
	"iter"
	"time"
)

// Bindings stands for several [Bind] events, on their way to a [Writer] alone. Anything else
// takes their Events.
type Bindings interface {
	Data
	Len() int
	// Events spells out the event that holds them. Each may be kept.
	Events(holder Event) iter.Seq[Event]
}

// Batch is at most [MaxBatch] bindings. It is only lent: its memory serves the next.
type Batch struct {
	Binds []Bind
	Calls []CallTime // one for each binding, if they are first calls
}

// CallTime is when a first call was made, and in which thread.
type CallTime struct {
	Time time.Duration
	TID  int
}

// Kind is that of the events which it stands for.
func (*Batch) Kind() Kind { return KindBind }

func (*Batch) fields(visitor) {}

// Len counts the bindings.
func (b *Batch) Len() int { return len(b.Binds) }

// Events gives copies of the bindings.
func (b *Batch) Events(e Event) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for i := range b.Binds {
			b.fill(&e, i)
			e.Data = b.Binds[i].Clone()
			if !yield(e) {
				return
			}
		}
	}
}

func (b *Batch) fill(e *Event, i int) {
	if len(b.Calls) > 0 {
		e.Time, e.TID = b.Calls[i].Time, b.Calls[i].TID
	}
	e.Data = &b.Binds[i]
}

func (w *Writer) writeBatch(e Event, b *Batch) {
	names := &w.enc.names
	guesses, table := names.guessSymbols(b.Binds), names.tables
	for i := range b.Binds {
		if names.tables == table {
			names.hint = guesses[i]
		}
		b.fill(&e, i)
		w.write(&e)
	}
}
