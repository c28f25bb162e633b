package views

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"ldtui/trace"
	"ldtui/trace/tracetest"
	"ldtui/views/timeline"
)

var styling = regexp.MustCompile("\x1b\\[[0-9;:]*m")

// checkShape checks that the screen fills the terminal exactly, with styled text only.
func (u *user) checkShape() {
	u.t.Helper()
	lines := strings.Split(styling.ReplaceAllString(u.styled(), ""), "\n")
	if u.app.width == 0 && u.styled() == "" {
		return
	}
	if len(lines) != max(u.app.height, 1) {
		u.t.Fatalf("%d lines on a screen of %d", len(lines), u.app.height)
	}
	for _, line := range lines[:u.app.height] {
		hidden := strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) })
		if hidden || !utf8.ValidString(line) || ansi.StringWidthWc(line) != u.app.width {
			u.t.Fatalf("bad line for width %d: %q\n%s", u.app.width, line, u.screen())
		}
	}
}

func TestBackwardsEqualsForwards(t *testing.T) {
	tour := readTour(t)
	rapid.Check(t, func(t *rapid.T) {
		pane := rapid.SampledFrom([]string{"", "1", "2", "3", "4", "5", "6", "7", "8"}).Draw(t, "pane")
		wanderer := newUser(t, timeline.Replay(tour), 100, 30, "dl").keys(pane + " c c c c c c c")
		moves := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("S S N N N C C M I s n c i")), 0, 20).Draw(t, "moves")
		wanderer.keys(strings.Join(moves, " ") + " ctrl+l")

		straight := newUser(t, timeline.Replay(tour), 100, 30, "dl").keys(pane)
		for straight.Timeline().Cursor() < wanderer.Timeline().Cursor() {
			straight.Update(tea.KeyPressMsg{Code: 'n', Text: "n"})
			if straight.Timeline().Cursor() > wanderer.Timeline().Cursor() {
				straight.Timeline().Seek(wanderer.Timeline().Cursor())
			}
		}
		straight.keys("ctrl+l")
		if wanderer.styled() != straight.styled() {
			t.Fatalf("backwards:\n%s\nforwards:\n%s", wanderer.screen(), straight.screen())
		}
	})
}

func TestAStepAndBackRestoresTheScreen(t *testing.T) {
	for _, setUp := range []string{"ctrl+l", "m 2 j j", "m tab j 3 k"} {
		u := newUser(t, timeline.Replay(readTour(t)), 80, 24).keys(setUp)
		for ; u.Timeline().Cursor() < u.Timeline().Head(); u.keys("s") {
			if before := u.styled(); u.keys("s S").styled() != before {
				t.Fatalf("before:\n%s\nafter:\n%s", ansi.Strip(before), u.screen())
			}
		}
	}
}

// fumble presses any keys and clicks anywhere, at any size.
func fumble(t *rapid.T, tr *trace.Trace) {
	u := newUser(t, timeline.Replay(tr), 80, 24)
	var keys []string
	for _, group := range u.Debugger.keys() {
		for _, b := range group.keys {
			keys = append(keys, b.Keys()...)
		}
	}
	keys = slices.DeleteFunc(keys, func(key string) bool {
		return slices.Contains([]string{"w", "shift+tab", "left", "right", "home", "end"}, key)
	})
	size := rapid.OneOf(rapid.IntRange(0, 14), rapid.IntRange(0, 130))
	for range 30 {
		switch rapid.IntRange(0, 7).Draw(t, "action") {
		case 0:
			u.resize(size.Draw(t, "width"), size.Draw(t, "height")/2)
		case 1:
			u.Timeline().Seek(rapid.IntRange(0, 99).Draw(t, "percent") * tr.Len() / 99)
		case 2:
			u.send(tea.MouseClickMsg{X: size.Draw(t, "x"), Y: size.Draw(t, "y") / 2, Button: tea.MouseLeft})
		case 3:
			u.keys(rapid.SampledFrom(strings.Fields("1 2 3 4 5 6 7 8 enter")).Draw(t, "pane"))
		default:
			u.keys(rapid.SampledFrom(keys).Draw(t, "key"))
		}
		u.rest().checkShape()
	}
}

