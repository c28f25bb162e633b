// Package views is ldtui's screen: the debugger, and the loop that runs it in a terminal.
package views

import (
	"cmp"
	"context"
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"ldtui/views/guard"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// Debug runs the debugger on a live process until the user quits.
func Debug(target timeline.Target, options Options) error {
	if err := NeedTerminal(); err != nil {
		return err
	}
	tl, err := timeline.Start(target)
	if err != nil {
		return err
	}
	return Run(New(tl, options))
}

// NeedTerminal fails unless standard output is a terminal.
func NeedTerminal() error {
	if !term.IsTerminal(os.Stdout.Fd()) || os.Getenv("TERM") == "dumb" {
		return errors.New("the screen needs a terminal; without one, use `ldtui record -- PROGRAM` and then `ldtui dump TRACE`")
	}
	return nil
}

// Screen is anything that [Run] can show: a [Debugger], or something made of them.
type Screen interface {
	// Update takes a message. A [tea.WindowSizeMsg] comes before any key.
	Update(tea.Msg) tea.Cmd
	// Draw gives a block of exactly that size, which may be empty.
	Draw(width, height int) string
	// Close ends whatever the screen has started.
	Close() error
}

// Run shows a screen until it quits or a signal ends ldtui. Then it restores the terminal, and closes the screen.
func Run(screen Screen) (err error) {
	defer func() { err = errors.Join(err, screen.Close()) }()
	if err := NeedTerminal(); err != nil {
		return err
	}
	job := jobControl{abandoned: make(chan struct{})}
	defer job.endOnSignals()()
	program := tea.NewProgram(&app{screen: screen}, tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond), tea.WithFilter(job.filter))
	defer guard.Terminal(func() { _ = program.ReleaseTerminal() })() // the panic is the error to show
	err = job.run(program)
	return cmp.Or(err, context.Cause(job.ended))
}

// framesPerSecond is as high as Bubble Tea goes. A frame waits for the next tick.
const framesPerSecond = 120

// app is the [tea.Model] that fits a screen to a terminal's size and colours.
type app struct {
	screen        Screen
	width, height int
	theme         ui.Theme // for its background
	mono          bool
}

func (a *app) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.BackgroundColorMsg:
		a.theme = ui.Light
		if msg.IsDark() {
			a.theme = ui.Dark
		}
	case tea.ColorProfileMsg:
		a.mono = msg.Profile <= colorprofile.ASCII
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	}
	if a.mono {
		ui.Mono.Use()
	} else {
		a.theme.Use()
	}
	return a, a.screen.Update(msg)
}

func (a *app) View() tea.View {
	return tea.View{Content: a.screen.Draw(a.width, a.height), AltScreen: true, MouseMode: tea.MouseModeCellMotion}
}
