package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/trace/words"
)

// Page is how much a printed answer may hold.
type Page struct {
	Width int  // columns to wrap at; zero leaves lines whole
	All   bool // abridge nothing
	// Argv, Env and Flags are the program, the -e settings and the other flags of the run, for its
	// experiments. Without them, the trace stands in as far as it can.
	Argv, Env, Flags []string
}

// What an abridged page keeps.
const (
	listedNotes  = 3
	fullProblems = 3
	findingFacts = 12
	sectionFacts = 10
	factBytes    = 1000 // two hundred C++ names would scroll the verdict out of sight
)

// Findings prints a diagnosis for people: the verdict, the likeliest problems in full, and a line for a few more.
func (p Page) Findings(t *trace.Trace, findings []explain.Finding) string {
	var b strings.Builder
	p.paragraph(&b, "", "", verdict(t, findings))
	abridged, lines := false, 0
	for i, f := range findings {
		switch {
		case p.All || i < fullProblems && (f.Severity != explain.Note || f.Verdict == explain.Confirmed):
			abridged = p.finding(&b, t, f) || abridged
		case f.Severity != explain.Note || lines < listedNotes:
			b.WriteString(when(lines == 0, "\n"))
			tested := when(f.Verdict == explain.Changed || f.Verdict == explain.RuledOut, " ("+string(f.Verdict)+")")
			p.paragraph(&b, fmt.Sprintf("%s: %s%s: ", f.Severity, f.Kind, tested), "  ", f.Summary)
			abridged, lines = true, lines+1
		default:
			abridged = true
		}
	}
	return b.String() + when(abridged, "\n--all gives every finding in full.\n")
}

// finding reports whether it left evidence out.
func (p Page) finding(b *strings.Builder, t *trace.Trace, f explain.Finding) (abridged bool) {
	fmt.Fprintf(b, "\n%s: %s%s\n", f.Severity, f.Kind, when(f.PID != t.RootPID(), " in process "+strconv.Itoa(f.PID)))
	p.paragraph(b, "  ", "  ", f.Summary)
	b.WriteString("\n")
	abridged = p.facts(b, f.Evidence, findingFacts, "")
	// A line break would spoil the commands in these.
	fmt.Fprintf(b, "\n  Fix: %s\n", Safe(f.Fix))
	if len(f.Experiment) > 0 {
		b.WriteString(when(f.Outcome != "", "  "+Safe(f.Outcome)+"\n"))
		fmt.Fprintf(b, "  %s\n", p.experiment(t, f))
	}
	return abridged
}

// experiment gives the command that repeats a run without a finding's cause.
func (p Page) experiment(t *trace.Trace, f explain.Finding) string {
	argv, env, label := p.Argv, p.Env, "Try it: "
	if exec := t.At(0).Process().Exec; argv == nil && exec != nil {
		argv, env = []string{cmp.Or(exec.Script, exec.Path)}, exec.Env
		if len(exec.Args) > 0 && exec.Script == "" {
			argv = append(argv, exec.Args[1:]...)
		} else {
			label = "Try it, adding the program's arguments: "
		}
	}
	command := []string{"ldtui", "doctor"}
	for _, setting := range env {
		key, _, _ := strings.Cut(setting, "=")
		if !slices.ContainsFunc(f.Experiment, func(word string) bool { return strings.HasPrefix(word, key+"=") }) {
			command = append(command, "-e", setting)
		}
	}
	return label + Safe(words.Command(slices.Concat(command, p.Flags, f.Experiment, []string{"--"}, argv)...))
}

func verdict(t *trace.Trace, findings []explain.Finding) string {
	problems, ending := explain.Problems(findings), ""
	notes := len(findings) - problems
	if exit := t.At(t.Len()).For(t.RootPID()).Process().Exit; exit != nil && exit.Status != 0 {
		ending = " The program ended with " + either(exit.Signal != "", exit.Signal, "status "+strconv.Itoa(exit.Status)) + "."
	}
	if crashes := t.OfKind(trace.KindCrash); crashes.Len() > 0 {
		if crash := crashes.At(0).Data.(*trace.Crash); crash.Relro {
			ending += " " + Printer{Trace: t}.Sentence(crashes.At(0))
		}
	}
	counts := words.Count(problems, "problem") + when(notes > 0, " and "+words.Count(notes, "note")) + "."
	switch {
	case len(findings) > 0 && findings[0].Verdict == explain.Confirmed:
		return findings[0].Outcome + strings.Replace(ending, "The program", "Without that, it", 1)
	case problems > 0 && findings[0].Severity == explain.Error:
		return "A loader fault ended the run: " + counts + ending
	case problems > 0:
		return "The loader may be at fault: " + counts + ending
	}
	return "No loader fault found" + when(t.Incomplete != nil, " in the part of the trace that could be read") +
		when(notes > 0, "; "+words.Count(notes, "note")) + "." + ending + blindSpots(t)
}

// blindSpots qualifies a clean verdict with what ldtui could not watch.
func blindSpots(t *trace.Trace) string {
	var unseen words.Set
	for _, e := range t.Events() {
		if gap, ok := e.Data.(*trace.Gap); ok && gap.What != "" {
			unseen.Add(gap.What)
		} else if loader, ok := e.Data.(*trace.Loader); ok && loader.Flavor == trace.Static {
			unseen.Add("what a statically linked program loads by itself")
		} else if detach, ok := e.Data.(*trace.Detach); ok && detach.Early {
			unseen.Add("the rest of a process that it let go")
		}
	}
	shown := unseen.Names[:min(len(unseen.Names), sectionFacts)]
	return after(" ldtui could not see ", strings.Join(shown, "; ")) + when(shown != nil, ".")
}

// Answers prints what [explain.Why] returned.
func (p Page) Answers(answers []explain.Answer, more int) string {
	var b strings.Builder
	for i, answer := range answers {
		fmt.Fprintf(&b, "%s%s\n", when(i > 0, "\n"), Safe(answer.Title))
		for _, section := range answer.Sections {
			fmt.Fprintf(&b, "  %s\n", section.Heading)
			p.facts(&b, section.Facts, sectionFacts, " (--all)")
		}
	}
	if more > 0 {
		match := words.Agree(more, "name matches", "names match")
		fmt.Fprintf(&b, "\n%s more %s; narrow the pattern, or use --all.\n", words.Number(more), match)
	}
	return b.String()
}

// facts prints each fact after the number of its event. Past a limit it counts the rest. It reports whether it left anything out.
func (p Page) facts(b *strings.Builder, all []explain.Evidence, limit int, hint string) (abridged bool) {
	facts := all
	if !p.All && len(all) > limit+1 {
		facts = all[:limit]
	}
	digits := 0
	for _, fact := range facts {
		digits = max(digits, len(strconv.Itoa(fact.Seq)))
	}
	for _, fact := range facts {
		margin := fmt.Sprintf("    #%-*d  ", digits, fact.Seq)
		if !p.All && len(fact.Text) > factBytes {
			fact.Text, abridged = Clip(fact.Text, factBytes)+hint, true
		}
		p.paragraph(b, margin, strings.Repeat(" ", len(margin)), fact.Text)
	}
	left := len(all) - len(facts)
	b.WriteString(when(left > 0, "    and "+words.Number(left)+" more"+hint+"\n"))
	return abridged || left > 0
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