func TestAnyKeysAtAnySize(t *testing.T) {
	tour := readTour(t)
	rapid.Check(t, func(t *rapid.T) { fumble(t, tour) })
}

// A file can hold any events in any order, whatever a recorder would write.
func TestEventsThatMakeNoSense(t *testing.T) {
	events := readTour(t).Events()
	rapid.Check(t, func(t *rapid.T) {
		var tr trace.Trace
		for range rapid.IntRange(0, 12).Draw(t, "pieces") {
			from, pid := rapid.IntRange(0, 99).Draw(t, "percent")*len(events)/100, rapid.IntRange(1, 2).Draw(t, "pid")
			for _, e := range events[from:min(from+rapid.IntRange(1, 60).Draw(t, "length"), len(events))] {
				e.PID = pid
				tr.Append(e)
			}
		}
		fumble(t, &tr)
	})
}

func TestHostileNamesStayTextInEveryPane(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tr := new(trace.Trace)
		kinds := append([]trace.Kind{trace.KindLoad, trace.KindLoad, trace.KindBind, trace.KindRequest}, trace.Kinds()...)
		for _, kind := range rapid.SliceOfN(rapid.SampledFrom(kinds), 20, 60).Draw(t, "kinds") {
			data := kind.New()
			tracetest.Draw(t, data)
			tr.Append(trace.Event{PID: 1, Data: data})
			if b, ok := data.(*trace.Bind); ok {
				w := new(trace.Walk)
				tracetest.Draw(t, w)
				w.Symbol = b.Symbol
				tr.Append(trace.Event{PID: 1, Data: w})
			}
		}
		u := newUser(t, timeline.Replay(tr), 140, 40)
		u.Timeline().Seek(rapid.IntRange(0, tr.Len()).Draw(t, "seq"))
		for key := range strings.FieldsSeq("f 1 2 3 4 5 6 7 8 9 tab") {
			u.keys(key).checkShape()
			u.keys("enter").checkShape()
			u.keys("ctrl+l L").checkShape()
		}
		u.keys("p").checkShape()
	})
}

func TestTracesOfTheFirstReleaseOpenInEveryPane(t *testing.T) {
	for _, path := range []string{"../testdata/version1.ldtrace", "../testdata/version1-crash.ldtrace.gz"} {
		tr, err := trace.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		for seq := tr.Len() - 1; seq > 0; seq -= tr.Len()/8 + 1 {
			u := newUser(t, timeline.Replay(tr), 100, 30)
			u.Timeline().Seek(seq)
			for key := range strings.FieldsSeq("enter 1 2 L 3 L 4 5 enter 6 7 8 9 ! p f") {
				u.keys(key).checkShape()
			}
		}
	}
}

func TestEveryPaneAtEverySmallSize(t *testing.T) {
	u := onTour(t).keys("m i i i")
	for pane := range strings.FieldsSeq("1 2 3 L 4 5 6 7 8 9 ?") {
		u.keys(pane)
		for width := range 24 {
			for height := range 12 {
				u.resize(width, height).checkShape()
			}
		}
	}
}

func TestNoColourLosesNoMeaning(t *testing.T) {
	u := onTour(t).goTo("bind:greet")
	coloured := u.screen()
	u.send(tea.ColorProfileMsg{Profile: colorprofile.ASCII})
	if u.screen() != coloured || strings.Contains(u.styled(), "8;5;") {
		t.Fatalf("want the same text without colour:\n%q", u.styled())
	}
	u.sees("[2 GOT]").sees("┏ Events").sees("RUN").sees("▸◆", "greet", "just now").sees("○", "farewell", "not yet")
}
