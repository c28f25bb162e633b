package trace

import "hash/maphash"

// Concerns reports whether an event names, in any field, an object that matches.
func Concerns(data Data, match func(ObjectID) bool) (found bool) {
	walk(data, nil, func(id ObjectID) { found = found || match(id) })
	return found
}

var digestSeed = maphash.MakeSeed()

// digestOfTexts hashes an event's kind and the texts in it.
func digestOfTexts(data Data) uint64 {
	digest := uint64(data.Kind())
	walk(data, func(text string) { digest = mix(digest, maphash.String(digestSeed, text)) }, nil)
	return digest
}

// walk shows each text and each object of an event to a function, which may be nil.
func walk(data Data, onText func(string), onObject func(ObjectID)) {
	data.fields(&walker{onText, onObject})
}

type walker struct {
	onText   func(string)
	onObject func(ObjectID)
}

func (w *walker) text(_ string, s *string) {
	if w.onText != nil {
		w.onText(*s)
	}
}

func (w *walker) number(_ string, f form, n uint64) uint64 {
	if f == asObject && n != 0 && w.onObject != nil {
		w.onObject(ObjectID(n))
	}
	return n
}

func (w *walker) location(_ string, at *Location) *Location {
	if at != nil {
		at.fields(w)
	}
	return at
}

func (*walker) beginList(_ string, length, _ int) int { return length }
func (*walker) beginItem()                            {}
func (*walker) endItem()                              {}
func (*walker) endList()                              {}
