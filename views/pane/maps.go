package pane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/breakpoint"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Maps shows the address space.
const Maps ID = "Maps"

type mapsPane struct{}

func (mapsPane) Content(s Scene) *Content {
	maps := s.Maps()
	all := len(maps)
	// ldtui's own are out of the way, unless the user zooms in.
	maps = slices.DeleteFunc(maps, func(m trace.Mapping) bool { return m.By == trace.ByLdtui && m.Changed != s.Seq() && !s.View.Zoom })
	home, moment := homeMapping(s, maps, s.View.Object == s.Subject)
	var size uint64
	for _, m := range maps {
		size += m.End - m.Start
	}
	note := words.Count(len(maps), "mapping") + ", " + text.Size(size)
	if len(maps) < all && s.Width >= roomy && !s.Alone {
		note += fmt.Sprintf("; z shows %d of ldtui's own too", all-len(maps))
	}
	return &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{
				{Title: "address"}, {Title: "size", Min: 8, Right: true}, {Title: "perm", Min: 9}, {Title: "what", Min: 12},
				{Title: "offset", Min: 8, Right: true, Drop: 2}, {Title: "pages", Min: 16, Drop: 3},
				{Title: "sections", Min: 16, Fill: true, Drop: 1},
			},
			Len: len(maps), Home: home, Moment: moment, Edition: [...]any{s.moment(), len(maps)},
			Row: func(i int) ui.Row { return mappingRow(s, maps[i]) },
		},
		Empty:     []string{"The address space is empty.", "Step with s to watch the kernel and then the loader fill it."},
		Note:      ui.When(len(maps) > 0, ui.Muted.Of(note)),
		Above:     func(i int) []string { return addressSpace(s, maps, i) },
		Below:     func(i, _ int) []string { return mappingFacts(s, maps[i]) },
		Reserve:   min(max(s.Height/5, 3), 6),
		Open:      func(i int) { showEvent(s, maps[i].Changed) },
		AddressAt: func(i int) uint64 { return maps[i].Start },
		BreakAt: func(i int) breakpoint.Breakpoint {
			return breakpoint.For(s.Trace(), s.Trace().At(s.Trace().LoadSeq(maps[i].Object)).Event())
		},
	}
}

// homeMapping picks the mapping to select: the last to change, or else the code of an
// object that the user chose or that the event is about as a whole.
func homeMapping(s Scene, maps []trace.Mapping, pinned bool) (home, moment int) {
	moment = trace.None
	for i, m := range maps {
		if m.Changed > moment && (m.Object != 0 || m.By == trace.ByLoader || m.Changed == s.Seq()) {
			home, moment = i, m.Changed
		}
	}
	if len(maps) == 0 {
		return home, moment
	}
	data := s.Event().Data
	if pinned && maps[home].Object != s.Subject || trace.IsLandmark(data) || data.Kind() == trace.KindLoader {
		own := func(m trace.Mapping) bool { return m.Object == s.Subject }
		code := func(m trace.Mapping) bool { return own(m) && m.Prot&trace.ProtExec != 0 }
		home = max(slices.IndexFunc(maps, code), slices.IndexFunc(maps, own), 0)
	}
	return home, moment
}

func mappingRow(s Scene, m trace.Mapping) ui.Row {
	address := ui.Muted.Format("%012x", m.Start)
	if s.Width < roomy {
		address = ui.Muted.Format("…%08x", uint32(m.Start))
	}
	shade, prot := protection(m)
	return ui.Row{
		Mark: hue(m.Object).Of(shade), Changed: m.Changed == s.Seq(),
		Cells: []string{
			address, text.Size(m.End - m.Start),
			prot.Of(m.Prot.String()) + ui.When(m.Relro, ui.Accent.Of(" RELRO")), mappingName(s, m),
			ui.Muted.Of(fileOffset(m)), sharing(s, m, false), ui.Muted.Of(sectionNames(s, m)),
		},
	}
}

func fileOffset(m trace.Mapping) string { return ui.When(m.Path != "", text.Hex(m.Offset)) }

func mappingName(s Scene, m trace.Mapping) string {
	switch {
	case m.By == trace.ByLdtui:
		return ui.Muted.Of("ldtui's own")
	case m.Object != 0:
		return s.name(m.Object)
	}
	return ui.Muted.Of(cmp.Or(text.Safe(m.Label), text.Base(m.Path), "anonymous"))
}

