package pair

import (
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"ldtui/trace/diff"
	"ldtui/trace/words"
	"ldtui/views"
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// Variant gives a program as it would be started with some more flags.
type Variant func(flags []string) (timeline.Target, error)

// Experiment runs the debugger on a program until the user quits. A finding's
// experiment opens as a second run, beside a replay of the first.
func Experiment(variant Variant, options views.Options) error {
	if err := views.NeedTerminal(); err != nil {
		return err
	}
	e, err := newExperimenter(variant, options)
	if err != nil {
		return err
	}
	return views.Run(e)
}

// experimenter is a debugger, which gives way to the pair during an experiment.
type experimenter struct {
	*views.Debugger
	variant Variant
	trial   *screen
	size    tea.WindowSizeMsg
	err     error // from ending the trials so far
}

func newExperimenter(variant Variant, options views.Options) (*experimenter, error) {
	tl, err := variant.start(nil)
	if err != nil {
		return nil, err
	}
	e := &experimenter{variant: variant}
	options.Experiment = e.begin
	e.Debugger = views.New(tl, options)
	return e, nil
}

func (v Variant) start(flags []string) (*timeline.Timeline, error) {
	target, err := v(flags)
	if err != nil {
		return nil, err
	}
	return timeline.Start(target)
}

func (e *experimenter) begin(flags []string) error {
	tl, err := e.variant.start(flags)
	if err != nil {
		return err
	}
	names := [2]string{"A as it ran", "B experiment"}
	e.trial = newScreen(names, [2]*timeline.Timeline{e.Timeline().Replay(), tl}, views.Options{})
	e.trial.experiment, e.trial.leave = words.Command(flags...), e.end
	e.trial.show("", "")
	e.trial.Draw(e.size.Width, e.size.Height)
	return nil
}

func (e *experimenter) end() { e.err, e.trial = errors.Join(e.err, e.trial.Close()), nil }

// Close implements [views.Screen].
func (e *experimenter) Close() error {
	if e.trial != nil {
		e.end()
	}
	return errors.Join(e.err, e.Debugger.Close())
}

// Update implements [views.Screen].
func (e *experimenter) Update(msg tea.Msg) tea.Cmd {
	var trialCmd tea.Cmd
	if size, ok := msg.(tea.WindowSizeMsg); ok {
		e.size = size
	}
	if e.trial != nil {
		trialCmd = e.trial.Update(msg)
		switch msg.(type) {
		case tea.KeyMsg, tea.MouseMsg, tea.PasteMsg:
			return trialCmd
		}
	}
	return tea.Batch(trialCmd, e.Debugger.Update(msg))
}

// Draw implements [views.Screen].
func (e *experimenter) Draw(width, height int) string {
	if e.trial != nil {
		return e.trial.Draw(width, height)
	}
	return e.Debugger.Draw(width, height)
}

// conclude compares an experiment with its run, once both are there in full.
func (s *screen) conclude() {
	run, experiment := s.sides[0].Timeline(), s.sides[1].Timeline()
	if s.experiment != "" && !s.compared && !experiment.Alive() && run.Newest().Process().Exit != nil {
		s.compared, s.differences = true, diff.Compare(run.Trace(), experiment.Trace())
		s.show(pane.Output, "")
	}
}

// experimentSentence says what is being tried, and at the end what came of it.
func (s *screen) experimentSentence() string {
	flags := ui.Accent.Of(text.Safe(s.experiment))
	run, experiment := s.sides[0].Timeline(), s.sides[1].Timeline()
	before, after := run.Newest().Process().Exit, experiment.State().Process().Exit
	switch {
	case s.at <= first:
		return fmt.Sprintf("Press c to run the program again, or n to step it, with %s", flags)
	case after == nil || experiment.Alive() || experiment.Cursor() < experiment.Head():
		return ""
	case before == nil:
		return fmt.Sprintf("It ends (%s) with %s", text.Ending(after), flags)
	case before.Status != 0 && after.Status == 0:
		return (ui.Good | ui.Bold).Of("The run succeeds") + " with " + flags
	case before.Status == after.Status:
		return (ui.Warn|ui.Bold).Format("The ending is the same (%s)", text.Ending(after)) + " with " + flags
	}
	return (ui.Warn|ui.Bold).Format("The ending changes (%s)", text.Ending(after)) + " with " + flags
}
