package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/explain"
)

// The room for each part of a report, in bytes. Together they stay under the
// 65,536 characters that GitHub allows in an issue.
const (
	systemRoom   = 6_000
	findingsRoom = 26_000
	treeRoom     = 22_000
	eventsRoom   = 10_000

	findingRoom = 6_000 // for one
	lineRoom    = 1_000
)

// Report gives Markdown for a bug tracker. Home folders become "~": the recorder's,
// the given one, and those in the usual places.
//
// All text from the trace goes in code blocks. Escaping would not do, since
// trackers turn even an escaped @name or #1 into a link and a notification.
func (p Printer) Report(findings []explain.Finding, home string) string {
	r := report{Printer: p, homes: []string{p.Trace.Header.Home, home}}
	var system []string
	for _, detail := range p.System() {
		system = append(system, detail.String())
	}
	s := p.focus(findings)
	libraries := "Nothing was loaded.\n"
	if tree := s.Tree(); len(tree) > 0 {
		libraries = folded(Count(len(tree), "object"), len(tree) > 30, r.block(p.treeLines(s, tree), treeRoom))
	}
	return "## ldtui report\n\n### System\n\n" + r.block(system, systemRoom) +
		"\n### Findings\n\n" + strings.TrimSpace(r.findings(findings)) +
		"\n\n### Library tree\n\n" + libraries +
		"\n### Last events\n\n" + r.lastEvents(s)
}

// focus gives the end of the program that went wrong, or else of the root process.
func (p Printer) focus(findings []explain.Finding) trace.State {
	pid, from := p.Trace.RootPID(), p.Trace.Len()
	if len(findings) > 0 && findings[0].Severity != explain.Note {
		pid, from = findings[0].PID, findings[0].Seq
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
	homes []string
}

func (r report) findings(findings []explain.Finding) string {
	if len(findings) == 0 {
		return either(r.Trace.Incomplete == nil, "None.\n", "None in the part of the trace that could be read.\n")
	}
	const maxNotes = 10
	var faults, notes strings.Builder
	shown, noteCount := 0, 0
	for _, f := range findings {
		lines := append(r.wrap(f.Summary, "", ""), "")
		lines = append(append(lines, r.wrap(f.Fix, "Fix: ", "     ")...), "")
		for _, e := range f.Evidence {
			lines = append(lines, r.wrap(e.Text, fmt.Sprintf("#%d ", e.Seq), "    ")...)
		}
		section := fmt.Sprintf("**%s: `%s`**\n\n%s\n", f.Severity, f.Kind, r.block(lines, findingRoom))
		if faults.Len()+notes.Len()+len(section) > findingsRoom || noteCount == maxNotes {
			break
		}
		if shown++; f.Severity == explain.Note {
			notes.WriteString(section)
			noteCount++
		} else {
			faults.WriteString(section)
		}
	}
	return cmp.Or(faults.String(), "No errors or warnings.\n\n") +
		when(noteCount > 0, folded(Count(noteCount, "note"), true, notes.String())) +
		when(shown < len(findings), fmt.Sprintf("\n`ldtui doctor` lists %s more.\n", Number(len(findings)-shown)))
}

// wrap breaks text at spaces, since a code block does not.
func (r report) wrap(text, first, rest string) []string {
	const width = 100
	return wrapWords(Clip(r.hideHomes(Safe(text)), findingRoom), first, rest, width)
}

func (p Printer) treeLines(s trace.State, tree []trace.Node[trace.Object]) []string {
	const maxDepth, shortID = 20, 8
	lines, rails := make([]string, len(tree)), make([]string, len(tree))
	for i, n := range tree {
		var branch string
		if n.Parent != trace.None {
			branch, rails[i] = rails[n.Parent]+either(n.Last, "└ ", "├ "), rails[n.Parent]+when(n.Depth < maxDepth, either(n.Last, "  ", "│ "))
		}
		o := n.Item
		var target string
		if len(o.Links) > 0 && Base(o.Links[len(o.Links)-1]) != Base(o.Path) {
			target = " → " + Base(o.Links[len(o.Links)-1])
		}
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
		if e := events.At(i); !r.humdrum(s, e, next) {
			lines, next = append(lines, l.margin(e)+Clip(r.hideHomes(r.Summary(e)), summaryRoom)), e.Data
		}
	}
	slices.Reverse(lines)
	return "Routine events are left out; `ldtui dump` has them all.\n\n" + r.block(lines, eventsRoom)
}

// humdrum holds for the events that would crowd out how a program ended.
func (r report) humdrum(end trace.State, e trace.Event, next trace.Data) bool {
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
		line = Clip(r.hideHomes(Safe(line)), lineRoom)
		line = strings.ReplaceAll(line, fence, `\x60\x60\x60`) // or a name could close the block
		if body.Len()+len(line) > room-frameRoom {
			fmt.Fprintf(&body, "… and %s more\n", Count(len(lines)-i, "line"))
			break
		}
		body.WriteString(line + "\n")
	}
	return fence + "text\n" + strings.TrimRight(body.String(), "\n") + "\n" + fence + "\n"
}

// hideHomes replaces each home folder that starts a path in s.
func (r report) hideHomes(s string) string {
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		// A compiler's -L, -I and -B take a path with no space.
		if starts := i == 0 || !inName(s[i-1]) || i > 1 && s[i-2] == '-'; starts && s[i] == '/' {
			if n := r.homeLength(s[i:]); n > 0 {
				out.WriteByte('~')
				i += n - 1
				continue
			}
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

func (r report) homeLength(path string) (n int) {
	nameEnd := func(i int) int {
		end := i
		for end < len(path) && inName(path[end]) {
			end++
		}
		return i + len(strings.TrimRight(path[i:end], ".")) // it may end a sentence
	}
	for _, home := range append([]string{"/root"}, r.homes...) {
		if home = Safe(strings.TrimRight(home, "/")); strings.HasPrefix(path, home) && nameEnd(len(home)) == len(home) {
			n = max(n, len(home))
		}
	}
	for _, parent := range []string{"/home/", "/var/home/", "/Users/"} {
		if strings.HasPrefix(path, parent) && nameEnd(len(parent)) > len(parent) {
			n = max(n, nameEnd(len(parent)))
		}
	}
	return n
}

func inName(c byte) bool { return !strings.ContainsRune(" /:=,;'\"`()[]", rune(c)) }
