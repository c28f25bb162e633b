package trace

import "sync/atomic"

const (
	smallBlock   = 16 << 10 // writing one costs less than waking a thread for it
	queuedBlocks = 16       // how far the caller may run ahead of the disk
)

// blockQueue keeps compression and the disk out of a recorder's way.
type blockQueue struct {
	blocks      blockWriter
	full, empty chan []byte // nil until its goroutine starts
	done        chan struct{}
	err         atomic.Pointer[error]
}

// put stores a block, and returns room for the next.
func (q *blockQueue) put(block []byte) []byte {
	if len(block) == 0 || len(block) >= smallBlock || q.full != nil {
		return q.putLater(block)
	}
	q.store(block)
	return block[:0]
}

// putLater is put, and always leaves the work to another goroutine.
func (q *blockQueue) putLater(block []byte) []byte {
	if len(block) == 0 {
		return block
	}
	if q.full == nil {
		q.full, q.empty, q.done = make(chan []byte, queuedBlocks), make(chan []byte, queuedBlocks+2), make(chan struct{})
		go q.drain()
	}
	q.full <- block
	select {
	case empty := <-q.empty:
		return empty
	default:
		return nil
	}
}

func (q *blockQueue) drain() {
	defer close(q.done)
	for block := range q.full {
		q.store(block)
		q.empty <- block[:0]
	}
}

// close stores what is queued, and then the end of the file.
func (q *blockQueue) close() {
	if q.full != nil {
		close(q.full)
		<-q.done
	}
	q.store(nil)
}

// store writes a block, unless an earlier one has failed.
func (q *blockQueue) store(block []byte) {
	if q.failure() == nil {
		if err := q.blocks.write(block); err != nil {
			q.err.Store(&err)
		}
	}
}

func (q *blockQueue) failure() error {
	if err := q.err.Load(); err != nil {
		return *err
	}
	return nil
}
