package views

import "ldtui/trace/words"

// experimenter hands a finding's experiment to whoever can start the program again.
type experimenter struct {
	dialog *dialog
	runner *runner
	begin  func(flags []string) error
}

func (e experimenter) Experiment(flags []string) {
	if e.begin == nil {
		e.dialog.warn("This run cannot be repeated from here. Try: ldtui " + words.Command(flags...) + " PROGRAM")
		return
	}
	e.runner.whenStopped(true, func() {
		if err := e.begin(flags); err != nil {
			e.dialog.fail(err)
		}
	})
}
