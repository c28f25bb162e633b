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
	blockSize      = 64 << 10
	queuedBlocks   = 16 // how far the caller may run ahead of the disk
)

// Writer writes a trace as it happens. Another goroutine compresses and writes
// each block, so an error shows in a later call. It is not for concurrent use.
type Writer struct {
	enc    encoder
	header Header
	limit  int // the size at which the current block ends

	full, spare chan []byte
	done        chan struct{}
	err         atomic.Pointer[error]
	closed      bool
}

// NewWriter starts a trace. The caller must Close it, and then close out.
func NewWriter(out io.Writer, h Header) *Writer {
	w := &Writer{
		enc:    encoder{names: newNameTable(), home: h.Home},
		header: h,
		limit:  firstBlockSize,
		full:   make(chan []byte, queuedBlocks),
		spare:  make(chan []byte, queuedBlocks+2),
		done:   make(chan struct{}),
	}
	go w.drain(out)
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
	w.endBlock()
	return w.failure()
}

// Close writes what is left, and marks the trace as whole.
func (w *Writer) Close() error {
	if !w.closed {
		w.endBlock()
		w.closed = true
		close(w.full)
		<-w.done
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
	if len(w.enc.buf) == 0 {
		return
	}
	select {
	case w.full <- w.enc.buf:
	case <-w.done: // a write failed
	}
	select {
	case w.enc.buf = <-w.spare:
	default:
		w.enc.buf = make([]byte, 0, w.limit+w.limit/8)
	}
}

func (w *Writer) drain(out io.Writer) {
	defer close(w.done)
	if err := w.writeBlocks(out); err != nil {
		w.err.Store(&err)
	}
}

func (w *Writer) writeBlocks(out io.Writer) error {
	blocks, err := newBlockWriter(out)
	if err != nil {
		return err
	}
	for block := range w.full {
		if err := blocks.write(block); err != nil {
			return err
		}
		w.spare <- block[:0]
	}
	return blocks.write(nil)
}

// blockWriter compresses and frames blocks.
type blockWriter struct {
	out io.Writer
	sum uint32
	buf []byte
}

func newBlockWriter(out io.Writer) (*blockWriter, error) {
	preamble := binary.LittleEndian.AppendUint32([]byte(magic), Version)
	sum := checksum(0, preamble)
	if _, err := out.Write(binary.LittleEndian.AppendUint32(preamble, sum)); err != nil {
		return nil, err
	}
	return &blockWriter{out: out, sum: sum, buf: make([]byte, frameSize)}, nil
}

// write writes a block. An empty one ends the file.
func (b *blockWriter) write(block []byte) error {
	// Snappy makes a trace a third larger than zstd would, in less than half the time.
	if b.buf = b.buf[:frameSize]; len(block) > 0 {
		b.buf = roomFor(b.buf, s2.MaxEncodedLen(len(block)))
		b.buf = b.buf[:frameSize+len(s2.EncodeSnappy(b.buf[frameSize:cap(b.buf)], block))]
	}
	frame, body := b.buf[:frameSize], b.buf[frameSize:]
	if max(len(block), len(body)) > maxBlock {
		return fmt.Errorf("an event is %w: a trace allows %d MiB", ErrTooLarge, maxBlock>>20)
	}
	binary.LittleEndian.PutUint32(frame, uint32(len(body)))
	binary.LittleEndian.PutUint32(frame[4:], checksum(0, body))
	b.sum = checksum(b.sum, frame[:8])
	binary.LittleEndian.PutUint32(frame[8:], b.sum)
	_, err := b.out.Write(b.buf)
	return err
}
