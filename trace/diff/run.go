package diff

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"strconv"
	"strings"

	"ldtui/trace"
)

// run is the meaning of a trace, as sets of facts.
type run struct {
	t         *trace.Trace // that holds the event in hand
	seq       int          // of that event in t, while its Seq is its number
	programs  table[string, program]
	main      *program // the last one of the root process
	outcome   Side
	failed    bool
	unstarted bool // its first exec failed, so nothing else is known
	cutOff    bool // a child was killed or let go before its end

	current   map[int]*program // by pid
	libraries map[trace.ObjectID]*library
	user      *library // of the queued bindings
	queued    []queuedBinding
}

// program gathers every process that ran one executable.
type program struct {
	path      string
	seq       int
	libraries table[string, library]
	failures  table[string, fact]
	variables table[string, fact] // by KEY=VALUE
	statuses  table[string, fact] // of children
	blamed    map[string]bool     // the words in its failures
	finished  bool                // one of its processes came to its own end
}

// fact is a statement, and the first event that made it.
type fact struct {
	summary string
	Side
}

// events is a run's, as [trace.File.Skim] yields them.
type events = iter.Seq2[*trace.Trace, trace.Event]

func eventsOf(t *trace.Trace) events {
	return func(yield func(*trace.Trace, trace.Event) bool) {
		for _, e := range t.Events() {
			if !yield(t, e) {
				return
			}
		}
	}
}

func summarize(all events) *run {
	r := &run{
		outcome: Side{Value: "unknown: the trace ends first"},
		current: map[int]*program{}, libraries: map[trace.ObjectID]*library{},
	}
	for t, e := range all {
		if t != nil {
			r.t, r.seq, e.Seq = t, e.Seq, t.Number(e.Seq)
		}
		if b, ok := e.Data.(*trace.Bind); ok {
			r.queue(b.From, b.Symbol, binding{to: r.libraries[b.To], version: b.Version, seq: e.Seq})
			continue
		}
		if exec, ok := e.Data.(*trace.Exec); ok {
			r.start(e, exec.Path).addVariables(e, exec.Env)
		} else if failed, ok := e.Data.(*trace.ExecFailed); ok && e.Seq == 0 {
			why := side(failed.Path+": "+failed.Errno, e.Seq)
			r.start(e, failed.Path).failures.at(why.Value, fact{"The program cannot start", why})
			r.unstarted = true
		} else if p := r.current[e.PID]; p != nil {
			r.addLinking(p, e)
			r.addFailure(p, e)
			r.addLifetime(p, e)
		}
	}
	r.flush()
	return r
}

func (r *run) start(e trace.Event, file string) *program {
	p := r.programs.at(file, program{path: file, seq: e.Seq, blamed: map[string]bool{}})
	r.current[e.PID] = p
	if e.PID == r.t.RootPID() {
		r.main, p.finished = p, true
	}
	return p
}

func (p *program) addVariables(e trace.Event, env []string) {
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		p.variables.at(variable, fact{name, side(value, e.Seq)})
	}
}

func (r *run) addLifetime(p *program, e trace.Event) {
	root := e.PID == r.t.RootPID()
	switch d := e.Data.(type) {
	case *trace.Fork:
		r.current[d.Child] = p
	case *trace.Crash:
		p.finished = true
	case *trace.Detach:
		if root {
			r.outcome = side("still running", e.Seq)
		}
		r.cutOff = r.cutOff || !root
	case *trace.Exit:
		status := "exit status " + strconv.Itoa(d.Status)
		switch {
		case root:
			r.outcome, r.failed = side(cmp.Or(when(d.Signal != "", "killed by "+d.Signal), status), e.Seq), d.Status != 0
		case d.Signal != "":
			r.cutOff = true
		default:
			p.finished = true
			p.statuses.at(status, fact{Side: side(status, e.Seq)})
		}
	}
}

const (
	messageSummary = "The loader reports an error"
	crashSummary   = "The program crashes"
)

func (r *run) addFailure(p *program, e trace.Event) {
	var summary, text string
	switch d := e.Data.(type) {
	case *trace.Message:
		summary, text = messageSummary, d.Text
	case *trace.Dlopen:
		summary, text = d.Func+" of "+path.Base(d.Name)+" fails", d.Error
	case *trace.Dlsym:
		summary, text = "dlsym of "+d.Symbol+" fails", when(d.Error != "", "no symbol "+d.Symbol)
	case *trace.Dlclose:
		summary, text = "dlclose fails", d.Error
	case *trace.Crash:
		at := cmp.Or(when(d.PC.Object != 0, path.Base(r.t.Path(d.PC.Object))), "no object")
		summary, text = crashSummary, fmt.Sprintf("%s in %s", d.Signal, at)
		p.blamed[path.Base(r.t.Path(d.Fault.Object))] = true
	}
	if text == "" {
		return
	}
	p.failures.at(text, fact{summary, side(text, e.Seq)})
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" :/'`()", r) }) {
		p.blamed[word] = true
	}
}