// protection gives a shade, which tells permissions apart without colour, and their style.
func protection(m trace.Mapping) (shade string, style ui.Style) {
	switch {
	case m.Prot&trace.ProtExec != 0:
		shade, style = "█", ui.Good
	case m.Prot&trace.ProtWrite != 0:
		shade, style = "░", ui.Warn
	case m.Prot != 0:
		shade = "▒"
	default:
		shade, style = "_", ui.Muted
	}
	return cmp.Or(ui.When(m.By == trace.ByLdtui, "╳"), shade), style
}

// sectionNames lists those of the segment that a mapping lies in.
func sectionNames(s Scene, m trace.Mapping) string {
	load := s.Trace().LoadOf(m.Object)
	if load == nil || m.Prot == 0 {
		return ""
	}
	// While an object is being mapped, its first mapping spans all its segments.
	i := slices.IndexFunc(load.Segments, func(g trace.Segment) bool { return g.Addr < m.End && m.Start < g.Addr+g.Size })
	if m.Segment > 0 && m.Segment <= len(load.Segments) {
		i = m.Segment - 1
	}
	if i < 0 {
		return ""
	}
	names := load.Segments[i].Sections
	// Linkers put what stays writable after what RELRO locks, and .bss last.
	writable := slices.IndexFunc(names, func(name string) bool { return name == ".got.plt" || name == ".data" })
	switch {
	case m.Path == "" && slices.Contains(names, ".bss"):
		names = []string{".bss"}
	case writable > 0 && m.Relro:
		names = names[:writable]
	case writable > 0 && load.RelroEnd > load.Segments[i].Addr && m.End > load.RelroEnd && m.Start > load.RelroStart:
		names = names[writable:]
	}
	// Those that a reader knows come first, since a column shows only a few.
	known := []string{".text", ".plt", ".plt.got", ".plt.sec", ".rodata", ".dynsym", ".got", ".got.plt", ".data", ".bss"}
	rank := func(name string) uint { return uint(slices.Index(known, name)) }
	sections := slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return text.Safe(strings.Join(sections, " "))
}

// sharing says whose a mapping's pages are: as the kernel last counted them, or
// else as its kind implies.
func sharing(s Scene, m trace.Mapping, full bool) string {
	if seq := s.OfKind(trace.KindPages).Last(); seq > m.Changed {
		ranges := s.event(seq).Data.(*trace.Pages).Ranges
		byAddress := func(r trace.PageRange, addr uint64) int { return cmp.Compare(r.Addr, addr) }
		if i, ok := slices.BinarySearchFunc(ranges, m.Start, byAddress); ok {
			amount := func(bytes uint64, what string) string {
				return ui.When(bytes > 0, text.Size(bytes)+" "+what)
			}
			r := ranges[i]
			counted := cmp.Or(ui.Join(", ", amount(r.Shared, "shared"), amount(r.Clean, "clean"), amount(r.Private, "private")),
				ui.Muted.Of("untouched"))
			hooked := full && r.Private > 0 && m.Prot&trace.ProtExec != 0
			return counted + ui.When(full, ui.Muted.Format(" at #%d", s.Trace().Number(seq))) +
				ui.When(hooked, ui.Muted.Of(" (a hook makes its page private)"))
		}
	}
	inferred := ui.When(full, ui.Muted.Of(" (inferred)"))
	switch {
	case m.Prot == 0, m.By == trace.ByLdtui, m.Path == "" && m.Prot&trace.ProtWrite == 0 && !m.Relro:
		return ""
	case m.Prot&trace.ProtWrite != 0, m.Relro:
		return ui.Muted.Of("private") + inferred
	}
	return ui.Muted.Of("shareable") + inferred
}

func mappingFacts(s Scene, m trace.Mapping) []string {
	lines := []string{ui.Rule(mappingName(s, m)+ui.Muted.Format(" %x–%x", m.Start, m.End), s.Width)}
	return slices.Concat(lines,
		flow(s.Width, fact("offset", fileOffset(m)), sharing(s, m, true), ui.When(m.Relro, ui.Accent.Of("locked"))),
		flow(s.Width, fact("holds", sectionNames(s, m))),
		flow(s.Width, fact("file", m.Path), fact("mapped by", string(m.By))))
}
