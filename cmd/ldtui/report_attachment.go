package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/text"
)

// attachmentMark is the comment in an attachment's gzip header, by which one is known to be only a copy.
const attachmentMark = "ldtui report --attach"

// checkAttachment refuses a name under which something other than an earlier attachment would be lost.
func checkAttachment(name, source string) error {
	if !strings.HasSuffix(name, ".gz") {
		return fmt.Errorf("--attach writes a gzip file, so its name must end in .gz, unlike %q", name)
	}
	old, err := os.Stat(name)
	if err != nil || old.Size() == 0 {
		return nil // creating it will say what is wrong
	}
	if original, err := os.Stat(source); err == nil && os.SameFile(old, original) {
		return fmt.Errorf("--attach would replace %s, the trace that it copies; choose another name", text.Safe(name))
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if unpacked, err := gzip.NewReader(file); err != nil || unpacked.Comment != attachmentMark {
		return fmt.Errorf("%s exists and is no earlier attachment; choose another name, or remove it first", text.Safe(name))
	}
	return nil
}

// writeAttachment writes a gzipped copy of a trace, without the names of home folders.
func writeAttachment(name string, f *trace.File, homes words.Homes) error {
	file, err := os.Create(name)
	if err != nil {
		return fmt.Errorf("cannot write the attachment: %w", err)
	}
	packed, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // the level is valid
	packed.Comment = attachmentMark
	header := f.Header
	header.Home = ""
	w := trace.NewWriter(packed, header)
	var last trace.Event
	for _, last = range f.Select(trace.Filter{}) {
		last.Data = trace.Rewrite(last.Data, homes.Hide)
		if w.Write(last) != nil {
			break
		}
	}
	if f.Incomplete != nil {
		last.Data = &trace.Gap{What: "the rest of the run", Why: "this is a copy of a trace that is " + f.Incomplete.Error()}
		_ = w.Write(last) // Close tells of a failure
	}
	if err := errors.Join(w.Close(), packed.Close(), file.Close()); err != nil {
		return errors.Join(fmt.Errorf("cannot write the attachment: %w", err), os.Remove(name))
	}
	return nil
}
