// Package pane holds what the debugger's panels show. A pane is a type with its own
// state, in a file of its own. Those with a tab have a row in the table below.
package pane

import (
	"slices"
	"strconv"

	"ldtui/trace"
	"ldtui/views/ui"
)

// ID is the name on a pane's tab.
type ID string

// tabs lists the main panel's panes in the order of their keys. Until the user picks
// one, each comes up by itself at its kinds of event.
var tabs = []struct {
	id      ID
	create  func() Pane
	follows []trace.Kind
}{
	{Maps, create[mapsPane], kinds(trace.KindExec, trace.KindMmap, trace.KindMprotect, trace.KindMunmap, trace.KindLoad, trace.KindUnload)},
	{GOT, create[gotPane], kinds(trace.KindRelocate, trace.KindBind, trace.KindWrite, trace.KindStep, trace.KindMain)},
	{Symbols, create[symbolsPane], nil},
	{Search, create[searchPane], kinds(trace.KindRequest, trace.KindSearch, trace.KindReuse)},
	{Calls, create[callsPane], kinds(trace.KindEnter, trace.KindDlopen, trace.KindDlsym, trace.KindDlclose, trace.KindDlerror)},
	{Time, create[timePane], kinds(trace.KindInit, trace.KindFini, trace.KindRoutine, trace.KindReturn, trace.KindExit)},
	{Findings, create[findingsPane], nil},
	{Output, create[outputPane], kinds(trace.KindOutput)},
	{Memory, create[memoryPane], nil},
}

func create[T any]() Pane { return any(new(T)).(Pane) }

func kinds(all ...trace.Kind) []trace.Kind { return all }

// IDs lists the panes that have a tab, in the order of their keys.
func IDs() (ids []ID) {
	for _, tab := range tabs {
		ids = append(ids, tab.id)
	}
	return ids
}

// New gives a fresh pane, for one run.
func (id ID) New() Pane { return tabs[slices.Index(IDs(), id)].create() }

// Pane is what a panel shows.
type Pane interface {
	// Content is called again after every message, and whenever the scene changes.
	Content(Scene) *Content
}

// KeysOf gives the keys of a pane that has some of its own. Pressed in another pane, they bring it up.
func KeysOf(p Pane, s Scene) ui.KeyMap {
	if keyed, ok := p.(interface{ Keys(Scene) ui.KeyMap }); ok {
		return keyed.Keys(s)
	}
	return nil
}

// Tabbed is a pane whose tab tells whether it has something to show.
type Tabbed interface {
	TabStyle(Scene) ui.Style
}

// Host is what a pane may ask of the screen.
type Host interface {
	// Selected gives the row that is selected in the panel that has the keys.
	Selected() (row int, ok bool)
	// Open puts a sheet over the panels.
	Open(*Sheet)
	// Show brings up a pane, and Pin chooses the object that the panes are about.
	Show(ID)
	Pin(trace.ObjectID)
	// Seek moves the cursor to an event.
	Seek(seq int)
	// Jump is Seek, and Visit is Show and Pin, in a way that escape undoes.
	Jump(seq int)
	Visit(ID, trace.ObjectID)

	// Experiment opens the run beside another with more flags.
	Experiment(flags []string)

	Ask(ui.Question)
	// Say shows a message until the next key.
	Say(style ui.Style, message string)
	// Background runs work off the screen's goroutine, and then what it returns on it.
	Background(work func() (apply func()))
}

// Picker gives the binding of the digits that pick a pane.
func Picker(pick func(ID)) ui.Binding {
	var digits, names string
	for i, tab := range tabs {
		digits, names = ui.Join(" ", digits, strconv.Itoa(i+1)), ui.Join(", ", names, string(tab.id))
	}
	return ui.BindEach(digits, "panes", names, func(key string) { pick(tabs[key[0]-'1'].id) }).As("1-" + strconv.Itoa(len(tabs)))
}
