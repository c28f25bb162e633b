package trace

import "iter"

// Skim is [File.Select] of all that is distinct, for a reader that never looks back at an eager
// binding. Those are most of a run, so one may come with no trace, and with its number as its Seq.
func (f *File) Skim() iter.Seq2[*Trace, Event] {
	if !f.short() {
		return f.Select(Filter{Distinct: true})
	}
	return func(yield func(*Trace, Event) bool) {
		t := f.excerptOf(nil, excerpt{})
		for e := range f.entries(everything) {
			var holder *Trace
			if classOf(e.Data) != classEager {
				t.appendNumbered(e.Event)
				holder, e.Seq = t, t.Len()-1
			}
			if !yield(holder, e.Event) {
				return
			}
		}
	}
}
