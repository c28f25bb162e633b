package trace

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/s2"
)

var errChecksum = fmt.Errorf("%w (a checksum does not match)", ErrDamaged)

// Read reads a trace. If the file is cut short, damaged or too large, it gives
// the events of the whole blocks before that point, and sets [Trace.Incomplete].
// When there are none, that is its error.
func Read(r io.Reader) (*Trace, error) {
	blocks, err := newBlockReader(r)
	if err != nil {
		return nil, err
	}

	t := new(Trace)
	err = t.readBlocks(blocks)
	switch {
	case err == nil:
		return t, nil
	case !errors.Is(err, ErrCut) && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrTooLarge):
		return nil, err
	case t.Len() == 0:
		return nil, fmt.Errorf("%w before its first event", err)
	}
	t.Incomplete = fmt.Errorf("%w after event %d", err, t.Len()-1)
	return t, nil
}

func (t *Trace) readBlocks(blocks *blockReader) error {
	d := decoder{threads: map[[2]int]struct{}{}}
	var granted int64
	var events []Event
	for {
		block, err := blocks.next()
		if err != nil || block == nil {
			return err
		}
		allowed := min(freeMemory+maxExpansion*blocks.size, maxMemory)
		d.budget, granted = d.budget+allowed-granted, allowed
		d.start(block)
		// A block counts whole or not at all.
		for events = events[:0]; d.more(); {
			if !d.header(&t.Header) {
				events = append(events, d.event())
			}
		}
		if d.err != nil {
			return d.err
		}
		for _, e := range events {
			if t.Append(e); t.processes[len(t.processes)-1].image().depth > maxForkDepth {
				return fmt.Errorf("%w (more than %d generations of fork without an exec)", ErrTooLarge, maxForkDepth)
			}
		}
	}
}

// blockReader checks and decompresses blocks.
type blockReader struct {
	in    *bufio.Reader
	sum   uint32
	size  int64 // of the blocks so far
	body  bytes.Buffer
	block []byte
}

func newBlockReader(r io.Reader) (*blockReader, error) {
	b := &blockReader{in: bufio.NewReader(r)}
	var preamble [preambleSize]byte
	n, err := io.ReadFull(b.in, preamble[:])
	b.sum = checksum(0, preamble[:preambleSize-4])
	version := binary.LittleEndian.Uint32(preamble[len(magic):])
	switch {
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%w: it is empty", ErrNotTrace)
	case bytes.HasPrefix(preamble[:], []byte("\x1f\x8b")), bytes.HasPrefix(preamble[:], []byte("PK\x03\x04")):
		// Bug trackers make people wrap their attachments.
		return nil, fmt.Errorf("%w, but a gzip or zip archive; unpack it first", ErrNotTrace)
	case !strings.HasPrefix(magic, string(preamble[:min(n, len(magic))])):
		return nil, ErrNotTrace
	case err != nil:
		return nil, cutAtEOF(err)
	case version > Version:
		// Its checksum is not ours to judge: a later version may move it.
		return nil, fmt.Errorf("%w: it has format version %d, and this ldtui reads version %d", ErrNewer, version, Version)
	case b.sum != binary.LittleEndian.Uint32(preamble[preambleSize-4:]):
		return nil, errChecksum
	}
	return b, nil
}

// next gives a block, valid until the next call, or nil at the end of the file.
func (b *blockReader) next() ([]byte, error) {
	var frame [frameSize]byte
	if _, err := io.ReadFull(b.in, frame[:]); err != nil {
		return nil, cutAtEOF(err)
	}
	if b.sum = checksum(b.sum, frame[:8]); b.sum != binary.LittleEndian.Uint32(frame[8:]) {
		return nil, errChecksum
	}
	errBlockSize := func() error { return fmt.Errorf("%w (a block is over %d MiB)", ErrTooLarge, maxBlock>>20) }
	size := int64(binary.LittleEndian.Uint32(frame[:]))
	if size == 0 {
		return nil, b.end()
	}
	if size > maxBlock {
		return nil, errBlockSize()
	}
	b.body.Reset()
	if _, err := io.CopyN(&b.body, b.in, size); err != nil {
		return nil, cutAtEOF(err)
	}
	if checksum(0, b.body.Bytes()) != binary.LittleEndian.Uint32(frame[4:]) {
		return nil, errChecksum
	}
	b.size += frameSize + size

	expanded, err := s2.DecodedLen(b.body.Bytes())
	if expanded > maxBlock {
		return nil, errBlockSize()
	}
	if err == nil {
		b.block, err = s2.Decode(b.block[:cap(b.block)], b.body.Bytes())
	}
	if err != nil || expanded == 0 {
		return nil, errMalformed
	}
	return b.block, nil
}

func (b *blockReader) end() error {
	if _, err := b.in.Peek(1); err == nil {
		return fmt.Errorf("%w (other data follows its end)", ErrDamaged)
	}
	return nil
}

func cutAtEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCut
	}
	return err
}
