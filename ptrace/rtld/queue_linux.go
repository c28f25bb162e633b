package rtld

import "slices"

type queue struct {
	items []queued
	head  int
	none  queued
}

func (q *queue) len() int { return len(q.items) - q.head }

// push grows a long queue at once to all that is usually needed, because each step
// costs fresh pages.
func (q *queue) push(item queued) {
	const long = 256
	if len(q.items) == long {
		q.items = slices.Grow(q.items, maxQueued)
	}
	q.items = append(q.items, item)
}

func (q *queue) oldest() *queued { return &q.items[q.head] }

func (q *queue) batches() (all []*batch) {
	for _, item := range q.items[q.head:] {
		if item.batch != nil {
			all = append(all, item.batch)
		}
	}
	return all
}

// newest returns the last item, or an empty one.
func (q *queue) newest() *queued {
	if q.len() == 0 {
		return &q.none
	}
	return &q.items[len(q.items)-1]
}

func (q *queue) pop() queued {
	item := q.items[q.head]
	if q.head++; q.head == len(q.items) || q.head >= maxQueued && q.head >= q.len() {
		q.items, q.head = q.items[:copy(q.items, q.items[q.head:])], 0
	}
	return item
}

// spares keeps used values, whose memory is cheaper than fresh pages.
type spares[T any] []*T

func (s *spares[T]) take() (value *T) {
	if n := len(*s); n > 0 {
		value, *s = (*s)[n-1], (*s)[:n-1]
		return value
	}
	return new(T)
}

func (s *spares[T]) put(value *T) { *s = append(*s, value) }
