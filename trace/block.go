package trace

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
)

var errChecksum = fmt.Errorf("%w (a checksum does not match)", ErrDamaged)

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
	b.buf = slices.Grow(b.buf, max(room, 2*blockSize))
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

// blockReader checks and decompresses blocks.
type blockReader struct {
	in      *bufio.Reader
	version uint32
	sum     uint32
	body    bytes.Buffer
	block   []byte
}

// newBlockReader reads a file's preamble. The file may be gzipped, as bug trackers ask.
func newBlockReader(r io.Reader) (*blockReader, error) {
	b := &blockReader{in: bufio.NewReaderSize(r, blockSize)}
	if start, _ := b.in.Peek(2); string(start) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(b.in)
		if err != nil {
			return nil, readError(err)
		}
		b.in = bufio.NewReaderSize(unpacked, blockSize)
	}
	var preamble [preambleSize]byte
	n, err := io.ReadFull(b.in, preamble[:])
	b.sum = checksum(0, preamble[:preambleSize-4])
	b.version = binary.LittleEndian.Uint32(preamble[len(magic):])
	switch {
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%w: it is empty", ErrNotTrace)
	case bytes.HasPrefix(preamble[:], []byte("PK\x03\x04")):
		return nil, fmt.Errorf("%w, but a zip archive; unpack it first", ErrNotTrace)
	case !strings.HasPrefix(magic, string(preamble[:min(n, len(magic))])):
		return nil, ErrNotTrace
	case err != nil:
		return nil, readError(err)
	case b.version > Version:
		// Its checksum is not ours to judge: a later version may move it.
		return nil, fmt.Errorf("%w: it has format version %d, and this ldtui reads up to %d", ErrNewer, b.version, Version)
	case b.sum != binary.LittleEndian.Uint32(preamble[preambleSize-4:]):
		return nil, errChecksum
	}
	return b, nil
}

// next gives a block, valid until the next call, or nil at the end of the file.
func (b *blockReader) next() ([]byte, error) {
	var frame [frameSize]byte
	if _, err := io.ReadFull(b.in, frame[:]); err != nil {
		return nil, readError(err)
	}
	b.sum = checksum(b.sum, frame[:8])
	if b.sum != binary.LittleEndian.Uint32(frame[8:]) {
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
		return nil, readError(err)
	}
	if checksum(0, b.body.Bytes()) != binary.LittleEndian.Uint32(frame[4:]) {
		return nil, errChecksum
	}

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
	_, err := b.in.Peek(1)
	switch {
	case err == nil:
		return fmt.Errorf("%w (other data follows its end)", ErrDamaged)
	case errors.Is(err, io.EOF):
		return nil
	}
	return readError(err)
}

func readError(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return ErrCut
	case corrupt, errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return fmt.Errorf("%w (it does not unzip)", ErrDamaged)
	}
	return err
}
