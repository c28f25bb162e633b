package explain

import (
	"regexp"
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
)

// A long trace is explained a part at a time, and the explanations are joined.

// Diagnose is [Findings] for a run of any length. Its seqs are the file's.
func Diagnose(f *trace.File) []Finding {
	var drafts []*draft
	for t := range f.Parts(trace.SkipRepeats | trace.Abridge) {
		for _, d := range examine(t) {
			d.Seq, d.Evidence = t.Number(d.Seq), numbered(t, d.Evidence)
			drafts = append(drafts, d)
		}
	}
	return ranked(drafts)
}

// WhyIn is [Why] for a run of any length. Its seqs are the file's.
func WhyIn(f *trace.File, name string, limit int) (answers []Answer, more int) {
	byTitle, told := map[string]int{}, new(words.Set)
	for t := range f.Parts(trace.SkipRepeats) {
		found, left := Why(t, name, limit)
		if !t.IsExcerpt() {
			return found, left
		}
		for _, a := range found {
			i, known := byTitle[a.Title]
			a.Sections = ownSections(t, a, known)
			switch {
			case len(a.Sections) == 0:
				continue
			case !known && len(answers) == limit:
				left++
				continue
			case !known:
				i, byTitle[a.Title], answers = len(answers), len(answers), append(answers, Answer{Title: a.Title})
			}
			answers[i].join(a, told)
		}
		more = max(more, left)
	}
	return answers, more
}

// ownSections gives what an answer says of the processes that a part holds whole. The
// story of a library is told only once, and other parts add that it was loaded again.
func ownSections(t *trace.Trace, a Answer, toldBefore bool) (own []Section) {
	isContext := func(e Evidence) bool { return !t.Owns(e.Seq) }
	isLibrary := len(a.Sections) > 0 && a.Sections[0].Heading == neededHeading
	for i, s := range a.Sections {
		switch {
		case s.Heading == againHeading:
			for j := range s.Facts {
				s.Facts[j].Text = "At least " + s.Facts[j].Text // another part may have more
			}
		case !isLibrary:
			s.Facts = slices.DeleteFunc(s.Facts, isContext)
		case isContext(a.Sections[0].Facts[0]) && !toldBefore:
			return nil
		case toldBefore && i == 0 && !isContext(s.Facts[0]):
			s = Section{againHeading, s.Facts[:1]}
		case toldBefore:
			continue
		}
		if len(s.Facts) > 0 {
			own = append(own, Section{s.Heading, numbered(t, s.Facts)})
		}
	}
	return own
}

// The headings of a library's answer that joining needs to know.
const (
	neededHeading = "Who needed it"
	againHeading  = "Loaded again"
)

func numbered(t *trace.Trace, facts []Evidence) []Evidence {
	facts = slices.Clone(facts)
	for i := range facts {
		facts[i].Seq = t.Number(facts[i].Seq)
	}
	return facts
}

// join adds the facts of another answer that differ in more than their times and counts.
func (a *Answer) join(other Answer, told *words.Set) {
	figures := regexp.MustCompile(`[0-9][0-9.,]* (ms|times?)\b`)
	for _, s := range other.Sections {
		for _, e := range s.Facts {
			if told.Add(cause(a.Title, s.Heading, figures.ReplaceAllString(e.Text, ""))) {
				a.add(s.Heading, e)
			}
		}
	}
}
