package views

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// dialog is the bottom lines, where the screen tells and asks.
type dialog struct {
	ui.Prompt
	notice notice
}

// notice is a message that shows until the next key.
type notice struct {
	style ui.Style
	text  string
}

func (d *dialog) Say(style ui.Style, message string) { d.notice = notice{style, text.Safe(message)} }
func (d *dialog) warn(message string)                { d.Say(ui.Warn, message) }
func (d *dialog) fail(err error)                     { d.Say(ui.Bad, err.Error()+".") }
func (d *dialog) clear()                             { d.notice = notice{} }

func (d *dialog) press(msg tea.KeyPressMsg) {
	msg.Text = text.Safe(msg.Text)
	if err := d.Update(msg); err != nil {
		d.fail(err)
	}
}

func (d *dialog) paste(content string) {
	if d.Asking() {
		_ = d.Update(tea.PasteMsg{Content: text.Safe(strings.TrimRight(content, "\r\n"))}) // only enter can fail
	}
}

// footer gives the question, or else a sentence and the hints.
func (d *dialog) footer(sentence string, hints ui.KeyMap, width, height int) []string {
	if height <= 0 {
		return nil
	}
	last := hints.Hints(width - 2)
	if d.Asking() {
		sentence, last = d.Help(), d.Line(width-2)
	}
	lines := make([]string, height)
	notice := (d.notice.style | ui.Bold).Of(d.notice.text)
	if !d.Asking() && len(ui.Paragraph(ui.Join(" ", notice, sentence), width)) >= height {
		sentence = ui.CutFolders(sentence, 0)
	}
	copy(lines, ui.Clip(ui.Paragraph(ui.Join(" ", notice, sentence), width), width, height-1))
	lines[height-1] = " " + last
	return lines
}

func currentSentence(s pane.Scene) string {
	switch running := s.Timeline.Running(); {
	case running && s.Typing:
		return "The program has the keyboard. Whatever the loader does for it shows up in the other panels."
	case running && s.Timeline.Console() != nil:
		return "The program is running. If it is waiting for input, press a to type to it."
	case running:
		return "The program is running."
	case s.Seq() != trace.None:
		return s.Names.Sentence(s.Event())
	}
	return ""
}
