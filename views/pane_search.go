package views

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

func (d *Debugger) searchPane(s scene, inside area) *content {
	requests := s.Requests()
	lookup := func(i int) trace.Lookup {
		l, _ := s.Lookup(requests.Seq(i))
		return l
	}
	home := requests.Len() - 1
	if o, _ := s.Object(d.view.Object); o.ID == s.object {
		if l, ok := s.Lookup(o.Loaded); ok {
			home = requests.Index(l.Seq)
		}
	}
	current, _ := s.Lookup(s.Seq())
	empty := []string{"No library has been asked for yet.", "Each request will be listed here, with every file that the loader tried for it."}
	if isStatic(s.State) {
		empty = []string{noLoader}
	}
	return &content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "library", Min: 14}, {Title: "asked by", Min: 10}, {Title: "result", Min: 15},
				{Title: "tries", Right: true, Spare: 1}, {Title: "file", Min: 24, Fill: true, Spare: 2},
			},
			Len: requests.Len(), Home: home, Moment: requests.Last(), Edition: s.moment(),
			Row: func(i int) ui.Row {
				row := s.requestRow(lookup(i))
				row.Changed = requests.Seq(i) == current.Seq
				return row
			},
		},
		empty: empty, note: when(requests.Len() > 0, ui.Muted.Of(text.Count(requests.Len(), "request"))),
		below: func(i, height int) []ui.Line {
			return s.attempts(lookup(i), area{width: inside.width, height: height})
		},
		reserve: min(max(inside.height*2/5, 5), 14),
		open: func(i int) {
			var tried []entry
			for e := range lookup(i).Attempts.All() {
				tried = append(tried, d.eventEntry(s, "tried", e.Seq))
			}
			d.showEvent(s, requests.Seq(i), tried...)
		},
		breakAt: func(i int) Breakpoint { return literalBreakpoint("load", path.Base(lookup(i).Name)) },
	}
}

func (s scene) requestRow(l trace.Lookup) ui.Row {
	mark, name, result := ui.Warn.Of("○"), ui.Plain.Of(text.Safe(l.Name)), ui.Warn.Of("searching")
	if l.Winner != nil {
		result = ui.Plain.Of(s.names.Rule(l.Winner.Rule, l.Winner.Owner))
	}
	switch l.Outcome {
	case trace.Loaded:
		mark, name = ui.Good.Of("●"), name.In(hue(l.Object))
		if l.Winner == nil {
			result = ui.Plain.Of("loaded")
		}
	case trace.Reused:
		mark, name, result = ui.Muted.Of("="), name.In(ui.Muted), ui.Muted.Of("already loaded")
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
	return ui.Row{Mark: mark, Cells: []ui.Line{
		name, asker, result, when(l.Attempts.Len() > 0, ui.Muted.Format("%d", l.Attempts.Len())),
		ui.Muted.Of(text.Safe(s.Trace().Path(l.Object))),
	}}
}

// attempts lists the files tried for a request. If they are too many, the misses
// under each folder fold, and if need be all those of a rule.
func (s scene) attempts(l trace.Lookup, room area) []ui.Line {
	title := facts(ui.Plain.Of(text.Safe(l.Name)), ui.Muted.Of(text.Safe(string(l.Reason))), when(l.Inferred, ui.Muted.Of("inferred")))
	lines := []ui.Line{ui.Rule(title, room.width)}
	if l.Attempts.Len() == 0 {
		return append(lines, s.sentence(l.Seq, room.width)...)
	}
	var runs []attemptRun
	for by := unfolded; by <= byRule && (runs == nil || len(runs) >= room.height); by++ {
		runs = foldAttempts(l.Attempts, by)
	}
	rows := make([]ui.Row, len(runs))
	for i, run := range runs {
		rows[i] = s.attemptRow(run, room.width)
	}
	lines = append(lines, ui.Table([]ui.Column{{Min: 11}, {Min: 20}, {Min: 9}}, rows, room.width, room.height-1)...)
	if load := s.Trace().LoadOf(l.Object); load != nil && len(lines) < room.height {
		lines = append(lines, paragraph(linkChain(load), room.width)...)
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

func (s scene) attemptRow(run attemptRun, width int) ui.Row {
	mark, style, result, where := ui.Muted.Of("·"), ui.Muted, ui.Muted.Of("missing"), text.Safe(run.Path)
	rule := s.names.Rule(run.Rule, run.Owner)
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
	return ui.Row{Mark: mark, Changed: run.seq == s.Seq(), Cells: []ui.Line{style.Of(rule), style.Of(ui.Tail(where, room)), result}}
}

// linkChain follows symbolic links from the linker's name to the real file.
func linkChain(load *trace.Load) ui.Line {
	var chain []ui.Line
	for _, name := range slices.Concat([]string{load.LinkerName, load.Path}, load.Links) {
		if link := ui.Muted.Of(text.Base(name)); name != "" && (chain == nil || link.String() != chain[len(chain)-1].String()) {
			chain = append(chain, link)
		}
	}
	return when(len(chain) > 1, ui.Concat(ui.Space(2), ui.Join(ui.Muted.Of(" → "), chain...)))
}
