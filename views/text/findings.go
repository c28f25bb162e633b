package text

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"ldtui/trace"
	"ldtui/trace/explain"
)

// Page is how much a printed answer may hold.
type Page struct {
	Width int  // columns to wrap at; zero leaves lines whole
	All   bool // abridge nothing
}

// What an abridged page keeps.
const (
	fullNotes    = 2
	sectionFacts = 10
)

// Findings prints a diagnosis for people. After the first few, a note gets one line.
func (p Page) Findings(t *trace.Trace, findings []explain.Finding) string {
	var b strings.Builder
	problems, abridged := explain.Problems(findings), false
	for i, f := range findings {
		if !p.All && f.Severity == explain.Note && (problems > 0 || i >= fullNotes) {
			p.paragraph(&b, fmt.Sprintf("note: %s: ", f.Kind), "  ", f.Summary)
			abridged = true
			continue
		}
		fmt.Fprintf(&b, "%s: %s%s\n", f.Severity, f.Kind, when(f.PID != t.RootPID(), " in process "+strconv.Itoa(f.PID)))
		p.paragraph(&b, "  ", "  ", f.Summary)
		b.WriteString("\n")
		p.facts(&b, f.Evidence)
		// A fix can hold a command, which a line break would spoil.
		fmt.Fprintf(&b, "\n  Fix: %s\n\n", Safe(f.Fix))
	}
	b.WriteString(when(abridged, "\n"))
	p.paragraph(&b, "", "", verdict(t, problems, len(findings)-problems)+when(abridged, " --all gives every note in full."))
	return b.String()
}

func verdict(t *trace.Trace, problems, notes int) string {
	ending := ""
	if exit := t.At(t.Len()).For(t.RootPID()).Process().Exit; exit != nil && exit.Status != 0 {
		ending = " The program ended with " + either(exit.Signal != "", exit.Signal, "status "+strconv.Itoa(exit.Status)) + "."
	}
	if problems > 0 {
		return Count(problems, "problem") + when(notes > 0, " and "+Count(notes, "note")) + "." + ending
	}
	return "No loader fault found" + when(t.Incomplete != nil, " in the part of the trace that could be read") +
		when(notes > 0, "; "+Count(notes, "note")) + "." + ending + blindSpots(t)
}

// blindSpots qualifies a clean verdict with what ldtui could not watch.
func blindSpots(t *trace.Trace) string {
	var unseen []string
	for _, e := range t.Events() {
		what := ""
		if gap, ok := e.Data.(*trace.Gap); ok {
			what = gap.What
		} else if detach, ok := e.Data.(*trace.Detach); ok && detach.Early {
			what = "the rest of a process that it let go"
		}
		if what != "" && len(unseen) < sectionFacts && !slices.Contains(unseen, what) {
			unseen = append(unseen, what)
		}
	}
	return after(" ldtui could not see ", strings.Join(unseen, "; ")) + when(unseen != nil, ".")
}

// WriteFindingsJSON prints a diagnosis as one JSON object.
func WriteFindingsJSON(w io.Writer, findings []explain.Finding) error {
	encoder := json.NewEncoder(printableJSON{w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(map[string]any{"findings": findings})
}

// Answers prints what [explain.Why] returned.
func (p Page) Answers(answers []explain.Answer, more int) string {
	var b strings.Builder
	for i, answer := range answers {
		fmt.Fprintf(&b, "%s%s\n", when(i > 0, "\n"), Safe(answer.Title))
		for _, section := range answer.Sections {
			facts := section.Facts
			if !p.All && len(facts) > sectionFacts+1 {
				facts = facts[:sectionFacts]
			}
			fmt.Fprintf(&b, "  %s\n", section.Heading)
			p.facts(&b, facts)
			if left := len(section.Facts) - len(facts); left > 0 {
				fmt.Fprintf(&b, "    and %s more (--all)\n", Number(left))
			}
		}
	}
	if more > 0 {
		fmt.Fprintf(&b, "\n%s more %s; narrow the pattern, or use --all.\n", Number(more), either(more == 1, "name matches", "names match"))
	}
	return b.String()
}

// facts prints each fact after the number of its event.
func (p Page) facts(b *strings.Builder, facts []explain.Evidence) {
	digits := 0
	for _, fact := range facts {
		digits = max(digits, len(strconv.Itoa(fact.Seq)))
	}
	for _, fact := range facts {
		margin := fmt.Sprintf("    #%-*d  ", digits, fact.Seq)
		p.paragraph(b, margin, strings.Repeat(" ", len(margin)), fact.Text)
	}
}

func (p Page) paragraph(b *strings.Builder, first, rest, text string) {
	for _, line := range wrapWords(Safe(text), first, rest, p.Width) {
		b.WriteString(line + "\n")
	}
}

// wrapWords breaks text at spaces, and puts first or rest before each line.
func wrapWords(text, first, rest string, width int) []string {
	if width == 0 {
		return []string{first + text}
	}
	lines, fresh := []string{first}, true
	for word := range strings.SplitSeq(text, " ") {
		if last := &lines[len(lines)-1]; fresh || len(*last)+len(word) < width {
			*last += when(!fresh, " ") + word
		} else {
			lines = append(lines, rest+word)
		}
		fresh = false
	}
	return lines
}
