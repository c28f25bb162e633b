package pane

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"ldtui/trace"
	"ldtui/trace/memory"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// memoryView draws one page of the Memory pane.
type memoryView struct {
	Scene
	query memory.Query
	page  memory.Page
}

// row is empty for the line that says why a page ends early.
func (v memoryView) row(i int) memory.Row {
	if i >= len(v.page.Rows) {
		return memory.Row{}
	}
	return v.page.Rows[i]
}

func (v memoryView) content() *Content {
	c := &Content{
		Rows:      ui.Rows{Len: len(v.page.Rows), Home: v.page.Home},
		Above:     func(int) []string { return v.heading() },
		Below:     func(i, _ int) []string { return v.closeUp(v.row(i)) },
		Reserve:   min(max(v.Height/4, 3), 6),
		Hints:     []string{"x", "!"},
		AddressAt: func(i int) uint64 { return v.row(i).Addr },
		Copy:      func(i int) string { return text.Hex(v.row(i).Value) },
	}
	if !v.Timeline.Present() {
		c.Note = ui.Muted.Of("as it is now, at " + v.number(v.Timeline.Head()))
	}
	cells := v.fieldCells
	c.Columns = []ui.Column{{Drop: 2}, {Min: 16}, {Right: true, Drop: 1}, {Min: 16, Fill: true}}
	switch v.query.Topic {
	case memory.Stack:
		cells, c.Columns = v.frameCells, []ui.Column{{Right: true}, {Min: 24}, {Min: 16}, {Min: 12, Drop: 1}, {Drop: 2}}
		c.Below, c.Reserve = func(i, height int) []string { return v.sourceLines(v.row(i), height) }, v.Height*2/5
		c.Copy = nil
	case memory.Hex:
		cells, c.Columns = v.hexCells, []ui.Column{{}, {Min: 8, Drop: 1}, {Drop: 2}, {Right: true}, {Min: 16, Fill: true}}
	}
	c.Row = func(i int) ui.Row {
		switch row := v.row(i); {
		case i == len(v.page.Rows):
			return ui.Row{Wide: ui.Warn.Of(text.Safe(v.page.Incomplete))}
		case v.query.Topic == memory.Hex && row.Bytes == nil:
			return ui.Row{Wide: ui.Muted.Of("… " + row.Name + " (enter)")}
		}
		return ui.Row{Cells: cells(i)}
	}
	if len(v.page.Rows) == 0 {
		c.Picture = append(v.heading(), ui.Notice(v.Width, v.Height-1, text.Safe(v.page.Incomplete))...)
	} else if v.page.Incomplete != "" {
		c.Len++
	}
	return c
}

func (v memoryView) heading() []string {
	current := (ui.Accent | ui.Bold).Of("[" + string(v.query.Topic) + "]")
	var tabs []string
	for _, topic := range memory.Topics {
		tabs = append(tabs, cmp.Or(ui.When(topic == v.query.Topic, current), ui.Muted.Of(string(topic))))
	}
	var subject string
	switch v.query.Topic {
	case memory.Stack, memory.Registers, memory.TLS:
		subject = fmt.Sprint("thread ", v.query.TID)
	case memory.Dynamic, memory.GOT, memory.LinkMap:
		subject = ui.When(v.query.Object != 0, v.name(v.query.Object))
	case memory.Hex:
		subject = text.Safe(v.query.Name)
	}
	line := ui.FirstFit(v.Width-2, facts(strings.Join(tabs, " "), subject), facts(current, subject, ui.Muted.Of("o: next section")))
	return ui.Indent(line)
}

func (v memoryView) label(row memory.Row) string {
	return ui.Join(" ", text.Safe(row.Name), v.Names.Symbol(row.Symbol), ui.When(row.Object != 0, "of "+v.name(row.Object)))
}

// meaning names what a row's value points to, or says what it means.
func (v memoryView) meaning(row memory.Row) string {
	var target string
	switch to := row.Follow; {
	case to.Topic == memory.RDebug:
		target = "r_debug"
	case to.Topic == memory.LinkMap && to.Object == 0:
		target = "a link_map"
	case to.Topic == memory.LinkMap:
		target = "link_map of " + v.name(to.Object)
	case to.Topic == memory.Dynamic:
		target = "dynamic section of " + v.name(to.Object)
	case to.Topic == memory.GOT:
		target = "GOT of " + v.name(to.Object)
	case strings.HasPrefix(row.Text, `"`):
	case row.Target.Object != 0:
		at := row.Target
		if at.Function == "" {
			at = v.Locate(row.Value) // which knows PLT stubs
		}
		target = ui.Join(ui.Muted.Of(" in "), v.code(at), ui.When(at.Function != "", v.name(at.Object)))
	default:
		target = ui.Muted.Of(text.Base(row.Region))
	}
	return ui.Join(" ", ui.When(row.Follow.Topic != "", ui.Border.Of("→")), target, text.Safe(row.Text))
}

