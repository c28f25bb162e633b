package rerun

import (
	"os"
	"strings"
	"time"
)

const (
	maxLine = 300
	// drainTime is how long output is waited for from a child that has outlived the program.
	drainTime = time.Second
)

// Tail takes a program's output, and keeps its last line.
type Tail struct {
	Writer *os.File
	reader *os.File
	last   chan string
}

// NewTail returns a tail that has to be closed.
func NewTail() (*Tail, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	t := &Tail{Writer: writer, reader: reader, last: make(chan string)}
	go func() {
		var end []byte
		for buffer := make([]byte, 64<<10); ; {
			n, err := reader.Read(buffer)
			if err != nil {
				break
			}
			end = append(end[max(0, len(end)-maxLine):], buffer[max(0, n-maxLine):n]...)
		}
		text := strings.TrimSpace(string(end[max(0, len(end)-maxLine):]))
		t.last <- text[strings.LastIndexByte(text, '\n')+1:]
	}()
	return t, nil
}

// Close gives the last line that is not empty.
func (t *Tail) Close() string {
	defer t.reader.Close()
	_ = t.Writer.Close()
	_ = t.reader.SetReadDeadline(time.Now().Add(drainTime)) // every pipe takes one
	return <-t.last
}
