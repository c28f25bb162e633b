package trace

import "hash/maphash"

// Concerns reports whether an event names, in any field, an object that matches.
func Concerns(data Data, match func(ObjectID) bool) (found bool) {
	eachName(data, nil, func(id ObjectID) { found = found || match(id) })
	return found
}

var digestSeed = maphash.MakeSeed()

// digestOfTexts hashes an event's kind and the texts in it.
func digestOfTexts(data Data) uint64 {
	digest := uint64(data.Kind())
	eachName(data, func(text string) { digest = mix(digest, maphash.String(digestSeed, text)) }, nil)
	return digest
}

// eachName shows each text and each object of an event to a function, which may be nil.
func eachName(data Data, onText func(string), onObject func(ObjectID)) {
	data.fields(&nameVisitor{onText, onObject})
}

type nameVisitor struct {
	onText   func(string)
	onObject func(ObjectID)
}

func (w *nameVisitor) text(_ string, s *string) {
	if w.onText != nil {
		w.onText(*s)
	}
}

func (w *nameVisitor) number(_ string, f form, n uint64) uint64 {
	if f == asObject && n != 0 && w.onObject != nil {
		w.onObject(ObjectID(n))
	}
	return n
}

func (w *nameVisitor) location(_ string, at *Location) *Location {
	if at != nil {
		at.fields(w)
	}
	return at
}

func (*nameVisitor) beginList(_ string, length, _ int) int { return length }
func (*nameVisitor) beginItem()                            {}
func (*nameVisitor) endItem()                              {}
func (*nameVisitor) endList()                              {}