// code names an address without its object if it can, since a long name would leave no room for the rest.
func (v memoryView) code(at trace.Location) string {
	if at.Function == "" {
		return v.location(at)
	}
	return v.Names.InFunction(at)
}

func (v memoryView) fieldCells(i int) []string {
	row := v.row(i)
	where := ui.When(row.Addr != 0, ui.Muted.Of(shortAddress(row.Addr)))
	return []string{where, v.label(row), ui.Muted.Of(text.Hex(row.Value)), v.meaning(row)}
}

func (v memoryView) hexCells(i int) []string {
	row := v.row(i)
	return []string{
		ui.Muted.Of(shortAddress(row.Addr)), v.label(row), ui.Muted.Format("% x", row.Bytes),
		fmt.Sprintf("%0*x", 2*len(row.Bytes), row.Value), cmp.Or(v.meaning(row), ui.Muted.Of(characters(row.Bytes))),
	}
}

func characters(raw []byte) string {
	shown := bytes.Clone(raw)
	for i, b := range shown {
		if b < ' ' || b > '~' {
			shown[i] = '.'
		}
	}
	return string(shown)
}

func (v memoryView) frameCells(i int) []string {
	f := *cmp.Or(v.row(i).Frame, new(trace.Frame))
	name := v.code(f.Location) + ui.When(f.Inlined, ui.Muted.Of(" (inlined)"))
	if f.Signal {
		name = ui.Warn.Of(v.Names.Frame(f))
	}
	object := ui.When(f.Object != 0, v.name(f.Object))
	return []string{ui.Muted.Format("#%d", i), name, text.SourceLine(f), object, ui.Muted.Of(text.Hex(f.Addr))}
}

func (v memoryView) closeUp(row memory.Row) []string {
	if row.Name == "" && row.Bytes == nil {
		return ui.Paragraph(text.Safe(v.page.Incomplete), v.Width)
	}
	title := ui.Join(" at ", v.label(row), ui.When(row.Addr != 0, text.Hex(row.Addr)))
	value := ui.Join(" ", text.Hex(row.Value), v.meaning(row))
	if row.Bytes != nil {
		value = facts(value, ui.Muted.Format("% x", row.Bytes), ui.Muted.Of(characters(row.Bytes)))
	}
	lines := append([]string{ui.Rule(title, v.Width)}, ui.Paragraph(value, v.Width)...)
	return append(lines, ui.Paragraph(ui.Muted.Of(cmp.Or(memoryTerms[row.Name], memoryTerms[string(v.query.Topic)])), v.Width)...)
}

// sourceLines shows a frame's line in the middle of those around it.
func (v memoryView) sourceLines(row memory.Row, height int) []string {
	f, source := row.Frame, row.Source
	switch {
	case f == nil:
		return ui.Paragraph(text.Safe(v.page.Incomplete), v.Width)
	case source.Lines == nil:
		why := "This code has no debugging information."
		if f.File != "" {
			why = "The source is not here: " + text.Safe(f.File)
		}
		return append([]string{ui.Rule(v.Names.Frame(*f), v.Width)}, ui.Paragraph(ui.Muted.Of(why), v.Width)...)
	}
	lines := []string{ui.Rule(facts(text.SourceLine(*f), ui.When(source.Newer, ui.Warn.Of("edited since the build"))), v.Width)}
	first := max(f.Line-(height-2)/2, source.First)
	for n := first; n < min(first+height-1, source.First+len(source.Lines)); n++ {
		code := text.Safe(text.Clip(strings.ReplaceAll(strings.TrimRight(source.Lines[n-source.First], "\r"), "\t", "    "), 4*v.Width))
		if n == f.Line {
			lines = append(lines, ui.Accent.Format("▸%4d ", n)+ui.Bold.Of(code))
		} else {
			lines = append(lines, ui.Muted.Format("%5d %s", n, code))
		}
	}
	return lines
}
