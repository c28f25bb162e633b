package lesson

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"ldtui/views/viewstest"
)

var size = flag.String("size", "80x24", "the `size` of the screens that -v prints")

var sentenceEnd = regexp.MustCompile(`[.?!]\)?( |$)`)

// class is a screen under test, and its user.
type class struct {
	*screen
	viewstest.User
	t *testing.T
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func all(t *testing.T) []*Lesson {
	lessons, err := All()
	must(t, err)
	return lessons
}

func lessonCalled(t *testing.T, id string) *Lesson {
	for _, l := range all(t) {
		if l.ID == id {
			return l
		}
	}
	t.Fatalf("there is no lesson %s", id)
	return nil
}

func recorded() Options { return Options{NotLive: errors.New("the test wants one")} }

// attend opens a lesson, or the picker if l is nil.
func attend(t *testing.T, l *Lesson, o Options) class {
	lessons := []*Lesson{l}
	if l == nil {
		lessons = all(t)
	}
	s := newScreen(lessons, l, o)
	t.Cleanup(func() { must(t, s.Close()) })
	return class{s, viewstest.Use(t, s), t}
}

// playToEnd presses space to the last point and backspace to the first, and
// checks every screen on the way.
func (c class) playToEnd() {
	var width, height int
	_, err := fmt.Sscanf(*size, "%dx%d", &width, &height)
	must(c.t, err)
	var screens []string
	for i, p := range c.session.lesson.points {
		if i > 0 {
			c.Press("space")
		}
		c.t.Log("\n" + c.See(width, height))
		c.checkPoint(p)
		screens = append(screens, c.See(80, 24))
	}
	for i := len(screens) - 2; i >= 0; i-- {
		c.Press("backspace")
		if got := c.See(80, 24); got != screens[i] {
			c.t.Errorf("backspace gave\n%s\nin place of\n%s", got, screens[i])
		}
	}
}

func (c class) checkPoint(p point) {
	c.Expect(p.heading.text)
	c.Expect(c.session.player.words.stress...)
	if p.line > 0 {
		c.Expect(fmt.Sprintf("▶%3d  %s", p.line, p.source.lines()[p.line-1]))
	}
	for _, line := range c.session.player.terminal(80) {
		c.Expect(ansi.Strip(line))
	}
	if caption := prose(c.session.player.words.caption, 80); len(caption) > captionHeight {
		c.t.Errorf("%q needs a caption of at most %d lines, and has %d", p.heading.text, captionHeight, len(caption))
	}
	if n := len(sentenceEnd.FindAllString(c.session.player.words.caption, -1)); n < 2 || n > 3 {
		c.t.Errorf("%q needs two or three sentences, and has %d", p.heading.text, n)
	}
	c.Resize()
}
