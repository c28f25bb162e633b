package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/trace/words"
)

// The room for each part of a report, in bytes. Together they stay under the
// 65,536 characters that GitHub allows in an issue.
const (
	systemRoom   = 6_000
	findingsRoom = 26_000
	stacksRoom   = 8_000
	eventsRoom   = 10_000
	reportRoom   = 65_000 // the tree gets what is left of it

	findingRoom = 6_000 // for one
	lineRoom    = 1_000
)

// Report gives Markdown for a bug tracker. Home folders become "~".
//
// All text from the trace goes in code blocks. Escaping would not do, since
// trackers turn even an escaped @name or #1 into a link and a notification.
func (p Printer) Report(findings []explain.Finding, homes words.Homes) string {
	r := report{Printer: p}
	for _, home := range homes {
		r.homes = append(r.homes, Safe(home))
	}
	var system []string
	for _, detail := range p.System() {
		system = append(system, detail.String())
	}
	s := p.focus(findings)
	head := "## ldtui report\n\n### System\n\n" + r.block(system, systemRoom) +
		"\n### Findings\n\n" + strings.TrimSpace(r.findings(findings)) + "\n" + r.stacks(s, findings) + "\n### Library tree\n\n"
	libraries, tail := "Nothing was loaded.\n", "\n### Last events\n\n"+r.lastEvents(s)
	if tree := s.Tree(); len(tree) > 0 {
		libraries = folded(words.Count(len(tree), "object"), len(tree) > 30, r.block(p.treeLines(s, tree), reportRoom-len(head)-len(tail)))
	}
	return head + libraries + tail
}

// focus gives the end of the program that went wrong, or else of the root process.
func (p Printer) focus(findings []explain.Finding) trace.State {
	pid, from := p.Trace.RootPID(), p.Trace.Len()
	if len(findings) > 0 && findings[0].Severity != explain.Note {
		pid, from = findings[0].PID, p.Trace.SeqOf(findings[0].Seq)
	}
	for _, s := range p.Trace.Programs() {
		if s.Process().PID == pid && s.Seq() >= from {
			return s
		}
	}
	return p.Trace.At(p.Trace.Len()).For(pid)
}

type report struct {
	Printer
	homes words.Homes
}

func (r report) findings(findings []explain.Finding) string {
	if len(findings) == 0 {
		return either(r.Trace.Incomplete == nil, "None.\n", "None in the part of the trace that could be read.\n")
	}
	const maxNotes, noteRoom = 5, 200
	var faults strings.Builder
	var notes []string
	left := 0
	for _, f := range findings {
		if f.Severity == explain.Note {
			notes = append(notes, string(f.Kind)+": "+Clip(r.homes.Hide(Safe(f.Summary)), noteRoom))
		} else if section := r.fault(f); left == 0 && faults.Len()+len(section) <= findingsRoom {
			faults.WriteString(section)
		} else {
			left++
		}
	}
	shown := notes[:min(len(notes), maxNotes)]
	left += len(notes) - len(shown)
	return cmp.Or(faults.String(), "No errors or warnings.\n\n") +
		when(len(notes) > 0, folded(words.Count(len(notes), "note"), true, r.block(shown, findingRoom))) +
		when(left > 0, fmt.Sprintf("\n`ldtui doctor --all` lists %s more.\n", words.Number(left)))
}

func (r report) fault(f explain.Finding) string {
	lines := append(r.wrap(f.Summary, "", ""), "")
	lines = append(append(lines, r.wrap(f.Fix, "Fix: ", "     ")...), "")
	for _, e := range f.Evidence {
		lines = append(lines, r.wrap(e.Text, fmt.Sprintf("#%d ", e.Seq), "    ")...)
	}
	return fmt.Sprintf("**%s: `%s`**\n\n%s\n", f.Severity, f.Kind, r.block(lines, findingRoom))
}

