package lesson

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ldtui/trace"
	"ldtui/views/timeline"
)

const (
	// moveTime is how long a lesson's program may take to reach an event.
	moveTime = 10 * time.Second
	// maxSteps bounds the instructions that one move steps.
	maxSteps = 16
)

// move takes a run to an event that it knows by meaning, never by number.
type move struct {
	line    int
	run     string
	kind    trace.Kind
	tests   []test
	call    string // the function whose next call it runs to, in place of tests
	back    bool
	written string // as the script put it
}

// test asks that a field of an event equal a value or, if partial, contain it.
type test struct {
	field, value string
	partial      bool
}

func parseMove(kind string, words []string) (move, error) {
	m := move{written: strings.Join(append([]string{kind}, words...), " ")}
	if kind == "call" && len(words) == 1 {
		m.kind, m.call = trace.KindStep, words[0]
		return m, nil
	}
	kinds := trace.Kinds()
	i := slices.IndexFunc(kinds, func(k trace.Kind) bool { return k.String() == kind })
	if i < 0 {
		return m, fmt.Errorf("there is no kind of event called %q; `ldtui dump` shows the kinds", kind)
	}
	m.kind = kinds[i]
	for _, word := range words {
		at := strings.IndexAny(word, "=~")
		if at < 0 {
			return m, fmt.Errorf("%q is neither FIELD=VALUE nor FIELD~PART", word)
		}
		m.tests = append(m.tests, test{strings.ToLower(word[:at]), word[at+1:], word[at] == '~'})
	}
	return m, nil
}

func (m move) matcher(tl *timeline.Timeline) timeline.Match {
	return func(e trace.Event) bool {
		return e.Data.Kind() == m.kind && !slices.ContainsFunc(m.tests, func(t test) bool {
			return !t.passes(field(e.Data, t.field, tl.Load))
		})
	}
}

func (t test) passes(got string) bool {
	return got == t.value || t.partial && strings.Contains(got, t.value)
}

// watches reports whether a write to a symbol's slot could be the one that the move waits for.
func (m move) watches(symbol string) bool {
	return !slices.ContainsFunc(m.tests, func(t test) bool { return t.field == "symbol" && !t.passes(symbol) })
}

// make moves the cursor, and fails if the event does not happen.
func (m move) make(tl *timeline.Timeline) error {
	match, tries := m.matcher(tl), 1
	begin := func() { tl.Move(timeline.Forwards, match) }
	switch {
	case m.back:
		begin = func() { tl.Move(timeline.Backwards, match) }
	case m.call != "":
		if s := tl.State(); len(s.Slots(s.Program())) == 0 { // they are not known until it is relocated
			tl.Move(timeline.Forwards, timeline.OfKind(trace.KindMain))
			finish(tl)
		}
		s := tl.State()
		slot, err := slotOf(s, s.Program(), m.call)
		if err != nil {
			return err
		}
		begin = func() { tl.RunToCall(timeline.Forwards, slot.Addr, nil) }
	case m.kind == trace.KindWrite:
		tl.WatchWrites(m.watches)
		defer tl.WatchWrites(nil)
	case m.kind == trace.KindStep:
		begin, tries = func() { tl.Step(timeline.Forwards, false) }, maxSteps
	}
	for range tries {
		begin()
		switch result := finish(tl); {
		case result.Err != nil:
			return result.Err
		case result.Found && match(tl.State().Event()):
			return nil
		}
	}
	return unexpected("the run %q never came to %q", m.run, m.written)
}

// finish waits for a move to end, but not for ever.
func finish(tl *timeline.Timeline) timeline.Result { return tl.FinishBy(time.After(moveTime)) }
