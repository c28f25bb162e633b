package views

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ldtui/trace"
	"ldtui/views/breakpoint"
	"ldtui/views/timeline"
)

// patience bounds a wait that would otherwise hang a failing test.
const patience = 30 * time.Second

// failer is the part of a test that rapid's tests have too.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// user drives a debugger as Bubble Tea would, without a terminal.
type user struct {
	*Debugger
	t       failer
	app     *app
	replies chan tea.Msg
	pending int
	asked   []tea.Msg // of the terminal: to quit, to copy
}

func newUser(t failer, tl *timeline.Timeline, width, height int, breaks ...string) *user {
	t.Helper()
	breakpoints, err := breakpoint.ParseSet(breaks)
	if err != nil {
		t.Fatalf("%v", err)
	}
	u := &user{Debugger: New(tl, Options{Breakpoints: breakpoints}), t: t, replies: make(chan tea.Msg, 64)}
	u.app = &app{screen: u.Debugger}
	u.resize(width, height)
	return u
}

func readTour(t testing.TB) *trace.Trace {
	t.Helper()
	tr, err := trace.Open(tourPath)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

const tourPath = "testdata/tour.ldtrace"

// onTour opens the recorded run of testdata/screen/tour.
func onTour(t *testing.T, breaks ...string) *user {
	t.Helper()
	return newUser(t, timeline.Replay(readTour(t)), 140, 40, breaks...)
}

func (u *user) send(msg tea.Msg) {
	_, cmd := u.app.Update(msg)
	u.start(cmd)
	u.app.View()
}

func (u *user) start(cmd tea.Cmd) {
	if cmd != nil {
		u.pending++
		go func() { u.replies <- cmd() }()
	}
}

// until handles messages until a condition holds.
func (u *user) until(what string, done func() bool) *user {
	u.t.Helper()
	timeout := time.After(patience)
	for !done() {
		select {
		case msg := <-u.replies:
			u.pending--
			switch msg := msg.(type) {
			case tea.BatchMsg:
				for _, cmd := range msg {
					u.start(cmd)
				}
			case reply:
				u.send(msg)
			default:
				u.asked = append(u.asked, msg)
			}
		case <-timeout:
			u.t.Fatalf("still waiting for %s:\n%s", what, u.screen())
		}
	}
	return u
}

func (u *user) rest() *user {
	u.t.Helper()
	return u.until("the screen to rest", func() bool { return u.pending == 0 })
}

func (u *user) resize(width, height int) *user {
	u.send(tea.WindowSizeMsg{Width: width, Height: height})
	return u.rest()
}

// hit presses keys without waiting. A word that names no key is typed.
func (u *user) hit(keys string) *user {
	named := map[string]rune{
		"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "backspace": tea.KeyBackspace,
		"up": tea.KeyUp, "down": tea.KeyDown, "pgdown": tea.KeyPgDown, "pgup": tea.KeyPgUp,
	}
	for word := range strings.FieldsSeq(keys) {
		letter, control := strings.CutPrefix(word, "ctrl+")
		switch code, _ := utf8.DecodeRuneInString(letter); {
		case named[word] != 0:
			u.send(tea.KeyPressMsg{Code: named[word]})
		case word == "space":
			u.send(tea.KeyPressMsg{Code: tea.KeySpace, Text: " "})
		case control:
			u.send(tea.KeyPressMsg{Code: code, Mod: tea.ModCtrl})
		default:
			for _, r := range word {
				u.send(tea.KeyPressMsg{Code: r, Text: string(r)})
			}
		}
	}
	return u
}

// keys presses keys, and waits after each word for its work to end.
func (u *user) keys(keys string) *user {
	u.t.Helper()
	for word := range strings.FieldsSeq(keys) {
		u.hit(word).rest()
	}
	return u
}

func (u *user) styled() string { return u.app.View().Content }
func (u *user) screen() string { return ansi.Strip(u.styled()) }

// locate finds the first line that has the fragments in order, and the last one's cell.
func (u *user) locate(fragments ...string) (x, y int, ok bool) {
lines:
	for y, line := range strings.Split(u.screen(), "\n") {
		start, end := 0, 0
		for _, fragment := range fragments {
			i := strings.Index(line[end:], fragment)
			if i < 0 {
				continue lines
			}
			start, end = end+i, end+i+len(fragment)
		}
		return ansi.StringWidthWc(line[:start]), y, true
	}
	return 0, 0, false
}

func (u *user) shows(fragments ...string) bool {
	_, _, ok := u.locate(fragments...)
	return ok
}

func (u *user) sees(fragments ...string) *user {
	u.t.Helper()
	if !u.shows(fragments...) {
		u.t.Fatalf("no line has %q:\n%s", fragments, u.screen())
	}
	return u
}

func (u *user) misses(fragments ...string) *user {
	u.t.Helper()
	if u.shows(fragments...) {
		u.t.Fatalf("a line has %q:\n%s", fragments, u.screen())
	}
	return u
}

func (u *user) awaits(fragments ...string) *user {
	u.t.Helper()
	return u.until(fmt.Sprintf("%q", fragments), func() bool { return u.shows(fragments...) })
}

func (u *user) clicks(fragments ...string) *user {
	u.t.Helper()
	x, y, _ := u.sees(fragments...).locate(fragments...)
	u.send(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft})
	return u.rest()
}

// at checks the current event's kind and summary.
func (u *user) at(kind trace.Kind, fragment string) *user {
	u.t.Helper()
	s := u.panels.scene()
	if e := s.Event(); e.Data.Kind() != kind || !strings.Contains(s.Names.Summary(e), fragment) {
		u.t.Fatalf("want a %s event with %q:\n%s", kind, fragment, u.screen())
	}
	return u
}

// goTo continues to a breakpoint, and removes it again.
func (u *user) goTo(spec string) *user {
	u.t.Helper()
	return u.keys("b " + spec + " enter c b " + spec + " enter ctrl+l")
}
