package verify

import (
	"cmp"
	"regexp"
)

// outcome is how a run ended.
type outcome struct {
	timedOut bool
	ending   string // the program's status or signal, unless that is 0
	fatal    string // the last crash, or complaint with which a loader ended a process
	lastLine [2]string
	unsteady struct { // it differs between runs of the program as it is
		ending, fatal bool
		lastLine      [2]bool
	}
}

// failed also counts a program that exits with 0 after a fault has ended one of its children.
func (o outcome) failed() bool { return o.timedOut || o.ending != "" || o.fatal != "" }

func (o outcome) cures(failure outcome) bool {
	onlyAChild := !failure.timedOut && failure.ending == ""
	return !o.timedOut && o.ending == "" && (!onlyAChild || o.fatal == "")
}

// keepCommon stops comparing whatever differs in a repeat of the same run.
func (o *outcome) keepCommon(again outcome) {
	o.unsteady.ending = o.unsteady.ending || o.ending != again.ending || o.timedOut != again.timedOut
	o.unsteady.fatal = o.unsteady.fatal || !alike(o.fatal, again.fatal)
	for i := range o.lastLine {
		o.unsteady.lastLine[i] = o.unsteady.lastLine[i] || !alike(o.lastLine[i], again.lastLine[i])
	}
}

func (o outcome) matches(other outcome) bool {
	before := o.unsteady
	o.keepCommon(other)
	return o.unsteady == before
}

var numbers = regexp.MustCompile(`0x[0-9a-f]+|[0-9]{4,}|[0-9]+(:[0-9]+)+|\b[0-9]+\.[0-9]+ ?m?s\b`)

// alike overlooks addresses, process IDs and times.
func alike(a, b string) bool {
	return numbers.ReplaceAllString(a, "") == numbers.ReplaceAllString(b, "")
}

func (o outcome) brief() string {
	switch {
	case o.timedOut:
		return "did not end in time"
	case o.ending != "":
		return "ended with " + o.ending
	case o.fatal != "":
		return "ended with status 0, but lost a process"
	}
	return "succeeded"
}

func (o outcome) describe() string {
	if detail := cmp.Or(o.fatal, o.lastLine[1], o.lastLine[0]); detail != "" {
		return o.brief() + " (" + detail + ")"
	}
	return o.brief()
}
