package trace

import "slices"

// minBacklog is the fewest edits between two checkpoints of a journal.
const minBacklog = 64

// journal is a set that events add to and take from, readable as of any event.
// It keeps every edit, and a checkpoint whenever the edits since the last one
// outnumber its contents. So a read costs about the size of the set, and the
// checkpoints together take no more room than twice the edits.
type journal[T any] struct {
	// settle reduces edits to the set that they leave, itself a list of edits.
	// It may reuse its argument.
	settle func([]T) []T

	parent *journal[T] // whose state as of forked is this one's start
	forked int

	seqs        []int32
	edits       []T
	checkpoints timeline[[]T]
	baseCost    int // of reading the set as of the last checkpoint or the fork
	backlog     int // edits since then
}

func (j *journal[T]) fork(seq int) journal[T] {
	return journal[T]{settle: j.settle, parent: j, forked: seq, baseCost: j.baseCost + j.backlog + 1}
}

// add records an event's one edit.
func (j *journal[T]) add(seq int, edit T) {
	j.seqs, j.edits = append(j.seqs, int32(seq)), append(j.edits, edit)
	j.backlog++
	if j.backlog >= max(minBacklog, j.baseCost) {
		set := slices.Clone(j.at(seq))
		j.checkpoints.set(seq, set)
		j.baseCost, j.backlog = len(set), 0
	}
}

func (j *journal[T]) at(seq int) []T {
	var parts [][]T // newest first
	for from := j; from != nil; from, seq = from.parent, from.forked {
		edits := from.edits[:len(upTo(from.seqs, seq))]
		if c, ok := from.checkpoints.at(seq); ok {
			parts = append(parts, edits[len(upTo(from.seqs, c.seq)):], c.value)
			break
		}
		parts = append(parts, edits)
	}
	slices.Reverse(parts)
	return j.settle(slices.Concat(parts...))
}
