package views

import (
	"cmp"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"ldtui/views/text"
	"ldtui/views/ui"
)

// prompt is a question on the last line.
type prompt struct {
	label      string
	help       string
	suggestion string // what an empty answer stands for
	answer     string

	change func(answer string)       // if set, sees every edit, and "" on escape
	accept func(answer string) error // if set, and it fails, the prompt stays
}

func (p *prompt) set(answer string) {
	p.answer = answer
	if p.change != nil {
		p.change(answer)
	}
}

func (p *prompt) insert(typed string) {
	p.set(p.answer + text.Safe(strings.TrimRight(typed, "\r\n")))
}

func (p *prompt) line(width int) ui.Line {
	label := (ui.Accent | ui.Bold).Of(p.label)
	answer := ui.Plain.Of(ui.Tail(p.answer, width-label.Width()-2))
	return ui.Concat(label, answer, ui.Inverse.Of(" "), when(p.answer == "", ui.Muted.Of(text.Safe(p.suggestion))))
}

func (d *Debugger) edit(msg tea.KeyPressMsg) {
	p := d.prompt
	switch msg.String() {
	case "esc", "ctrl+c":
		p.set("")
		d.prompt = nil
	case "enter":
		d.prompt = nil
		if p.accept == nil {
			return
		}
		if err := p.accept(cmp.Or(strings.TrimSpace(p.answer), p.suggestion)); err != nil {
			d.prompt = p
			d.fail(err)
		}
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(p.answer)
		p.set(p.answer[:len(p.answer)-size])
	case "ctrl+w":
		p.set(p.answer[:strings.LastIndexAny(strings.TrimRight(p.answer, " /:"), " /:")+1])
	case "ctrl+u":
		p.set("")
	case "tab", "right":
		p.set(cmp.Or(p.answer, text.Safe(p.suggestion)))
	case "down":
		d.moveSelection(d.active(), 1)
	case "up":
		d.moveSelection(d.active(), -1)
	case "ctrl+z":
		d.suspend()
	default:
		if msg.Text != "" {
			p.insert(msg.Text)
		}
	}
}
