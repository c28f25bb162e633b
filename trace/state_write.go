package trace

import (
	"cmp"
	"math"
	"slices"
)

// applyWrites marks the slots that have been written since they were set up or bound.
func (s State) applyWrites(id ObjectID, slots []GOTSlot) {
	relocated := s.space.latest(topic{ofRelocation, uint32(id)}, s.limit)
	for e, w := range Each[*Write](s.t.list(s.space.runs(topic{ofWrites, uint32(id)}, math.MaxInt32)...)) {
		// One that was noticed at a stop had been made before the event at which it stopped.
		if e.Seq > s.limit && (w.Seen() || e.Time != s.Event().Time) {
			return
		}
		i, found := slices.BinarySearchFunc(slots, w.Slot, func(g GOTSlot, addr uint64) int { return cmp.Compare(g.Addr, addr) })
		if found && e.Seq > max(relocated, slots[i].Seq) {
			slots[i].Write, slots[i].Written = w, e.Seq
		}
	}
}
