package pane

import (
	"cmp"
	"fmt"
	"slices"

	"ldtui/trace"
	"ldtui/trace/walk"
	"ldtui/trace/words"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// WalkKey is the key of [ShowWalk].
const WalkKey = "L"

// ShowWalk opens the look-up behind the binding at seq. One that the timeline
// lacks is worked out from the files, and kept there.
func ShowWalk(s Scene, seq int) {
	if seq != trace.None && s.event(seq).Data.Kind() == trace.KindWalk {
		seq--
	}
	if seq == trace.None || s.event(seq).Data.Kind() != trace.KindBind {
		s.Host.Say(ui.Warn, "Select a binding first: a bound slot in the GOT pane, or a row of the Symbols pane.")
		return
	}
	show := func(w *trace.Walk) { s.Host.Open(walkPage{s, s.event(seq).Data.(*trace.Bind), w, true}.sheet()) }
	if w := s.Timeline.Walk(seq); w != nil {
		show(w)
		return
	}
	question := walk.Ask(s.Trace(), seq, s.Timeline.Alive())
	s.Host.Background(func() func() {
		w, err := question.Answer()
		return func() {
			if err != nil {
				s.Host.Say(ui.Warn, "This look-up was not saved, and cannot be repeated: "+err.Error()+".")
				return
			}
			s.Timeline.KeepWalk(seq, w)
			show(w)
		}
	})
}

// Walk is the look-up that a view names, as a pane.
type Walk struct{}

// Content implements [Pane].
func (Walk) Content(s Scene) *Content {
	return walkPage{s, s.event(s.View.Walk).Data.(*trace.Bind), s.Timeline.Walk(s.View.Walk), true}.sheet().Content(s)
}

// walkPage lays out one look-up.
type walkPage struct {
	Scene
	bind *trace.Bind
	walk *trace.Walk
	fold bool // runs of objects and symbols that are soon ruled out
}

// longRun is how many objects in a row, all ruled out by their Bloom filters, fold into one line.
const longRun = 4

func (p walkPage) sheet() *Sheet {
	sheet := &Sheet{Title: "Look-up, inferred: " + p.Names.Versioned(p.walk.Symbol, p.walk.Version)}
	sheet.Entries = []Entry{{Value: p.opening()}, {}}
	visits := p.walk.Visits
	for i := 0; i < len(visits); i++ {
		run := 0
		for p.fold && i+run < len(visits) && visits[i+run].Rejected {
			run++
		}
		if run < longRun {
			sheet.Entries = append(sheet.Entries, p.visit(i)...)
			continue
		}
		sheet.Entries = append(sheet.Entries, Entry{
			Label: p.position(i) + ui.Muted.Format("to %d", i+run),
			Value: ui.Muted.Of("Bloom filter: not here, in each of " + words.Count(run, "object")),
			Open:  p.unfold,
		})
		i += run - 1
	}
	if len(visits) > 0 {
		sheet.Entries = append(sheet.Entries, Entry{})
	}
	sheet.Entries = append(sheet.Entries, p.outcome()...)
	sheet.Verb = ui.When(slices.ContainsFunc(sheet.Entries, func(e Entry) bool { return e.Open != nil }), "unfold →")
	return sheet
}

func (p walkPage) unfold() {
	p.fold = false
	p.Host.Open(p.sheet())
}

func (p walkPage) opening() string {
	from := p.name(p.bind.From)
	if p.walk.Rule == trace.WalkProtected {
		return from + " defines it as protected, so no other object can replace it."
	}
	hash := fmt.Sprintf("Its GNU hash is %#08x. ", p.walk.Hash)
	switch p.walk.Rule {
	case trace.WalkCopy:
		return hash + "For a copy, the loader tries the scope of " + from + " without " + from + " itself:"
	case trace.WalkSymbolic:
		return hash + from + " is marked SYMBOLIC, so the loader tries it before its scope:"
	default:
		return hash + "In the scope of " + from + ":"
	}
}

func (p walkPage) position(i int) string {
	return ui.Muted.Format("%*d ", len(fmt.Sprint(len(p.walk.Visits))), i+1)
}

func (p walkPage) visit(i int) []Entry {
	v := p.walk.Visits[i]
	first := Entry{Label: p.position(i) + p.name(v.Object)}
	bits := ui.Muted.Format("  word %d, bits %d and %d", v.BloomWord, v.BloomBit1, v.BloomBit2)
	switch {
	case v.Buckets == 0:
		first.Value = ui.Muted.Of("no hash table, so no definitions")
		return []Entry{first}
	case v.Rejected:
		first.Value = "Bloom filter: not here" + bits
		return []Entry{first}
	case v.SysV:
		first.Value = fmt.Sprintf("SysV hash %#07x", v.Hash) + ui.Muted.Of("  no Bloom filter")
	default:
		first.Value = "Bloom filter: " + ui.Accent.Of("maybe") + bits
	}
	bucket := fmt.Sprintf("bucket %d of %d", v.Bucket, v.Buckets)
	if len(v.Chain) == 0 {
		return []Entry{first, {Label: " ", Value: bucket + " is empty"}}
	}
	entries := []Entry{first, {Label: " ", Value: bucket + ", and its chain:"}}
	for chain := v.Chain; len(chain) > 0; {
		others := slices.IndexFunc(chain, func(c trace.Candidate) bool { return c.Symbol == p.walk.Symbol })
		if others < 0 {
			others = len(chain)
		}
		if !p.fold || others < 3 {
			entries, chain = append(entries, Entry{Label: " ", Value: p.candidate(v, chain[0])}), chain[1:]
			continue
		}
		entries = append(entries, Entry{Label: " ", Value: ui.Muted.Of("· " + words.Count(others, "other name")), Open: p.unfold})
		chain = chain[others:]
	}
	if v.Omitted > 0 {
		entries = append(entries, Entry{Label: " ", Value: ui.Muted.Of("· and " + words.Count(v.Omitted, "other name"))})
	}
	return entries
}

func (p walkPage) candidate(v trace.Visit, c trace.Candidate) string {
	const longestName = 24 // the title has the one that matters
	name, mark, style := ui.Cut(p.Names.Symbol(c.Symbol), longestName), "·", ui.Muted
	if c.Symbol == p.walk.Symbol && c.Version != "" {
		name += cmp.Or(ui.When(c.Hidden, "@"), "@@") + text.Safe(c.Version)
	}
	// A chain ends at a match, and a default version counts only without one.
	if v.Defines && (c.Verdict == trace.MatchedCandidate || c.Verdict == trace.DefaultVersion && !matches(v)) {
		mark, style = "●", ui.Good
	} else if c.Symbol == p.walk.Symbol {
		style = ui.Warn
	}
	return style.Of(mark+" "+name) + "  " + style.Of(cmp.Or(verdicts[c.Verdict], text.Safe(string(c.Verdict))))
}

func matches(v trace.Visit) bool { return v.Chain[len(v.Chain)-1].Verdict == trace.MatchedCandidate }

var verdicts = map[trace.Verdict]string{
	trace.OtherHash:        "another hash",
	trace.OtherSymbol:      "another name",
	trace.NoDefinition:     "no definition",
	trace.UnwantedVersion:  "another version",
	trace.HiddenVersion:    "not the default",
	trace.DefaultVersion:   "the default",
	trace.MatchedCandidate: "matches",
}

func (p walkPage) outcome() (entries []Entry) {
	w, b := p.walk, p.bind
	say := func(line string) { entries = append(entries, Entry{Value: line}) }
	winner := ui.Bold.Under(p.name(w.Provider)) + (ui.Good | ui.Bold).Of(" wins")
	switch w.Rule {
	case trace.WalkDynamicWeak:
		say("Under LD_DYNAMIC_WEAK, a weak definition wins only if no strong one follows.")
	case trace.WalkUnique:
		say("It is GNU_UNIQUE, so the copy that the process found first serves instead.")
	}
	switch {
	case w.Provider == 0:
		say("Nothing defines it" + ui.When(b.Is(trace.BindWeak), ". The reference is weak, so it is null") + ".")
	case w.TLS:
		say(winner + ": offset " + text.Hex(w.Offset) + " in each thread's block of its variables.")
	case w.Address == w.Offset:
		say(winner + ": the address is " + text.Hex(w.Address) + ".")
	default:
		say(fmt.Sprintf("%s: base %s + %s = %s", winner, text.Hex(w.Address-w.Offset), text.Hex(w.Offset), ui.Bold.Of(text.Hex(w.Address))))
	}
	switch {
	case w.Provider != b.To || b.Is(trace.BindForeign):
		from := ui.When(b.To != w.Provider && b.To != 0, ", from "+p.Names.Object(b.To))
		say(ui.Warn.Of("But in the run the slot got " + text.Hex(b.Value) + from + "."))
	case w.Ifunc:
		say(ui.Muted.Of("That is an IFUNC's resolver, which chose " + text.Hex(b.Value) + "."))
	case w.Provider != 0 && w.Address == b.Value && !b.Is(trace.BindInferred):
		say(ui.Muted.Of("That is the address seen in the run."))
	}
	return entries
}
