package lesson

import (
	"context"
	"io"

	"ldtui/views/lesson/handout"
	"ldtui/views/ui"
)

// The part of an 80×24 screen above a point's words, and two lines more.
const handoutWidth, handoutHeight = 80, 20

// WriteHandout writes the lesson as one web page. It plays live if it can. If not, it
// plays the recording, and gives the reason.
func (l *Lesson) WriteHandout(ctx context.Context, w io.Writer, o Options) (notLive, err error) {
	ui.Light.Use() // for paper
	page := handout.Page{Title: l.Title, Summary: l.summary()}
	for _, s := range l.shownSources() {
		page.Sources = append(page.Sources, handout.Source{Name: s.name, Text: s.text})
	}
	for _, t := range l.targets {
		page.Commands = append(page.Commands, t.command.text)
	}
	for _, r := range l.runs {
		page.Commands = append(page.Commands, r.written)
	}
	visit := func(p *player) error {
		page.Points = append(page.Points[:p.at], p.handoutPoint(!o.NoQuestions))
		return nil
	}
	notLive = o.NotLive
	if notLive == nil {
		notLive = l.playLive(ctx, o.Launch, visit)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if notLive != nil {
		s, err := l.fallBack(notLive)
		if err != nil {
			return nil, err
		}
		if err := newPlayer(l, s).playThrough(visit); err != nil {
			return nil, l.explain(err)
		}
	}
	return notLive, page.Write(w)
}

func (p *player) handoutPoint(asking bool) handout.Point {
	pt := handout.Point{Heading: p.point().heading.text, Screen: p.draw(handoutWidth, handoutHeight), Words: p.words.caption}
	if q := p.words.asked; q != nil && asking {
		pt.Question, pt.Choices = q.text, q.choices
	}
	if q := p.words.answered; q != nil && asking {
		pt.Right, pt.Answer = q.right+1, q.choices[q.right]
	}
	return pt
}
