package text

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"ldtui/trace"
	"ldtui/trace/words"
)

// System describes the run and the machine that made a trace.
func (p Printer) System() []Detail {
	h := p.Trace.Header
	var program, script, loader, variables, outcome string
	if s := p.Trace.At(p.Trace.Len()).For(p.Trace.RootPID()); s.Process().Exec != nil {
		root := s.Process()
		program, script, variables = root.Exec.Path, root.Exec.Script, strings.Join(root.Exec.Env, " ")
		if l := s.Loader(); l != nil {
			loader = LoaderName(l) + after(", ", root.Exec.Machine)
		}
		outcome = "still running when the trace ends"
		if root.Exit != nil {
			outcome = when(root.Exit.Signal == "", "exit ") + Ending(root.Exit)
		}
	} else if p.Trace.Len() > 0 {
		program, outcome = p.Summary(p.Trace.Events()[0]), "did not start"
	}
	started := when(!h.Started.IsZero(), h.Started.UTC().Format(time.DateTime+" UTC"))
	var incomplete string
	if err := p.Trace.Incomplete; err != nil {
		incomplete = "the file is " + err.Error()
	}
	var details []Detail
	for _, row := range [][2]string{
		{"program", program + after(" running ", script)},
		{"outcome", outcome},
		{"variables", variables},
		{"loader", loader},
		{"system", join(h.Distribution, h.Kernel, h.Machine)},
		{"recorded", join(started, after("ldtui ", h.Ldtui), after("--bind ", h.Bind), when(h.Attached, "attached"),
			words.Count(p.Trace.Extent().Events, "event"))},
		{"warning", incomplete},
	} {
		if row[1] != "" {
			details = append(details, Detail{Label: row[0], Value: Safe(row[1])})
		}
	}
	return details
}

func (d Detail) String() string { return fmt.Sprintf("%-10s %s", d.Label, d.Value) }

// log formats events as rows.
type log struct {
	Printer
	seqWidth    int
	threadWidth int // zero when the trace has one thread
}

func (p Printer) log() log {
	run := p.Trace.Extent()
	l := log{Printer: p, seqWidth: len(strconv.Itoa(run.Events))}
	if run.Threads {
		l.threadWidth = len(thread(run.PID, cmp.Or(run.TID, run.PID)))
	}
	return l
}

func thread(pid, tid int) string {
	if pid == tid {
		return strconv.Itoa(pid)
	}
	return strconv.Itoa(pid) + "/" + strconv.Itoa(tid)
}

// margin gives the columns before the summary, which is indented inside a dl* call.
func (l log) margin(e trace.Event) string {
	const maxIndent = 8
	var who string
	if l.threadWidth > 0 {
		who = fmt.Sprintf("%-*s  ", l.threadWidth, thread(e.PID, e.TID))
	}
	return fmt.Sprintf("%*d %11s  %s%-*s %s", l.seqWidth, l.Trace.Number(e.Seq), words.Milliseconds(e.Time), who,
		LabelWidth, Label(e.Data), strings.Repeat("│ ", min(l.Trace.Depth(e.Seq), maxIndent)))
}

// DumpOptions say what follows an event's line.
type DumpOptions struct{ Sentence, Stack bool }

// Dump writes the system and then the events, one to a line. The printer's own trace
// need be only an outline.
func (p Printer) Dump(out io.Writer, events iter.Seq2[*trace.Trace, trace.Event], with DumpOptions) error {
	w, l := bufio.NewWriterSize(out, outputBuffer), p.log()
	for _, detail := range p.System() {
		fmt.Fprintln(w, "#", detail)
	}
	for t, e := range events {
		l.Trace = t
		if _, err := w.WriteString(l.margin(e) + l.Summary(e) + "\n"); err != nil {
			return err
		}
		if with.Sentence {
			fmt.Fprintf(w, "%*s  %s\n", l.seqWidth, "", l.Sentence(e))
		}
		if with.Stack {
			for _, frame := range l.Stack(trace.StackOf(e.Data)) {
				fmt.Fprintf(w, "%*s    %s\n", l.seqWidth, "", frame.Value)
			}
		}
	}
	return w.Flush()
}

const outputBuffer = 64 << 10

// DumpJSON writes the events as JSON, one object to a line.
func DumpJSON(out io.Writer, events iter.Seq2[*trace.Trace, trace.Event]) error {
	w := bufio.NewWriterSize(out, outputBuffer)
	var encoder trace.JSONEncoder
	var line []byte
	for t, e := range events {
		line = encoder.Append(line[:0], t, e)
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return w.Flush()
}
