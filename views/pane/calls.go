package pane

import (
	"cmp"
	"strconv"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/breakpoint"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Calls shows the dl* calls.
const Calls ID = "Calls"

type callsPane struct{}

func (callsPane) Content(s Scene) *Content {
	calls := s.Calls()
	call := func(i int) trace.Call { return s.Call(calls.Seq(i)) }
	latest := func(i int) int { return max(call(i).Begin, call(i).End) }
	home, moment := calls.Len()-1, calls.Last()
	switch s.Event().Data.(type) {
	case *trace.Dlopen, *trace.Dlclose:
		home, moment = min(calls.Index(s.Call(s.Seq()).Begin), home), s.Seq()
	}
	// Where the call leaves room, an address or an error comes before the columns that can be dropped.
	resultWidth := min(max(s.Width/2-14, 1), 24)
	return &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "call", Min: max(s.Width*2/5, min(s.Width/2, 27))}, {Title: "result", Min: resultWidth},
				{Title: "opens", Right: true},
				{Title: "caller", Min: 14, Drop: 1},
				{Title: "took", Min: 8, Right: true, Drop: 2}, {Title: "event", Min: 7, Right: true, Drop: 3},
			},
			Len: calls.Len(), Home: home, Moment: moment, Edition: s.moment(),
			Row: func(i int) ui.Row { return callRow(s, call(i)) },
		},
		Empty: []string{"No dl* call has been made yet.", "A running program loads libraries with dlopen, and looks into them with dlsym."},
		Note:  ui.When(calls.Len() > 0, ui.Muted.Of(words.Count(calls.Len(), "call"))),
		Below: func(i, height int) []string {
			c := describeCall(s, call(i))
			lines := append([]string{ui.Rule(c.call(), s.Width)}, s.sentence(latest(i))...)
			var within string
			if outer := s.Trace().Inside(call(i).Begin); outer != trace.None {
				within = text.Label(s.event(outer).Data) + " " + s.Names.Summary(s.event(outer))
			}
			stack := s.Names.Stack(trace.StackOf(s.event(call(i).Begin).Data))
			from := ui.When(stack == nil, s.Names.Location(c.caller))
			lines = append(lines, flow(s.Width, fact("from", from), fact("inside", within))...)
			for _, frame := range stack[:min(len(stack), height)] {
				lines = append(lines, " "+hue(frame.Object).Of(frame.Value))
			}
			return lines
		},
		Reserve: min(max(s.Height*2/5, 5), 12),
		Open:    func(i int) { showEvent(s, latest(i)) },
		BreakAt: func(i int) breakpoint.Breakpoint { return breakpoint.For(s.Trace(), s.event(call(i).Begin)) },
	}
}

// callFacts is what the kinds of dl* call have in common.
type callFacts struct {
	function, arguments, flags string
	caller                     trace.Location
	result                     string
	opens                      int // negative when there is no count
	took                       string
}

func (c callFacts) call() string {
	return ui.Accent.Of(text.Safe(c.function)) + ("(" + c.arguments) + ui.When(c.flags != "", ui.Muted.Of(", "+c.flags)) + ")"
}

func describeCall(s Scene, call trace.Call) callFacts {
	const maxHandle = 18 // so that the symbol after it shows
	c := callFacts{result: ui.Warn.Of("running…"), opens: -1}
	file := func(name string) string { return cmp.Or(text.Base(name), "NULL") }
	switch d := cmp.Or(call.Done, call.Entry).(type) {
	case *trace.Enter:
		c.function, c.arguments, c.flags, c.caller = d.Func, file(d.Name), d.Flags.String(), d.Caller
		if d.Func == "dlclose" {
			c.arguments = s.Names.Object(d.Object)
		}
	case *trace.Dlopen:
		c.function, c.arguments, c.flags, c.caller = d.Func, file(d.Name), d.Flags.String(), d.Caller
		c.result, c.took = ui.Muted.Of("NULL"), text.Duration(d.Duration)
		if d.Object != 0 {
			c.result, c.opens = s.name(d.Object), d.OpenCount
		}
	case *trace.Dlsym:
		c.function, c.caller, c.took = "dlsym", d.Caller, text.Duration(d.Duration)
		handle := cmp.Or(text.Safe(d.Pseudo), s.Names.Object(d.Object))
		c.arguments = text.Clip(handle, maxHandle) + ", " + s.Names.Versioned(d.Symbol, d.Version)
		if d.Version != "" {
			c.function = "dlvsym"
		}
		c.result = ui.Join(" ", ui.When(d.Provider != 0, s.name(d.Provider)), ui.Muted.Of(text.Hex(d.Value)))
	case *trace.Dlclose:
		c.function, c.arguments, c.caller = "dlclose", file(d.Name), d.Caller
		c.result, c.opens, c.took = "still loaded", d.OpenCount, text.Duration(d.Duration)
		if d.Unloaded {
			c.result = "unloaded"
		}
	case *trace.Dlerror:
		c.function, c.caller, c.result = "dlerror", d.Caller, ui.Muted.Of(cmp.Or(withoutFile(d.Message), "NULL"))
	}
	if failure := trace.ErrorText(call.Done); failure != "" {
		_, style := failureMark(call.Done)
		c.result, c.opens = style.Of(withoutFile(failure)), -1
	}
	return c
}

// withoutFile drops the file name that the loader's messages begin with.
func withoutFile(message string) string {
	if file, rest, ok := strings.Cut(message, ": "); ok && strings.ContainsAny(file, "./") {
		message = rest
	}
	return text.Safe(message)
}

// maxNesting is the deepest level that is indented.
const maxNesting = 8

func callRow(s Scene, call trace.Call) ui.Row {
	c, mark := describeCall(s, call), markDone.String()
	if s.Width < roomy {
		c.flags = strings.ReplaceAll(c.flags, "RTLD_", "")
	}
	if call.Done == nil {
		mark = markPending.String()
	} else if trace.IsFailure(call.Done) {
		mark, _ = failureMark(call.Done)
	}
	nesting := ui.When(call.Depth > 0, ui.Space(2*min(call.Depth-1, maxNesting))+ui.Border.Of("└ "))
	return ui.Row{Mark: mark, Changed: call.Begin == s.Seq() || call.End == s.Seq(), Cells: []string{
		nesting + c.call(), c.result, ui.When(c.opens >= 0, strconv.Itoa(c.opens)),
		s.location(c.caller), ui.Muted.Of(c.took), s.number(call.Begin),
	}}
}
