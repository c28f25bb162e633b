package main

import (
	"fmt"
	"os"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// statusLine tells a terminal how far some work has come, once it has proved slow.
type statusLine struct {
	next  time.Time
	shown bool
}

func (s *statusLine) show(format string, args ...any) {
	switch now := time.Now(); {
	case s.next.IsZero():
		s.next = now.Add(500 * time.Millisecond)
	case now.After(s.next) && term.IsTerminal(os.Stderr.Fd()):
		s.next, s.shown = now.Add(100*time.Millisecond), true
		fmt.Fprintf(os.Stderr, "\rldtui: %s%s", fmt.Sprintf(format, args...), ansi.EraseLineRight)
	}
}

// clear makes way for other output. The next show draws the line again.
func (s *statusLine) clear() {
	if s.shown {
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine)
		s.next, s.shown = time.Now(), false
	}
}
