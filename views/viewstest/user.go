// Package viewstest plays the user of a screen, without a terminal.
package viewstest

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ldtui/views"
)

// User presses keys, and waits for all the work that each sets going.
type User struct {
	t      testing.TB
	screen views.Screen
}

// Use opens a screen at 80×24.
func Use(t testing.TB, screen views.Screen) User {
	u := User{t, screen}
	u.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	return u
}

func (u User) send(first tea.Msg) {
	u.t.Helper()
	for cmds := []tea.Cmd{func() tea.Msg { return first }}; len(cmds) > 0; cmds = cmds[1:] {
		if cmds[0] == nil {
			continue
		}
		switch msg := cmds[0]().(type) {
		case tea.BatchMsg:
			cmds = append(cmds, msg...)
		case tea.QuitMsg:
			u.t.Fatalf("the screen quit:\n%s", u.See(80, 24))
		default:
			cmds = append(cmds, u.screen.Update(msg))
		}
	}
}

// Press presses keys, which are letters or names such as "esc", with spaces between.
func (u User) Press(keys string) {
	u.t.Helper()
	named := map[string]rune{
		"space": tea.KeySpace, "backspace": tea.KeyBackspace, "enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab,
		"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight, "home": tea.KeyHome, "end": tea.KeyEnd,
	}
	for key := range strings.FieldsSeq(keys) {
		if code, ok := named[key]; ok {
			u.send(tea.KeyPressMsg{Code: code})
		} else {
			u.send(tea.KeyPressMsg{Code: rune(key[0]), Text: key})
		}
	}
}

// See gives the screen's text at a size, and fails unless it has exactly that size.
func (u User) See(width, height int) string {
	u.t.Helper()
	text := ansi.Strip(u.screen.Draw(width, height))
	lines := strings.Split(text, "\n")
	for _, line := range lines {
		if got := ansi.StringWidth(line); got != width || len(lines) != max(height, 1) {
			u.t.Fatalf("on a screen of %d×%d, one of %d lines is %d wide: %s", width, height, len(lines), got, line)
		}
	}
	return text + "\n"
}

// Resize draws the screen at sizes from none to large.
func (u User) Resize() {
	u.t.Helper()
	for _, size := range [][2]int{{0, 0}, {1, 1}, {20, 5}, {61, 15}, {140, 40}, {250, 8}} {
		u.See(size[0], size[1])
	}
}

// Expect checks that the screen shows each phrase at 80×24.
func (u User) Expect(phrases ...string) {
	u.t.Helper()
	u.expect(1, phrases)
}

// ExpectTwice checks that it shows each at least twice, as two sides would.
func (u User) ExpectTwice(phrases ...string) {
	u.t.Helper()
	u.expect(2, phrases)
}

func (u User) expect(times int, phrases []string) {
	u.t.Helper()
	screen := u.See(80, 24)
	for _, phrase := range phrases {
		if n := strings.Count(screen, phrase); n < times {
			u.t.Errorf("the screen has %q %d times, want %d:\n%s", phrase, n, times, screen)
		}
	}
}
