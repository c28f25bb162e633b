package text

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"ldtui/elf/inspect"
	"ldtui/trace/words"
)

// WriteInspection prints a report on a file for people.
func WriteInspection(out *bytes.Buffer, r *inspect.Report, demangled bool) {
	page := inspection{out, Printer{Mangled: !demangled}}
	page.line(Safe(r.Path), ": ", fileKind(r), ", ", Size(r.Size))
	switch r.Kind {
	case inspect.KindProgram, inspect.KindLibrary:
		page.linked(r)
	case inspect.KindObject:
		page.object(r.Object)
	case inspect.KindArchive:
		page.archive(r.Members)
	}
}

// WriteInspectionJSON prints a report on a file as one JSON object.
func WriteInspectionJSON(w io.Writer, r *inspect.Report) error {
	encoder := json.NewEncoder(printableJSON{w})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

func fileKind(r *inspect.Report) string {
	switch r.Kind {
	case inspect.KindArchive:
		return "static archive"
	case inspect.KindObject:
		return r.Machine + " relocatable object"
	case inspect.KindLibrary:
		return r.Machine + " shared library"
	}
	return r.Machine + when(r.Static, " static") + either(r.Fixed, " program at a fixed address", " position-independent program")
}

// inspection is a report being printed.
type inspection struct {
	out   *bytes.Buffer
	names Printer
}

func (p inspection) write(parts ...string) {
	for _, part := range parts {
		p.out.WriteString(part)
	}
}

func (p inspection) line(parts ...string) {
	p.write(parts...)
	p.out.WriteByte('\n')
}

// maxColumnWidth keeps one long name from pushing every row aside.
const maxColumnWidth = 48

// columns prints rows under a title, aligning all cells but the last.
func (p inspection) columns(title string, rows [][]string) {
	p.line("\n", title)
	if len(rows) == 0 {
		p.line("  none")
		return
	}
	widths, size := make([]int, len(rows[0])-1), 0
	for _, row := range rows {
		size += len(row[len(widths)])
		for i := range widths {
			if width := utf8.RuneCountInString(row[i]); width <= maxColumnWidth {
				widths[i] = max(widths[i], width)
			}
		}
	}
	p.out.Grow(size + len(rows)*maxColumnWidth) // the exports of one library can take megabytes
	for _, row := range rows {
		p.write("  ")
		for i, width := range widths {
			p.pad(row[i], width)
		}
		p.write(row[len(widths)])
		p.out.Truncate(len(bytes.TrimRight(p.out.Bytes(), " ")))
		p.line()
	}
}

// pad writes a cell of a column, and the gap after it.
func (p inspection) pad(cell string, width int) {
	const spaces = "                                                  "
	p.write(cell, spaces[:2+max(0, width-utf8.RuneCountInString(cell))])
}

// listing prints a table with a count in its title, and a heading over each column.
func listing[T any](p inspection, title, headings string, items []T, cells func(T) []string) {
	var rows [][]string
	if len(items) > 0 {
		rows = append(make([][]string, 0, 1+len(items)), strings.Split(headings, ","))
	}
	for _, item := range items {
		rows = append(rows, cells(item))
	}
	p.columns(title+" ("+words.Number(len(items))+")", rows)
}

func decimal(n uint64) string { return strconv.FormatUint(n, 10) }

func (p inspection) definition(s *inspect.Symbol) string {
	return p.names.Symbol(s.Name) + after(either(s.Hidden, "@", "@@"), Safe(s.Version))
}

func (p inspection) object(o *inspect.Object) {
	listing(p, "Sections", "size,access,type,name", o.Sections, func(s inspect.Section) []string {
		return []string{decimal(s.Size), s.Prot, s.Type, Safe(s.Name)}
	})
	listing(p, "Symbols", "section,offset,size,type,binding,symbol", o.Symbols, func(s inspect.Symbol) []string {
		return []string{cmp.Or(Safe(s.Section), "undefined"), s.Value.String(), decimal(s.Size), s.Type, s.Bind, p.definition(&s)}
	})
	listing(p, "Pending relocations", "place,type,target", o.Relocations, func(r inspect.Relocation) []string {
		addend := when(r.Addend != 0, fmt.Sprintf("%+d", r.Addend))
		return []string{Safe(r.Section) + "+" + Hex(r.Offset), r.Type, p.names.Symbol(r.Symbol) + addend}
	})
}

func (p inspection) archive(members []inspect.Member) {
	const shown = 4
	listing(p, "Members", "name,size,defines", members, func(m inspect.Member) []string {
		var names []string
		for _, name := range m.Defines[:min(len(m.Defines), shown)] {
			names = append(names, p.names.Symbol(name))
		}
		defines := strings.Join(names, ", ") + when(len(m.Defines) > shown, " and "+words.Number(len(m.Defines)-shown)+" more")
		return []string{Safe(m.Name), decimal(m.Size), either(m.Problem == "", defines, "("+Safe(m.Problem)+")")}
	})
}
