package lesson

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

var size = flag.String("size", "80x24", "the `size` of the screens that -v prints")

var sentenceEnd = regexp.MustCompile(`[.?!]\)?( |$)`)

// class is a screen under test, with its messages delivered at once.
type class struct {
	*screen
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

// digest identifies all that a lesson's recording depends on.
func digest(l *Lesson) string {
	inputs := fmt.Append(nil, l.sources, l.commands(), l.runs)
	for _, p := range l.points {
		for _, m := range p.moves {
			inputs = fmt.Append(inputs, m.run, m.spoken)
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(inputs))
}

func attend(t *testing.T, l *Lesson, o Options) class {
	c := class{newScreen([]*Lesson{l}, l, o), t}
	t.Cleanup(func() { must(t, c.leave()) })
	c.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	return c
}

func (c class) send(msg tea.Msg) {
	c.t.Helper()
	cmds := []tea.Cmd{c.Update(msg)}
	if batch, ok := msg.(tea.BatchMsg); ok {
		cmds = batch
	}
	must(c.t, c.err)
	for _, cmd := range cmds {
		if cmd != nil {
			c.send(cmd())
		}
	}
}

func (c class) keys(keys string) {
	c.t.Helper()
	named := map[string]rune{
		"space": tea.KeySpace, "backspace": tea.KeyBackspace, "enter": tea.KeyEnter, "esc": tea.KeyEscape,
		"down": tea.KeyDown, "home": tea.KeyHome, "end": tea.KeyEnd,
	}
	for key := range strings.FieldsSeq(keys) {
		if code, ok := named[key]; ok {
			c.send(tea.KeyPressMsg{Code: code})
		} else {
			c.send(tea.KeyPressMsg{Code: rune(key[0]), Text: key})
		}
	}
}

// see gives the screen's text, and checks that it has exactly its size.
func (c class) see(width, height int) string {
	c.t.Helper()
	var text strings.Builder
	lines := c.Draw(width, height)
	for _, line := range lines {
		if line.Width() != width || len(lines) != height {
			c.t.Fatalf("on a screen of %d×%d, one of %d lines is %d wide: %s", width, height, len(lines), line.Width(), line)
		}
		text.WriteString(line.String() + "\n")
	}
	return text.String()
}

func (c class) shows(wanted ...string) {
	c.t.Helper()
	screen := c.see(80, 24)
	for _, want := range wanted {
		if !strings.Contains(screen, want) {
			c.t.Errorf("the screen lacks %q:\n%s", want, screen)
		}
	}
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
			c.keys("space")
		}
		c.t.Log("\n" + c.see(width, height))
		c.checkPoint(p)
		screens = append(screens, c.see(80, 24))
	}
	for i := len(screens) - 2; i >= 0; i-- {
		c.keys("backspace")
		if got := c.see(80, 24); got != screens[i] {
			c.t.Errorf("backspace gave\n%s\nin place of\n%s", got, screens[i])
		}
	}
}

func (c class) checkPoint(p point) {
	c.shows(p.heading)
	c.shows(c.session.player.stress...)
	if p.line > 0 {
		c.shows(fmt.Sprintf("▶%3d  %s", p.line, p.source.lines()[p.line-1]))
	}
	for _, line := range c.session.player.terminal(80) {
		c.shows(line.String())
	}
	if caption := prose(c.session.player.caption, 80); len(caption) > captionHeight {
		c.t.Errorf("%q needs a caption of at most %d lines, and has %d", p.heading, captionHeight, len(caption))
	}
	if n := len(sentenceEnd.FindAllString(c.session.player.caption, -1)); n < 2 || n > 3 {
		c.t.Errorf("%q needs two or three sentences, and has %d", p.heading, n)
	}
	for _, size := range [][2]int{{0, 0}, {1, 1}, {20, 5}, {60, 15}, {140, 40}, {250, 8}} {
		c.see(size[0], size[1])
	}
}