// stacks shows how the program came to each fault, and where it was when it ended badly.
func (r report) stacks(end trace.State, findings []explain.Finding) string {
	const maxFrames = 25
	var seqs []int
	for _, f := range findings {
		// An excerpt lacks the events of other processes.
		if seq := r.Trace.SeqOf(f.Seq); f.Severity != explain.Note && r.Trace.Number(seq) == f.Seq {
			seqs = append(seqs, r.nearestStack(seq))
		}
	}
	seqs = append(seqs, end.OfKind(trace.KindCrash).Last(), end.OfKind(trace.KindUnfinished).Seq(0))
	var lines []string
	var shown [][]Detail
	for _, seq := range seqs {
		if seq == trace.None {
			continue
		}
		e := r.Trace.Events()[seq]
		frames := r.Stack(trace.StackOf(e.Data))
		if len(frames) == 0 || slices.ContainsFunc(shown, func(other []Detail) bool { return slices.Equal(other, frames) }) {
			continue
		}
		shown, lines = append(shown, frames), append(lines, "", fmt.Sprintf("#%d %s %s", r.Trace.Number(seq), Label(e.Data), r.Summary(e)))
		for _, frame := range frames[:min(len(frames), maxFrames)] {
			lines = append(lines, "    "+frame.Value)
		}
		if len(frames) > maxFrames {
			lines = append(lines, "    … `ldtui dump --stacks` has the rest")
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n### Stacks\n\n" + r.block(lines[1:], stacksRoom)
}

// nearestStack gives the event itself if it has a stack, or else the call that it happened in.
func (r report) nearestStack(seq int) int {
	for uint(seq) < uint(r.Trace.Len()) {
		if len(trace.StackOf(r.Trace.Events()[seq].Data).Frames) > 0 {
			return seq
		}
		seq = r.Trace.Inside(seq)
	}
	return trace.None
}

// wrap breaks text at spaces, since a code block does not.
func (r report) wrap(text, first, rest string) []string {
	const width = 100
	return wrapWords(Clip(r.homes.Hide(Safe(text)), findingRoom), first, rest, width)
}

func (p Printer) treeLines(s trace.State, tree []trace.Node[trace.Object]) []string {
	const maxDepth, shortID = 20, 8
	lines, rails := make([]string, len(tree)), make([]string, len(tree))
	for i, n := range tree {
		var branch string
		if n.Parent != trace.None {
			branch = rails[n.Parent] + either(n.Last, "└ ", "├ ")
			rails[i] = rails[n.Parent] + when(n.Depth < maxDepth, either(n.Last, "  ", "│ "))
		}
		o := n.Item
		target := when(Base(o.RealPath()) != Base(o.Path), " → "+Base(o.RealPath()))
		lines[i] = branch + p.Trace.Path(o.ID) + target +
			aside(when(o.Reason == trace.ReasonDlopen, "dlopen"), p.Origin(s, o), o.BuildID[:min(shortID, len(o.BuildID))])
	}
	return lines
}

func (r report) lastEvents(s trace.State) string {
	const shown, summaryRoom = 30, 220
	l, events := r.log(), s.Events()
	var lines []string
	var next trace.Data
	for i := events.Len() - 1; i >= 0 && len(lines) < shown; i-- {
		if e := events.At(i); !r.routine(s, e, next) {
			lines, next = append(lines, l.margin(e)+Clip(r.homes.Hide(r.Summary(e)), summaryRoom)), e.Data
		}
	}
	slices.Reverse(lines)
	return "Routine events are left out; `ldtui dump` has them all.\n\n" + r.block(lines, eventsRoom)
}

// routine holds for the events that would crowd out how a program ended.
func (r report) routine(end trace.State, e trace.Event, next trace.Data) bool {
	switch d := e.Data.(type) {
	case *trace.Bind:
		return !d.FirstCall()
	case *trace.Search:
		later, ok := next.(*trace.Search)
		return ok && d.Result == trace.ResultMissing && d.Rule == later.Rule
	case *trace.Routine:
		return end.Call(e.Seq).End != trace.None
	case *trace.Fini:
		return r.Trace.At(e.Seq).Phase() == trace.PhaseExit
	case *trace.Mmap, *trace.Mprotect, *trace.Munmap, *trace.Return, *trace.Duplicates, *trace.Unused:
		return !trace.IsFailure(d)
	}
	return false
}

func folded(summary string, fold bool, body string) string {
	return either(fold, "<details><summary>"+summary+"</summary>\n\n"+body+"</details>\n", body)
}

// block fences as many lines as fit.
func (r report) block(lines []string, room int) string {
	const fence, frameRoom = "```", 50
	var body strings.Builder
	for i, line := range lines {
		line = Clip(r.homes.Hide(Safe(line)), lineRoom)
		line = strings.ReplaceAll(line, fence, `\x60\x60\x60`) // or a name could close the block
		if body.Len()+len(line) > room-frameRoom {
			fmt.Fprintf(&body, "… and %s more\n", words.Count(len(lines)-i, "line"))
			break
		}
		body.WriteString(line + "\n")
	}
	return fence + "text\n" + strings.TrimRight(body.String(), "\n") + "\n" + fence + "\n"
}
