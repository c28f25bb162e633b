package ui

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
)

// Question is what a [Prompt] asks. Any of its functions may be nil.
type Question struct {
	Label   string
	Help    string
	Default string // what an empty answer stands for

	Complete func(answer string) []string // gives longer answers that begin so
	Change   func(answer string)          // sees every edit, and "" on escape
	Accept   func(answer string) error    // if it fails, the question stays
	Scroll   func(rows int)               // takes ↑ and ↓, which otherwise recall earlier answers
}

// Prompt asks one question at a time on a line, and remembers the answers to each.
type Prompt struct {
	question *Question
	input    textinput.Model
	answers  map[string][]string // by label, the newest last
	recalled int                 // how far back the answer on show is
}

// Ask opens a question.
func (p *Prompt) Ask(q Question) {
	p.question, p.recalled, p.input = &q, 0, textinput.New()
	p.input.Prompt, p.input.Placeholder, p.input.ShowSuggestions = q.Label, Cut(q.Default, paragraphCells), true
	p.input.KeyMap.Paste = key.Binding{} // it would run a program; the terminal pastes by itself
	look := textinput.StyleState{Prompt: (Accent | Bold).Gloss(), Placeholder: Muted.Gloss(), Suggestion: Muted.Gloss()}
	p.input.SetStyles(textinput.Styles{Focused: look, Cursor: textinput.CursorStyle{Color: lipgloss.NoColor{}}})
	p.input.Focus()
}

// Close drops the question.
func (p *Prompt) Close() { p.question = nil }

// Asking reports whether a question is open. The methods below need one.
func (p *Prompt) Asking() bool { return p.question != nil }

// Update takes a key or a paste. It returns the error of an answer that was refused.
func (p *Prompt) Update(msg tea.Msg) error {
	q := p.question
	press, _ := msg.(tea.KeyPressMsg)
	switch key := press.String(); {
	case key == "enter":
		return p.accept()
	case key == "esc", key == "ctrl+c":
		p.set("")
		p.Close()
	case key == "up":
		p.scroll(-1)
	case key == "down":
		p.scroll(1)
	case (key == "tab" || key == "right") && p.input.Value() == "":
		p.set(q.Default)
	default:
		p.input, _ = p.input.Update(msg) // a cursor that does not blink needs no command
	}
	if q.Change != nil {
		q.Change(p.input.Value())
	}
	if q.Complete != nil {
		p.input.SetSuggestions(q.Complete(p.input.Value()))
	}
	return nil
}

func (p *Prompt) set(answer string) {
	p.input.SetValue(answer)
	p.input.CursorEnd()
}

func (p *Prompt) scroll(by int) {
	if p.question.Scroll != nil {
		p.question.Scroll(by)
		return
	}
	answers := append(slices.Clip(p.answers[p.question.Label]), "")
	p.recalled = min(max(p.recalled-by, 0), len(answers)-1)
	p.set(answers[len(answers)-1-p.recalled])
}

func (p *Prompt) accept() error {
	q := p.question
	answer := cmp.Or(strings.TrimSpace(p.input.Value()), q.Default)
	p.Close()
	if q.Accept != nil {
		if err := q.Accept(answer); err != nil {
			p.question = q
			return err
		}
	}
	if p.answers == nil {
		p.answers = map[string][]string{}
	}
	p.answers[q.Label] = slices.Compact(present(append(p.answers[q.Label], answer)))
	return nil
}

// Help gives the completions of the answer if there are several, or else the question's help.
func (p *Prompt) Help() string {
	if all := p.input.MatchedSuggestions(); len(all) > 1 {
		return (Accent | Bold).Of("tab") + Muted.Of(" completes, ") + (Accent | Bold).Of("ctrl+n") +
			Muted.Of(" next: "+strings.Join(all[p.input.CurrentSuggestionIndex():], "  "))
	}
	return Muted.Of(p.question.Help)
}

// Line draws the question and its answer.
func (p *Prompt) Line(width int) string {
	p.input.SetWidth(max(width-lipgloss.Width(p.input.Prompt)-1, 1))
	return strings.ReplaceAll(p.input.View(), "\x00", "") // textinput pads a wide placeholder with these
}
