package trace

import (
	"encoding/binary"
	"io"
	"os"
	"slices"
	"time"
)

// Blocks start small and double, so that even a short trace that is cut keeps
// most of its events.
const (
	firstBlockSize = 1 << 10
	blockSize      = 64 << 10
	// blockRoom is seldom outgrown by the last event. What is not used of it is never touched.
	blockRoom = blockSize * 3 / 2
)

// Writer writes a trace as it happens. After the first few blocks, another goroutine
// compresses and writes each, so an error shows in a later call. It is not for
// concurrent use.
type Writer struct {
	header  Header
	enc     encoder
	objects objectTables
	batch   batch
	run     runWriter
	block   []byte
	limit   int // the size at which the block ends
	queue   *blockQueue
	closed  bool
	// reloads is set once a process has forked or unloaded an object. Until then no object is relocated
	// or initialized twice, so those shapes, which are most of a trace, need not be remembered.
	reloads bool
}

// batch is the whole events in the encoder's shape. They have one time and thread.
type batch struct {
	runKey
	time             time.Duration
	events           int
	shape, variables int  // the lengths of the encoder's
	unique           bool // no other will have its shape
}

// runKey is what the events of a run share.
type runKey struct {
	pid, tid int
	class    class
}

// NewWriter starts a trace. The caller must Close it, and then close out.
func NewWriter(out io.Writer, h Header) *Writer {
	w := &Writer{header: h, objects: objectTables{}, limit: firstBlockSize, queue: &blockQueue{blocks: newBlockWriter(out)}}
	w.enc.names.block = &w.block
	home := h.Home
	h.Home = ""
	w.writeHeader(h)
	w.enc.home = home
	w.endBlock()
	return w
}

// Write adds an event, whose Seq it ignores. It keeps nothing of it, so the caller
// may reuse the data. If reading the event panics, as a name in a mapped file that
// has shrunk does, that event is left out and the Writer stays usable.
func (w *Writer) Write(e Event) error {
	if w.closed {
		return os.ErrClosed
	}
	switch d := e.Data.(type) {
	case *Repeat:
		w.writeRepeat(e, d)
	case *Batch:
		w.writeBatch(e, d)
	default:
		w.write(&e)
	}
	if len(w.block)+w.run.size() >= w.limit {
		w.limit = min(2*w.limit, blockSize)
		w.endBlock()
		w.block = slices.Grow(w.block, blockRoom)
	}
	return w.queue.failure()
}

func (w *Writer) write(e *Event) {
	key, b := runKey{e.PID, e.TID, classOf(e.Data)}, &w.batch
	if b.runKey != key || b.time < e.Time || b.shape != len(w.enc.shape) {
		w.endBatch()
	}
	if b.events == 0 {
		b.runKey, b.time, w.enc.objects = key, max(b.time, e.Time), nil
		if key.class != classOutline { // which a reader must be able to read alone
			w.enc.objects = w.objects[e.PID]
		}
	}
	kind := e.Data.Kind()
	w.enc.add(byte(kind), e.Data)
	switch kind {
	case KindFork, KindUnload:
		w.reloads = true
	case KindBind, KindRelocate, KindRoutine, KindReturn, KindDuplicates:
		b.unique = !w.reloads
	default:
	}
	b.events, b.shape, b.variables = b.events+1, len(w.enc.shape), len(w.enc.variables)
	if key.class != classEager || b.events == MaxBatch {
		w.endBatch()
		w.objects.follow(e.PID, e.Data)
	}
}

// endBatch moves the batch into the run, and drops any half of a record after it.
func (w *Writer) endBatch() {
	switch shape := w.enc.shape[:w.batch.shape]; {
	case w.batch.events == 0:
	case w.batch.unique:
		w.addToRun(w.enc.names.store(shape))
	default:
		w.addToRun(w.enc.names.internShape(shape))
	}
	w.enc.reset()
	if w.enc.sawHome {
		w.enc.home, w.enc.sawHome = "", false
		w.writeHeader(w.header)
	}
	if w.enc.names.full() {
		w.endRun()
		w.enc.names.forget()
	}
}

func (w *Writer) addToRun(shape int) {
	b := &w.batch
	if w.run.runKey != b.runKey {
		w.endRun()
	}
	w.run.add(b, shape, w.enc.variables[:b.variables])
	b.events, b.shape, b.variables, b.unique = 0, 0, 0, false
}

func (w *Writer) writeHeader(h Header) {
	w.enc.add(headerKind, &h)
	shape := w.enc.names.internShape(w.enc.shape)
	w.enc.reset()
	w.endRun()
	w.block = binary.AppendUvarint(append(w.block, entryHeader), uint64(shape))
}

// endRun moves the run into the block, where the names that it needs are already.
func (w *Writer) endRun() { w.block = w.run.moveTo(w.block) }

func (w *Writer) endBlock() {
	w.endRun()
	w.block = w.queue.put(w.block)
}

// Flush ends the current block, so that its events outlast a killed recorder. It
// does not wait for the write.
func (w *Writer) Flush() error {
	if !w.closed {
		w.endBatch()
		w.endRun()
		w.block = w.queue.putLater(w.block)
	}
	return w.queue.failure()
}

// Close writes what is left, and marks the trace as whole.
func (w *Writer) Close() error {
	if !w.closed {
		w.closed = true
		w.endBatch()
		w.endBlock()
		w.queue.close()
	}
	return w.queue.failure()
}

// runWriter gathers consecutive events of one thread and class.
type runWriter struct {
	runKey
	events         int
	began, time    time.Duration // of the event before the run, and of its last
	shapes, values []byte
	shape          int    // the last
	nearby         uint64 // the last such variable
}

func (r *runWriter) size() int { return len(r.shapes) + len(r.values) }

func (r *runWriter) add(b *batch, shape int, variables []variable) {
	r.shapes = binary.AppendVarint(r.shapes, int64(shape-r.shape))
	r.values = binary.AppendUvarint(r.values, uint64(b.time-r.time))
	r.runKey, r.events, r.shape, r.time = b.runKey, r.events+b.events, shape, b.time
	for _, v := range variables {
		n := v.value
		if v.nearby {
			n, r.nearby = zigzag(n-r.nearby), n
		}
		r.values = binary.AppendUvarint(r.values, n)
	}
}

// moveTo appends the run to a block, and begins the next.
func (r *runWriter) moveTo(block []byte) []byte {
	if r.events == 0 {
		return block
	}
	block = append(block, entryRun+byte(r.class))
	block = binary.AppendVarint(block, int64(r.pid))
	block = binary.AppendVarint(block, int64(r.tid-r.pid))
	block = binary.AppendUvarint(block, uint64(r.events))
	block = binary.AppendUvarint(block, uint64(r.time-r.began))
	block = append(binary.AppendUvarint(block, uint64(len(r.shapes))), r.shapes...)
	block = append(binary.AppendUvarint(block, uint64(len(r.values))), r.values...)
	*r = runWriter{began: r.time, time: r.time, shapes: r.shapes[:0], values: r.values[:0]}
	return block
}
