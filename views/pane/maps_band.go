package pane

import (
	"math"
	"slices"

	"ldtui/trace"
	"ldtui/views/ui"
)

// farApart is the least gap that the picture shows as one.
const farApart = 64 << 20

// addressSpace draws the mappings as a band from low addresses to high, with a
// pointer under the selected one. Each gets room by the root of its size, so that
// a page still shows beside a gigabyte.
func addressSpace(s Scene, maps []trace.Mapping, selected int) []string {
	width := s.Width - 2
	if width < 8 {
		return nil
	}
	const gapMark, maxGaps = " ┄ ", 6
	var sum float64
	var gaps []int
	weight := func(m trace.Mapping) float64 {
		size := m.End - m.Start
		if m.By == trace.ByLdtui {
			size = min(size, 4096) // it is there, but it is not the subject
		}
		return math.Cbrt(float64(size))
	}
	for i, m := range maps {
		sum += weight(m)
		if i > 0 && m.Start-maps[i-1].End >= farApart && len(gaps) < min(maxGaps, width/12) {
			gaps = append(gaps, i)
		}
	}
	// Each stretch between gaps has a cell of its own, or the program and the stack
	// would vanish beside two hundred libraries.
	scale := float64(width-3*len(gaps)-(len(gaps)+1)) / sum
	var band string
	reached := 1.0
	drawn, skipped, pointer := 0, 0, 0
	for i, m := range maps {
		if slices.Contains(gaps, i) {
			band, skipped, reached = band+ui.Border.Of(gapMark), skipped+3, reached+1
		}
		reached += weight(m) * scale
		cells := int(math.Round(reached)) - drawn
		if i == selected {
			pointer = min(skipped+drawn+cells/2, width-1)
		}
		shade, _ := protection(m)
		band, drawn = band+hue(m.Object).Repeat(shade, cells), drawn+max(cells, 0)
	}
	name := ui.Cut(mappingName(s, maps[selected]), width/2-2)
	arrow := (ui.Accent | ui.Bold).Of("▲")
	label := ui.Space(pointer) + arrow + " " + name
	if ui.Width(label) > width {
		label = ui.Space(pointer-ui.Width(name)-1) + name + " " + arrow
	}
	const order, shades = "addresses, low to high", "█ code  ▒ read-only  ░ writable"
	legend := ui.Muted.Of(ui.FirstFit(width, order+": "+shades+"  _ no access  ┄ a gap", "addresses: "+shades, shades))
	if s.Height < 20 {
		return ui.Indent(legend, band, label)
	}
	return ui.Indent(legend, band, band, label)
}
