package lesson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"

	"ldtui/trace"
	"ldtui/views/timeline"
)

// A recording is a trace of each run, and this file.
const (
	notesFile   = "notes.json"
	traceSuffix = ".ldtrace"
)

// notes is the part of a recording that no trace holds.
type notes struct {
	Inputs  string            `json:"inputs"` // a digest of what it was made from
	Printed map[string]string `json:"printed"`
}

func (l *Lesson) readNotes() (n notes, err error) {
	data, err := library.ReadFile(path.Join(l.folder, recordingFolder, notesFile))
	if err != nil {
		return n, err
	}
	err = json.Unmarshal(data, &n)
	return n, err
}

// recording gives the stage that needs no compiler and no process.
func (l *Lesson) recording() (stage, error) {
	n, err := l.readNotes()
	if err != nil {
		return stage{}, fmt.Errorf("the lesson %s has no recording: %w", l.ID, err)
	}
	return stage{n.Printed, func(r run) (*timeline.Timeline, error) {
		data, err := library.ReadFile(path.Join(l.folder, recordingFolder, r.name+traceSuffix))
		if err != nil {
			return nil, err
		}
		t, err := trace.Read(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		return timeline.Replay(t), nil
	}}, nil
}
