package text

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"ldtui/trace/profile"
	"ldtui/trace/words"
)

const (
	profileWidth = 80
	profileRows  = 23 // one screenful, with the prompt
	leastUnused  = 3  // their names matter more than their times
	barWidth     = 12
	timeWidth    = 10
)

var costHeadings = map[profile.Kind]string{
	profile.Init:     "Initializers",
	profile.Search:   "Searching",
	profile.Map:      "Mapping",
	profile.Relocate: "Relocation",
	profile.Unused:   "Never used (part of the above)",
}

// Profile ranks a run's costs on one screenful. A width of zero is the usual one.
func Profile(p *profile.Profile, width int) string {
	width = max(width, profileWidth)
	total, sections := p.Times.Total(), p.Sections()
	if total == 0 {
		return "The trace shows no time spent on loading libraries.\n"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Loading took %s%s.\n\n", Duration(total), when(p.Programs > 1, ", summed over "+words.Count(p.Programs, "program")))
	row := func(label string, took time.Duration) {
		room := width - timeWidth - barWidth - 2
		label += strings.Repeat(" ", max(room-ansi.StringWidth(label), 0))
		line := fmt.Sprintf("%s%*s  %s", ansi.Truncate(label, room, "…"), timeWidth, Duration(took), bar(took, total))
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	shown := shareRows(sections, profileRows-2, width)
	for i, s := range sections {
		if s.Time == 0 {
			continue
		}
		heading := costHeadings[s.Kind]
		if s.Kind == profile.Search && s.Count > 0 {
			heading += ", " + words.Count(s.Count, "failed open")
		}
		row(heading+when(len(s.Costs) > shown[i], fmt.Sprintf(": top %d of %s", shown[i], words.Number(len(s.Costs)))), s.Time)
		for _, c := range s.Costs[:shown[i]] {
			name, detail := Safe(c.Name), after("  ", Safe(c.Detail))
			// The end of a path says more than its start.
			if over := ansi.StringWidth(name) - max(width-timeWidth-barWidth-4-ansi.StringWidth(detail), 24); over > 0 {
				name = ansi.TruncateLeft(name, over+1, "…")
			}
			row("  "+name+detail, c.Time)
		}
		if shown[i] > 0 {
			out.WriteString(strings.Join(advice(s, width), "\n") + "\n")
		}
	}
	return out.String()
}

// advice says what would save a section's largest cost.
func advice(s profile.Section, width int) []string {
	return wrapWords(Clip(Safe(s.Costs[0].Advice), 2*width), "  → ", "    ", width)
}

// shareRows gives each section its largest cost, and the rows that are left to the largest of the rest.
func shareRows(sections []profile.Section, rows, width int) []int {
	shown := make([]int, len(sections))
	for i, s := range sections {
		if s.Time > 0 {
			rows--
		}
		if s.Time > 0 && len(s.Costs) > 0 {
			shown[i] = 1
			if s.Kind == profile.Unused {
				shown[i] = min(len(s.Costs), leastUnused)
			}
			rows -= shown[i] + len(advice(s, width))
		}
	}
	for ; rows > 0; rows-- {
		best := -1
		for i, s := range sections {
			if 0 < shown[i] && shown[i] < len(s.Costs) &&
				(best < 0 || s.Costs[shown[i]].Time > sections[best].Costs[shown[best]].Time) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		shown[best]++
	}
	return shown
}

// bar draws a share in eighths of a cell.
func bar(part, whole time.Duration) string {
	eighths := int(min(max(float64(part)/float64(whole), 0), 1) * barWidth * 8)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
