package pane

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/breakpoint"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Search shows each request for a library, and the files tried.
const Search ID = "Search"

type searchPane struct{}

func (searchPane) Content(s Scene) *Content {
	requests := s.Requests()
	lookup := func(i int) trace.Lookup {
		l, _ := s.Lookup(requests.Seq(i))
		return l
	}
	home := requests.Len() - 1
	if o, _ := s.Object(s.View.Object); o.ID == s.Subject {
		if l, ok := s.Lookup(o.Loaded); ok {
			home = requests.Index(l.Seq)
		}
	}
	current, _ := s.Lookup(s.Seq())
	empty := []string{"No library has been asked for yet.", "Each request will be listed here, with every file that the loader tried for it."}
	if IsStatic(s.State) {
		empty = []string{noLoader}
	}
	return &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "library", Min: 14}, {Title: "asked by", Min: 10}, {Title: "result", Min: 15},
				{Title: "tries", Right: true, Spare: 1}, {Title: "file", Min: 24, Fill: true, Spare: 2},
			},
			Len: requests.Len(), Home: home, Moment: requests.Last(), Edition: s.moment(),
			Row: func(i int) ui.Row {
				row := requestRow(s, lookup(i))
				row.Changed = requests.Seq(i) == current.Seq
				return row
			},
		},
		Empty: empty, Note: ui.When(requests.Len() > 0, ui.Muted.Of(words.Count(requests.Len(), "request"))),
		Below: func(i, height int) []string {
			return attemptLines(s, lookup(i), height)
		},
		Reserve: min(max(s.Height*2/5, 5), 14),
		Open: func(i int) {
			var tried []Entry
			for e := range lookup(i).Attempts.All() {
				tried = append(tried, eventEntry(s, "tried", e.Seq))
			}
			showEvent(s, requests.Seq(i), tried...)
		},
		BreakAt: func(i int) breakpoint.Breakpoint { return breakpoint.Literal("load", path.Base(lookup(i).Name)) },
	}
}

func requestRow(s Scene, l trace.Lookup) ui.Row {
	mark, name, result := ui.Warn.Of("○"), text.Safe(l.Name), ui.Warn.Of("searching")
	if l.Winner != nil {
		result = s.Names.Rule(l.Winner.Rule, l.Winner.Owner)
	}
	switch l.Outcome {
	case trace.Loaded:
		mark, name = ui.Good.Of("●"), hue(l.Object).Over(name)
		if l.Winner == nil {
			result = "loaded"
		}
	case trace.Reused:
		mark, name, result = ui.Muted.Of("="), ui.Muted.Over(name), ui.Muted.Of("already loaded")
	case trace.Failed:
		mark, result = ui.Bad.Of("✗"), ui.Bad.Of("not found")
		if l.Winner != nil {
			result = ui.Bad.Of("not loaded")
		}
	}
	asker := s.name(l.By)
	if l.By == 0 || l.Reason != trace.ReasonNeeded && l.Reason != trace.ReasonDlopen {
		asker = ui.Muted.Of(text.Safe(string(l.Reason)))
	}
	return ui.Row{Mark: mark, Cells: []string{
		name, asker, result, ui.When(l.Attempts.Len() > 0, ui.Muted.Format("%d", l.Attempts.Len())),
		ui.Muted.Of(text.Safe(s.Trace().Path(l.Object))),
	}}
}

// attemptLines lists the files tried for a request. If they are too many, the misses
// under each folder fold, and if need be all those of a rule.
func attemptLines(s Scene, l trace.Lookup, height int) []string {
	title := facts(text.Safe(l.Name), ui.Muted.Of(text.Safe(string(l.Reason))), ui.When(l.Inferred, ui.Muted.Of("inferred")))
	lines := []string{ui.Rule(title, s.Width)}
	if l.Attempts.Len() == 0 {
		return append(lines, s.sentence(l.Seq, s.Width)...)
	}
	var runs []attemptRun
	for by := unfolded; by <= byRule && (runs == nil || len(runs) >= height); by++ {
		runs = foldAttempts(l.Attempts, by)
	}
	rows := make([]ui.Row, len(runs))
	for i, run := range runs {
		rows[i] = attemptRow(s, run, s.Width)
	}
	lines = append(lines, ui.Table([]ui.Column{{Min: 11}, {Min: 20}, {Min: 9}}, rows, s.Width, height-1)...)
	if load := s.Trace().LoadOf(l.Object); load != nil && len(lines) < height {
		lines = append(lines, ui.Paragraph(linkChain(load), s.Width)...)
	}
	return lines
}

type folding int

const (
	unfolded folding = iota
	byFolder
	byRule
)

// attemptRun is one attempt, or the last of several misses.
type attemptRun struct {
	*trace.Search
	seq, count int
	folder     string // that they all lie under, with its slash; empty if none
}

// foldAttempts works backwards, because a folder is tried after its subfolders.
func foldAttempts(attempts trace.List, by folding) []attemptRun {
	var runs []attemptRun
	for i := attempts.Len() - 1; i >= 0; i-- {
		a := attempts.At(i).Data.(*trace.Search)
		folder, _ := path.Split(a.Path)
		if n := len(runs) - 1; n >= 0 && by != unfolded && a.Result == trace.ResultMissing && a.Rule == runs[n].Rule && a.Owner == runs[n].Owner {
			under, missed := strings.HasPrefix(folder, runs[n].folder), runs[n].Result == trace.ResultMissing
			if missed && (under || by == byRule) {
				if runs[n].count++; !under {
					runs[n].folder = ""
				}
				continue
			}
			if under {
				folder = runs[n].folder
			}
		}
		runs = append(runs, attemptRun{a, attempts.Seq(i), 1, folder})
	}
	slices.Reverse(runs)
	return runs
}

func attemptRow(s Scene, run attemptRun, width int) ui.Row {
	mark, style, result, where := ui.Muted.Of("·"), ui.Muted, ui.Muted.Of("missing"), text.Safe(run.Path)
	rule := s.Names.Rule(run.Rule, run.Owner)
	const margins = 18
	room := max(width-len(rule)-margins, width/3)
	if len(where) > room {
		// The file's name is in the title, so the folder is what tells attempts apart.
		where = text.Safe(path.Dir(run.Path)) + "/…"
	}
	switch {
	case run.Result == trace.ResultFound:
		mark, style, result = ui.Good.Of("●"), ui.Plain, ui.Good.Of("found")
	case run.Result != trace.ResultMissing:
		mark, style, result = ui.Bad.Of("✗"), ui.Plain, ui.Bad.Of(text.Safe(cmp.Or(run.Detail, string(run.Result))))
	case run.count > 1 && run.folder == "":
		mark, result, where = ui.Muted.Of("+"), ui.Muted.Format("%d misses", run.count), "several folders"
	case run.count > 1:
		mark, result, where = ui.Muted.Of("+"), ui.Muted.Format("%d misses", run.count), text.Safe(run.folder)+"…"
	}
	return ui.Row{Mark: mark, Changed: run.seq == s.Seq(), Cells: []string{style.Of(rule), style.Of(ui.Tail(where, room)), result}}
}

// linkChain follows symbolic links from the linker's name to the real file.
func linkChain(load *trace.Load) string {
	var chain []string
	for _, name := range slices.Concat([]string{load.LinkerName, load.Path}, load.Links) {
		if link := ui.Muted.Of(text.Base(name)); name != "" && (chain == nil || link != chain[len(chain)-1]) {
			chain = append(chain, link)
		}
	}
	return ui.When(len(chain) > 1, "  "+ui.Join(ui.Muted.Of(" → "), chain...))
}
