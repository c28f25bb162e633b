package ui

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	"charm.land/lipgloss/v2"
)

// Binding is what some keys do. The hints and the help are made from these.
type Binding struct {
	key.Binding
	Detail string           // for the help
	Do     func(key string) // gets the key that was pressed
}

// Bind gives a meaning to keys, which have spaces between them. A hint shows the
// first with the label; a binding without a label is only in the help.
func Bind(keys, label, detail string, do func()) Binding {
	return BindEach(keys, label, detail, func(string) { do() })
}

// BindEach is [Bind] for keys that do different things.
func BindEach(keys, label, detail string, do func(key string)) Binding {
	all := strings.Fields(keys)
	return Binding{key.NewBinding(key.WithKeys(all...), key.WithHelp(keyName(all[0]), label)), detail, do}
}

// Hint gives a binding that only tells of a key.
func Hint(key, label string) Binding { return Bind(key, label, "", func() {}) }

// As shows the binding's keys as something shorter.
func (b Binding) As(shown string) Binding {
	b.SetHelp(shown, b.Help().Desc)
	return b
}

// KeyNames gives the keys as the help lists them.
func (b Binding) KeyNames() string {
	if b.Help().Key != keyName(b.Keys()[0]) {
		return b.Help().Key
	}
	var names []string
	for _, key := range b.Keys() {
		names = append(names, keyName(key))
	}
	return strings.Join(names, " ")
}

var arrows = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}

func keyName(key string) string { return cmp.Or(arrows[key], key) }

// KeyMap is the keys of a screen, or of a part of one.
type KeyMap []Binding

// Find gives the first enabled binding of a key.
func (m KeyMap) Find(key string) (Binding, bool) {
	for _, b := range m {
		if b.Enabled() && slices.Contains(b.Keys(), key) {
			return b, true
		}
	}
	return Binding{}, false
}

// Press does what a key means, and reports whether it means anything.
func (m KeyMap) Press(key string) bool {
	b, ok := m.Find(key)
	if ok {
		b.Do(key)
	}
	return ok
}

// Pick gives the bindings of some keys, in their order.
func (m KeyMap) Pick(keys ...string) (picked KeyMap) {
	for _, key := range keys {
		if b, ok := m.Find(key); ok {
			picked = append(picked, b)
		}
	}
	return picked
}

func (m KeyMap) labelled() (all []key.Binding) {
	for _, b := range m {
		if b.Enabled() && b.Help().Desc != "" {
			all = append(all, b.Binding)
		}
	}
	return all
}

func newHelp() help.Model {
	keys, labels := (Accent | Bold).Gloss(), Muted.Gloss()
	return help.Model{
		ShortSeparator: "  ", FullSeparator: "  ",
		Styles: help.Styles{ShortKey: keys, ShortDesc: labels, FullKey: keys, FullDesc: labels},
	}
}

// Hints gives a line of as many labelled keys as fit the width. The last two always show.
func (m KeyMap) Hints(width int) string {
	all, view := m.labelled(), newHelp()
	kept := max(len(all)-2, 0)
	last := view.ShortHelpView(all[kept:])
	view.SetWidth(max(width-lipgloss.Width(last+view.ShortSeparator), 1))
	return Join(view.ShortSeparator, strings.TrimSpace(view.ShortHelpView(all[:kept])), last)
}

// Summary sets every labelled key in as many columns as fit the width.
func (m KeyMap) Summary(width int) []string {
	const leastColumnWidth = 16
	all := m.labelled()
	for columns := max(width/leastColumnWidth, 1); ; columns-- {
		view := newHelp().FullHelpView(slices.Collect(slices.Chunk(all, (len(all)+columns-1)/columns)))
		if columns == 1 || lipgloss.Width(view) <= width {
			return Lines(view)
		}
	}
}

// ListKeys gives the keys that move through a list, of which page rows show.
func ListKeys(page func() int, move func(rows int)) KeyMap {
	const far = 1 << 30
	rows := func(by int) func() { return func() { move(by) } }
	halfPages := func(by int) func() { return func() { move(by * max(page(), 2) / 2) } }
	return KeyMap{
		Bind("down j", "", "down", rows(1)),
		Bind("up k", "", "up", rows(-1)),
		Bind("pgdown ctrl+f", "", "a page down", halfPages(2)),
		Bind("pgup ctrl+b", "", "a page up", halfPages(-2)),
		Bind("ctrl+d", "", "half a page down", halfPages(1)),
		Bind("ctrl+u", "", "half a page up", halfPages(-1)),
		Bind("home g", "", "first row", rows(-far)),
		Bind("end G", "", "last row", rows(far)),
	}
}
