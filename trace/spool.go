package trace

import (
	"bytes"
	"fmt"
	"os"
)

// spoolMemory is how much a Spool holds before it needs a temporary folder.
const spoolMemory = 32 << 20

// Spool holds a trace that has no file, so that [NewFile] can read it more than
// once. The zero value is empty.
type Spool struct {
	memory []byte
	file   *os.File // has no name
	size   int64
}

// Write appends to the spool.
func (s *Spool) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	if s.file == nil && s.size <= spoolMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if err := s.moveToFile(); err != nil {
			return 0, fmt.Errorf("a long trace needs room in a temporary folder, which TMPDIR can name: %w", err)
		}
	}
	return s.file.Write(p)
}

func (s *Spool) moveToFile() (err error) {
	s.file, err = os.CreateTemp("", "ldtui-*"+Extension)
	if err != nil {
		return err
	}
	if err := os.Remove(s.file.Name()); err != nil {
		return err
	}
	_, err = s.file.Write(s.memory)
	s.memory = nil
	return err
}

// Size is how many bytes were written.
func (s *Spool) Size() int64 { return s.size }

// ReadAt implements [io.ReaderAt].
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(p, offset)
}

// Close frees the spool's room on the disk.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
