package pane

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// attemptLines lists the files tried for a request. If they are too many, the misses
// under each folder fold, and if need be all those of a rule.
func attemptLines(s Scene, l trace.Lookup, height int) []string {
	title := facts(text.Safe(l.Name), ui.Muted.Of(text.Safe(string(l.Reason))), ui.When(l.Inferred, ui.Muted.Of("inferred")))
	lines := []string{ui.Rule(title, s.Width)}
	if l.Attempts.Len() == 0 {
		return append(lines, s.sentence(l.Seq)...)
	}
	var rows []ui.Row
	for by := unfolded; by <= byRule && (rows == nil || len(rows) >= height); by++ {
		rows = attemptRows(s, l, by)
	}
	lines = append(lines, ui.Table([]ui.Column{{Min: 11}, {Min: 20, Path: true}, {Min: 9}}, rows, s.Width, height-1)...)
	if load := s.Trace().LoadOf(l.Object); load != nil && len(lines) < height {
		lines = append(lines, ui.Paragraph(linkChain(load), s.Width)...)
	}
	return lines
}

// attemptRows gives the files tried, among the steps at which none was.
func attemptRows(s Scene, l trace.Lookup, by folding) (rows []ui.Row) {
	passed := func(rule, why string) {
		rows = append(rows, passedRows(s, rule+": "+text.Safe(why)+" (inferred)")...)
	}
	seen, next := map[trace.Rule]bool{}, 0
	for _, run := range foldAttempts(l.Attempts, by) {
		for ; next < l.Attempts.Len() && l.Attempts.Seq(next) <= run.seq; next++ {
			for _, step := range l.Attempts.At(next).Data.(*trace.Search).Passed {
				seen[step.Rule] = true
				passed(s.Names.Rule(step.Rule, step.Owner), step.Why)
			}
		}
		// A trace may not say why the cache gave glibc no file to try.
		if run.Rule == trace.RuleDefault && !seen[trace.RuleCache] && s.Loader() != nil && s.Loader().Flavor == trace.Glibc {
			seen[trace.RuleCache] = true
			passed(s.Names.Rule(trace.RuleCache, 0), "it gave no file to try")
		}
		seen[run.Rule] = true
		rows = append(rows, attemptRow(s, run))
	}
	var silent []string
	for _, rule := range []trace.Rule{trace.RuleRPath, trace.RuleLibraryPath, trace.RuleRunPath} {
		silent = append(silent, ui.When(!seen[rule], string(rule)))
	}
	if none := ui.Join(", ", silent...); none != "" && (seen[trace.RuleCache] || seen[trace.RuleDefault]) {
		rows = append(passedRows(s, "no folder from "+none), rows...)
	}
	return rows
}

func passedRows(s Scene, text string) (rows []ui.Row) {
	const margins = 4
	for _, line := range ui.Wrap(ui.Muted.Of(text), s.Width-margins) {
		rows = append(rows, ui.Row{Mark: ui.When(rows == nil, ui.Muted.Of("–")), Wide: line})
	}
	return rows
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
		n := len(runs) - 1
		if n >= 0 && by != unfolded && a.Result == trace.ResultMissing && a.Rule == runs[n].Rule && a.Owner == runs[n].Owner {
			under, missed := strings.HasPrefix(folder, runs[n].folder), runs[n].Result == trace.ResultMissing
			if missed && (under || by == byRule) {
				runs[n].count++
				if !under {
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

func attemptRow(s Scene, run attemptRun) ui.Row {
	mark, style, result, where := ui.Muted.Of("·"), ui.Muted, ui.Muted.Of("missing"), text.Safe(run.Path)
	rule := s.Names.Rule(run.Rule, run.Owner)
	switch {
	case run.Result == trace.ResultFound:
		mark, style, result = markDone.String(), ui.Plain, ui.Good.Of("found")
	case run.Result != trace.ResultMissing:
		mark, style, result = markFailed.String(), ui.Plain, ui.Bad.Of(text.Safe(cmp.Or(run.Detail, string(run.Result))))
	case run.count > 1:
		mark, result = ui.Muted.Of("+"), ui.Muted.Format("%d misses", run.count)
		where = cmp.Or(ui.When(run.folder == "", "several folders"), text.Safe(run.folder)+"…")
	}
	return ui.Row{Mark: mark, Changed: run.seq == s.Seq(), Cells: []string{style.Of(rule), style.Of(where), result}}
}

// linkChain follows symbolic links from the name that the loader opened to the real file.
func linkChain(load *trace.Load) string {
	var chain []string
	for _, name := range slices.Concat([]string{load.Path}, load.Links) {
		if link := ui.Muted.Of(text.Base(name)); name != "" && (chain == nil || link != chain[len(chain)-1]) {
			chain = append(chain, link)
		}
	}
	return ui.When(len(chain) > 1, "  "+ui.Join(ui.Muted.Of(" → "), chain...))
}
