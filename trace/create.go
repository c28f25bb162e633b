package trace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Extension ends the name of a trace file.
const Extension = ".ldtrace"

// ErrWouldOverwrite is the refusal of [Create] to replace a file.
var ErrWouldOverwrite = errors.New("exists and is not a trace; choose another name, or remove it first")

// Create opens a file to write a trace to. It replaces an earlier trace or an
// empty file, and writes to a pipe or a character device, but refuses any other file.
func Create(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if err := emptyTrace(f); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// emptyTrace truncates a file that holds a trace, and fails if it holds anything else.
func emptyTrace(f *os.File) error {
	info, err := f.Stat()
	switch {
	case err != nil:
		return err
	case info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0, info.Mode().IsRegular() && info.Size() == 0:
		return nil
	case !info.Mode().IsRegular() || !startsAsTrace(f.Name()):
		return fmt.Errorf("%s %w", f.Name(), ErrWouldOverwrite)
	}
	return f.Truncate(0)
}

func startsAsTrace(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == magic
}

// CreateNew makes a file in the working directory under a name that was not in
// use, such as "curl-20260131-094500.ldtrace". Its Name method gives that name.
func CreateNew(program string) (*os.File, error) {
	const maxStem = 64
	stem := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("+-.", r) {
			return r
		}
		return '_'
	}, filepath.Base(program))
	// A leading dot would hide the file, and a dash make it an option.
	stem = strings.TrimLeft(stem[:min(len(stem), maxStem)], ".-")
	if stem == "" {
		stem = "run"
	}
	stem += time.Now().Format("-20060102-150405")
	for name, n := stem, 2; ; name, n = fmt.Sprintf("%s-%d", stem, n), n+1 {
		f, err := os.OpenFile(name+Extension, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return f, err
		}
	}
}

// Save writes the events so far as a whole trace, to a file from [Create] or
// [CreateNew] for instance.
func (t *Trace) Save(out io.Writer) error { return Save(out, t.Header, t.events) }

// Save writes some events as a whole trace.
func Save(out io.Writer, header Header, events []Event) error {
	w := NewWriter(out, header)
	for _, e := range events {
		if w.Write(e) != nil {
			break // Close returns the error
		}
	}
	return w.Close()
}
