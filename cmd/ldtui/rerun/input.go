// Package rerun has the streams of a program that is run several times, one run after another.
package rerun

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/charmbracelet/x/term"
)

// maxKept is the most input that is kept from a pipe.
const maxKept = 256 << 20

// Input gives each run the same standard input.
type Input struct {
	source *os.File
	runs   int
	offset int64 // at which a file stood; -1 for a source that cannot be rewound

	chunks <-chan []byte // what a pipe has yet to give
	kept   [][]byte
	size   int
}

// NewInput reads nothing before the first run.
func NewInput(source *os.File) *Input {
	offset, err := source.Seek(0, io.SeekCurrent)
	if err != nil {
		offset = -1
	}
	return &Input{source: source, offset: offset}
}

// IsTerminal reports whether only the first run gets any input.
func (in *Input) IsTerminal() bool { return term.IsTerminal(in.source.Fd()) }

// Next gives the input of the next run. The caller calls done when that run is over.
func (in *Input) Next() (file *os.File, done func(), err error) {
	in.runs++
	switch {
	case in.IsTerminal() && in.runs == 1:
		return in.source, func() {}, nil
	case in.IsTerminal():
		file, err = os.Open(os.DevNull)
		return file, func() { _ = file.Close() }, err
	case in.offset >= 0:
		_, err = in.source.Seek(in.offset, io.SeekStart)
		return in.source, func() {}, err
	case in.size > maxKept:
		return nil, nil, fmt.Errorf("the input is over %d MiB, too much to repeat; put it in a file, and use --stdin", maxKept>>20)
	}
	return in.pipe()
}

func (in *Input) pipe() (*os.File, func(), error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	if in.chunks == nil {
		in.chunks = chunksOf(in.source)
	}
	over, fed := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(fed)
		defer write.Close()
		in.feed(write, over)
	}()
	return read, func() {
		close(over)
		_ = write.Close() // ends a write that the program never read. The other end is open still, so there is no SIGPIPE
		<-fed
		_ = read.Close()
	}, nil
}

// feed writes what earlier runs were given, and then goes on with the source.
func (in *Input) feed(to io.Writer, over <-chan struct{}) {
	for _, chunk := range in.kept {
		if _, err := to.Write(chunk); err != nil {
			return
		}
	}
	for {
		select {
		case chunk, more := <-in.chunks:
			if !more {
				return
			}
			in.size += len(chunk)
			if in.size <= maxKept {
				in.kept = append(in.kept, chunk)
			}
			if _, err := to.Write(chunk); err != nil {
				return
			}
		case <-over:
			return
		}
	}
}

// chunksOf reads on a goroutine of its own, because a source may stay open and silent for ever.
func chunksOf(source io.Reader) <-chan []byte {
	chunks := make(chan []byte)
	go func() {
		defer close(chunks)
		buffer := make([]byte, 64<<10)
		for {
			n, err := source.Read(buffer)
			if n > 0 {
				chunks <- bytes.Clone(buffer[:n])
			}
			if err != nil {
				return
			}
		}
	}()
	return chunks
}
