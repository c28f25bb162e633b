package lesson

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ldtui/views/ui"
)

const maxChoices = 9 // each has a digit

// question is asked at one point, and answered by what the process has done at the next.
type question struct {
	text    phrase
	choices []choice
	answer  phrase // a placeholder, to compare with each choice's value
}

type choice struct{ text, value phrase }

// quiz is a question as it is shown.
type quiz struct {
	text    string
	choices []string
	right   int // known at the next point
}

func (p *point) addToQuestion(key string, said phrase) error {
	q := p.question
	switch {
	case key == "ask" && q != nil:
		return errors.New("a point can ask only one question")
	case key == "ask":
		p.question = &question{text: said}
	case q == nil:
		return fmt.Errorf("%s: must follow an ask: line", key)
	case key == "answer" && len(placeholders(said.text)) == 0:
		q.answer = said
		return errors.New("the process gives the answer, so answer: needs a placeholder, such as {app output}")
	case key == "answer":
		q.answer = said
	default:
		text, value, _ := strings.Cut(said.text, "=>")
		q.choices = append(q.choices, choice{phrase{said.line, collapseSpaces(text)}, phrase{said.line, collapseSpaces(value)}})
		if collapseSpaces(text) == "" || collapseSpaces(value) == "" {
			return errors.New("a choice is its words, then =>, then the answer that makes it right")
		}
	}
	return nil
}

// complete says what a question lacks. There may be no question.
func (q *question) complete(last bool) error {
	switch {
	case q == nil:
		return nil
	case len(q.choices) < 2 || len(q.choices) > maxChoices:
		return at(q.text.line, fmt.Errorf("a question needs 2 to %d choice: lines", maxChoices))
	case q.answer.text == "":
		return at(q.text.line, errors.New("a question needs an answer: line"))
	case last:
		return at(q.text.line, errors.New("the next point answers a question, so the last cannot ask one"))
	}
	return nil
}

func (q *question) pose(f *filler) *quiz {
	if q == nil {
		return nil
	}
	posed := &quiz{text: f.fill(q.text)}
	for _, c := range q.choices {
		posed.choices = append(posed.choices, f.fill(c.text))
	}
	return posed
}

// settle finds the choice whose value is the answer, or else the one whose value is part of it.
func (q *question) settle(f *filler) int {
	var equal, partial []int
	before := len(f.errs)
	answer := f.fill(q.answer)
	for i, c := range q.choices {
		value := f.fill(c.value)
		if value == answer {
			equal = append(equal, i)
		} else if strings.Contains(answer, value) {
			partial = append(partial, i)
		}
	}
	if len(f.errs) > before {
		return 0
	}
	if len(equal) != 1 && len(equal)+len(partial) != 1 {
		f.fail(q.answer.line, unexpected("the answer is %q, which fits %d choices and must fit one", answer, len(equal)+len(partial)))
		return 0
	}
	return slices.Concat(equal, partial)[0]
}

func (q *quiz) drawQuestion(width int) []string {
	if q == nil {
		return nil
	}
	width = min(width-2, maxCaptionWidth)
	lines := append(ui.Wrap((ui.Warn|ui.Bold).Of("? "+unmarked(q.text)), width), "")
	for i, choice := range q.choices {
		item, last := "  "+(ui.Accent|ui.Inverse).Format(" %d ", i+1)+" "+unmarked(choice), len(lines)-1
		if lines[last] == "" || ui.Width(lines[last]+item) <= width {
			lines[last] += item
		} else {
			lines = append(lines, item)
		}
	}
	return ui.Indent(lines...)
}

func (q *quiz) drawAnswer(guess int, guessed bool, width int) []string {
	if q == nil {
		return nil
	}
	verdict := ui.Accent.Of("The process answers:")
	if guessed && guess == q.right {
		verdict = ui.Good.Of("✓ Right. The process answers:")
	} else if guessed {
		verdict = ui.Bad.Format("✗ Not %d. The process answers:", guess+1)
	}
	return ui.Paragraph(fmt.Sprintf("%s %d, %s", verdict, q.right+1, unmarked(q.choices[q.right])), width)
}

func unmarked(marked string) string { return strings.ReplaceAll(marked, "`", "") }
