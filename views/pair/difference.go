package pair

import (
	"slices"

	"ldtui/trace"
	"ldtui/trace/diff"
	"ldtui/views"
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// comparison is what is known of how the runs differ.
type comparison struct {
	experiment  string // the flags that the right run has and the left lacks, if it is one
	compared    bool   // differences holds all that there are
	differences []diff.Difference
	shown       int // the one that the cursors were sent to, or None
}

func (s *screen) nextDifference(key string) {
	switch n := len(s.differences); {
	case n == 0:
		s.notice = s.noDifferences()
	case s.shown == trace.None && views.DirectionOf(key) < 0:
		s.showDifference(n - 1)
	default:
		s.showDifference((s.shown + views.DirectionOf(key) + n) % n)
	}
}

func (c *comparison) noDifferences() string {
	switch {
	case c.compared:
		return text.NoDifferences
	case c.experiment != "":
		return "The runs are compared once both have ended."
	}
	return "Only traces are compared. To save one, open a side and press w."
}

// showDifference sends each run to the event that shows a difference. One that
// has none goes to the same moment.
func (s *screen) showDifference(n int) {
	seqs := [2][]int{s.differences[n].A.Seqs, s.differences[n].B.Seqs}
	for _, i := range []int{1, 0} {
		if len(seqs[i]) > 0 {
			s.arrive(s.stopOf(i, seqs[i][0]))
		}
	}
	// For any other kind, the pane follows the event.
	id := map[diff.Kind]pane.ID{
		diff.Library: pane.Search, diff.Build: pane.Search,
		diff.Provider: pane.Symbols, diff.Version: pane.Symbols, diff.Mode: pane.GOT,
	}[s.differences[n].Kind]
	for i, side := range s.sides {
		if len(seqs[i]) > 0 {
			side.Timeline().Seek(seqs[i][0])
		}
		side.Show(pane.View{Pane: id})
	}
	s.shown = n
}

// differencesHere lists the differences that the screen is at.
func (s *screen) differencesHere() (here []int, on [2]bool) {
	for n, d := range s.differences {
		for i, side := range evidence(d) {
			seqs := side.Seqs
			from, to := s.alignment.span(s.at, i)
			next, _ := slices.BinarySearch(seqs, from+1)
			if n == s.shown && len(seqs) > 0 || s.shown == trace.None && next < len(seqs) && seqs[next] <= to {
				here, on[i] = append(here, n), true
			}
		}
	}
	return slices.Compact(here), on
}

func evidence(d diff.Difference) [2]diff.Side { return [2]diff.Side{d.A, d.B} }

// summaryOf names the program too, if the runs have several.
func summaryOf(d diff.Difference) string {
	return text.Safe(d.Summary) + ui.When(d.Program != "", " (in "+text.Base(d.Program)+")")
}
