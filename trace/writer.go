package trace

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
)

// Blocks start small and double, so that even a short trace that is cut keeps
// most of its events.
const (
	firstBlockSize = 1 << 10
	smallBlock     = 16 << 10 // writing one costs less than waking a thread for it
	blockSize      = 64 << 10
	queuedBlocks   = 16 // how far the caller may run ahead of the disk
)

// Writer writes a trace as it happens. After the first few blocks, another goroutine
// compresses and writes each, so an error shows in a later call. It is not for
// concurrent use.
type Writer struct {
	enc    encoder
	header Header
	limit  int // the size at which the current block ends

	blocks      blockWriter
	full, spare chan []byte // nil until that goroutine starts
	done        chan struct{}
	err         atomic.Pointer[error]
	closed      bool
}

// NewWriter starts a trace. The caller must Close it, and then close out.
func NewWriter(out io.Writer, h Header) *Writer {
	w := &Writer{enc: encoder{names: newNameTable(), home: h.Home}, header: h, limit: firstBlockSize, blocks: newBlockWriter(out)}
	h.Home = ""
	w.enc.header(&h)
	w.endBlock()
	return w
}

// Write adds an event, whose Seq it ignores. It keeps nothing of it, so the
// caller may reuse the data.
func (w *Writer) Write(e Event) error {
	if w.closed {
		return os.ErrClosed
	}
	w.enc.event(e)
	if w.enc.sawHome {
		w.enc.home, w.enc.sawHome = "", false
		w.enc.header(&w.header)
	}
	if len(w.enc.buf) >= w.limit {
		w.limit = min(2*w.limit, blockSize)
		w.endBlock()
	}
	return w.failure()
}

// Flush ends the current block, so that its events outlast a killed recorder. It
// does not wait for the write.
func (w *Writer) Flush() error {
	if len(w.enc.buf) > 0 {
		w.enc.buf = w.handOver(w.enc.buf)
	}
	return w.failure()
}

// Close writes what is left, and marks the trace as whole.
func (w *Writer) Close() error {
	if !w.closed {
		w.endBlock()
		if w.closed = true; w.full != nil {
			close(w.full)
			<-w.done
		}
		w.store(nil)
	}
	return w.failure()
}

func (w *Writer) failure() error {
	if err := w.err.Load(); err != nil {
		return *err
	}
	return nil
}

func (w *Writer) endBlock() {
	switch block := w.enc.buf; {
	case len(block) == 0:
	case len(block) < smallBlock && w.full == nil:
		w.store(block)
		w.enc.buf = block[:0]
	default:
		w.enc.buf = w.handOver(block)
	}
}

// handOver has a block stored by another goroutine, and returns room for the next.
func (w *Writer) handOver(block []byte) []byte {
	if w.full == nil {
		w.full, w.spare, w.done = make(chan []byte, queuedBlocks), make(chan []byte, queuedBlocks+2), make(chan struct{})
		go w.drain()
	}
	w.full <- block
	select {
	case spare := <-w.spare:
		return spare
	default:
		return make([]byte, 0, w.limit+w.limit/8)
	}
}

func (w *Writer) drain() {
	defer close(w.done)
	for block := range w.full {
		w.store(block)
		w.spare <- block[:0]
	}
}

// store writes a block, unless an earlier one has failed.
func (w *Writer) store(block []byte) {
	if w.failure() == nil {
		if err := w.blocks.write(block); err != nil {
			w.err.Store(&err)
		}
	}
}

// blockWriter compresses and frames blocks.
type blockWriter struct {
	out io.Writer
	sum uint32
	buf []byte // at first, the preamble
}

func newBlockWriter(out io.Writer) blockWriter {
	preamble := binary.LittleEndian.AppendUint32([]byte(magic), Version)
	sum := checksum(0, preamble)
	return blockWriter{out: out, sum: sum, buf: binary.LittleEndian.AppendUint32(preamble, sum)}
}

// write writes a block. An empty one ends the file.
func (b *blockWriter) write(block []byte) error {
	// Snappy makes a trace a third larger than zstd would, in less than half the time.
	room := frameSize + s2.MaxEncodedLen(len(block))
	b.buf = roomFor(b.buf, room)
	frame, body := b.buf[len(b.buf):][:frameSize], []byte(nil)
	if len(block) > 0 {
		body = s2.EncodeSnappy(frame[frameSize:room], block)
	}
	if max(len(block), len(body)) > maxBlock {
		return fmt.Errorf("an event is %w: a trace allows %d MiB", ErrTooLarge, maxBlock>>20)
	}
	binary.LittleEndian.PutUint32(frame, uint32(len(body)))
	binary.LittleEndian.PutUint32(frame[4:], checksum(0, body))
	b.sum = checksum(b.sum, frame[:8])
	binary.LittleEndian.PutUint32(frame[8:], b.sum)
	_, err := b.out.Write(b.buf[:len(b.buf)+frameSize+len(body)])
	b.buf = b.buf[:0]
	return err
}
