package ui

import "slices"

// Hint is a key and what it does.
type Hint struct{ Key, Label string }

// Hints gives a line of as many hints as fit the width. The last two always show.
func Hints(width int, hints ...Hint) Line {
	parts := make([]Line, len(hints))
	for i, h := range hints {
		parts[i] = Concat((Accent | Bold).Of(h.Key), Muted.Of(" "+h.Label))
	}
	const kept = 2
	for len(parts) > kept && Join(Space(2), parts...).Width() > width {
		parts = slices.Delete(parts, len(parts)-kept-1, len(parts)-kept)
	}
	return Join(Space(2), parts...)
}

// RowsFor gives how far a key moves through a list of which page rows show. It is
// zero for any other key.
func RowsFor(key string, page int) int {
	const far = 1 << 30
	return map[string]int{"down": 1, "j": 1, "up": -1, "k": -1, "pgdown": page, "pgup": -page, "end": far, "home": -far}[key]
}
