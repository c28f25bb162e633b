package console

import (
	"bufio"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

func open(t *testing.T, keepAll bool) *Console {
	t.Helper()
	c, err := Open(keepAll, func() {})
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan struct{})
	go func() {
		defer close(served)
		c.Serve()
	}()
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
		<-served
	})
	return c
}

func paint(width, height int, chunks ...Chunk) []string {
	return new(Painter).Paint(chunks, width, height).Lines
}

func TestOutputIsPlacedBetweenEvents(t *testing.T) {
	c := open(t, false)
	for seq := range 100 {
		fmt.Fprintf(c.TTY, "%d,", seq)
		c.Stamp(seq)
	}
	if got := paint(80, 5, Before(c.Chunks(), 3)...); !slices.Equal(got, []string{"0,1,2,3,"}) {
		t.Errorf("by event 3 the screen is %q", got)
	}
}

func TestKeysAndAnswersReachTheProgram(t *testing.T) {
	c := open(t, false)
	fmt.Fprint(c.TTY, "ab\x1b[6n")
	c.Stamp(0)
	c.Press(vt.KeyPressEvent{Code: 'x', Text: "x"})
	c.Paste("yz")
	c.Press(vt.KeyPressEvent{Code: vt.KeyEnter})
	if got, err := bufio.NewReader(c.TTY).ReadString('\n'); got != "\x1b[1;3Rxyz\n" {
		t.Errorf("the program read %q, %v", got, err)
	}
}

func TestAProgramThatNeverReadsHoldsNothingUp(t *testing.T) {
	c := open(t, false)
	for range 2 * inputBacklog {
		c.Paste(strings.Repeat("x", 99) + "\n")
	}
	fmt.Fprint(c.TTY, "done")
	c.Stamp(0)
	if !strings.Contains(tail(c.Chunks()), "done") {
		t.Error("output stopped")
	}
}

func TestResizeReachesTheProgram(t *testing.T) {
	c := open(t, false)
	c.Resize(50, 12)
	if rows, columns, err := pty.Getsize(c.TTY); rows != 12 || columns != 50 {
		t.Errorf("got %d×%d, %v", columns, rows, err)
	}
}

func TestFullScreenProgram(t *testing.T) {
	c := open(t, false)
	fmt.Fprint(c.TTY, "before\x1b[?1049h\x1b[2;3Hmenu")
	c.Stamp(0)
	if p, ok := c.FullScreen(); !ok || !slices.Equal(p.Lines, []string{"", "  menu"}) {
		t.Errorf("got %q, %v", p.Lines, ok)
	}
}

func TestLongOutputShowsItsEnd(t *testing.T) {
	var chunks []Chunk
	for i := range 50_000 {
		chunks = append(chunks, Chunk{Text: fmt.Sprintln("line", i)})
	}
	lines := paint(20, 5, chunks...)
	if n := len(lines); n < scrollback || lines[n-2] != "line 49999" {
		t.Errorf("got %d lines, ending %q", n, lines[n-2:])
	}
}

func FuzzPaint(f *testing.F) {
	for _, seed := range []string{
		"\x1b]0;title\a", "\x1b]8;;file:///x\alink", "a\u009b2J\u202e", "\x1b[31m漢\b\x1b[6n", "\x1b[?1049h\x1b[9;9r\x1b[5L", "\xff\x1bP",
	} {
		f.Add(seed, uint8(10), uint8(3))
	}
	colours := regexp.MustCompile("\x1b\\[[0-9;:]*m")
	f.Fuzz(func(t *testing.T, output string, width, height uint8) {
		for _, line := range paint(int(width%40), int(height%8), Chunk{Text: output}) {
			if strings.ContainsFunc(colours.ReplaceAllString(line, ""), unicode.IsControl) {
				t.Fatalf("%q gets through", line)
			}
		}
	})
}

func TestOnlyOutputThatWillBeSavedIsHeldWhole(t *testing.T) {
	for _, keepAll := range []bool{false, true} {
		c := open(t, keepAll)
		fmt.Fprint(c.TTY, "first", strings.Repeat("\x00", keepLimit+1<<16))
		c.Stamp(0)
		if kept := strings.HasPrefix(c.Chunks()[0].Text, "first"); kept != keepAll {
			t.Errorf("with keepAll %v, the start is kept: %v", keepAll, kept)
		}
	}
}
