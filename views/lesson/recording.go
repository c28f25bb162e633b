package lesson

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/timeline"
)

// A recording is a trace of each run, and this file.
const notesFile = "notes.json"

// recordedFolder stands in a recording for the temporary folder that it was made in.
const recordedFolder = "/lesson"

// notes is the part of a recording that no trace holds.
type notes struct {
	Inputs  string            `json:"inputs"` // a digest of what it was made from
	Printed map[string]string `json:"printed"`
	Memory  readings          `json:"memory,omitempty"`
}

// digest identifies all that a lesson's recording depends on. Its words may change.
func (l *Lesson) digest() string {
	sum := sha256.New()
	for _, s := range l.shownSources() {
		fmt.Fprintln(sum, s.name, collapseSpaces(s.text))
	}
	for _, command := range l.commands() {
		fmt.Fprintln(sum, command.text)
	}
	for _, r := range l.runs {
		fmt.Fprintln(sum, r.name, r.written)
	}
	for _, p := range l.points {
		for _, m := range p.moves {
			fmt.Fprintln(sum, m.run, m.kind, m.call, m.tests, m.back)
		}
		for _, shown := range p.panes {
			if shown.kind == pane.Memory || shown.kind == lookupPane {
				fmt.Fprintln(sum, shown.run, shown.object, shown.symbol, shown.examine)
			}
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// fallBack gives the recording, for a lesson that cannot run. Without one, why it cannot is the error.
func (l *Lesson) fallBack(why error) (setup, error) {
	s, err := l.recording()
	if _, located := errors.AsType[mistake](why); err != nil && located {
		return s, errors.Join(l.explain(why), err)
	} else if err != nil {
		return s, fmt.Errorf("%w, and %w", why, err)
	}
	return s, nil
}

// recording gives the setup that runs no command and no process.
func (l *Lesson) recording() (setup, error) {
	var n notes
	data, err := fs.ReadFile(l.files, path.Join(recordingFolder, notesFile))
	remedy := "where it plays live, `" + words.Command("ldtui", "demo", "--record", l.dir) + "` makes one"
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return setup{}, errors.New("the lesson has no recording; " + remedy)
	case err != nil:
		return setup{}, err
	case json.Unmarshal(data, &n) != nil:
		return setup{}, errors.New("the lesson's recording is damaged; " + remedy)
	case n.Inputs != l.digest():
		return setup{}, errors.New("the lesson has changed since its recording; " + remedy)
	}
	return setup{printed: n.Printed, readings: n.Memory, start: func(r run) (*timeline.Timeline, error) {
		data, err := fs.ReadFile(l.files, path.Join(recordingFolder, r.name+trace.Extension))
		if err != nil {
			return nil, fmt.Errorf("its recording cannot be read (%w); %s", err, remedy)
		}
		t, err := trace.Read(bytes.NewReader(data))
		if err != nil {
			return nil, fmt.Errorf("its recording is %w; %s", err, remedy)
		}
		return timeline.Replay(t), nil
	}}, nil
}

// Record plays the lesson unseen, and writes its recording into its folder. It gives that recording's path.
func (l *Lesson) Record(ctx context.Context, launch Launcher) (string, error) {
	if l.dir == "" {
		return "", errors.New("this lesson comes with its recording; --export it to make one of your own")
	}
	folder := filepath.Join(l.dir, recordingFolder)
	old, _ := os.ReadDir(folder)
	for _, e := range old {
		if e.Name() != notesFile && path.Ext(e.Name()) != trace.Extension {
			return "", fmt.Errorf("%s holds %s, which is no part of a recording; move that away first", folder, e.Name())
		}
	}
	var files []source
	if err := l.playLive(ctx, launch, func(p *player) (err error) {
		if p.at == len(l.points)-1 {
			files, err = p.record()
		}
		return err
	}); err != nil {
		return "", l.explain(err)
	}
	for _, e := range old {
		if err := os.Remove(filepath.Join(folder, e.Name())); err != nil {
			return "", err
		}
	}
	return folder, writeNew(folder, files)
}

// record gives the files of a recording of what has been played.
func (p *player) record() ([]source, error) {
	homes := words.Homes{os.Getenv("HOME")}
	hide := func(s string) string { return homes.Hide(strings.ReplaceAll(s, p.setup.dir, recordedFolder)) }
	n := notes{Inputs: p.lesson.digest(), Printed: map[string]string{}, Memory: readings{}}
	for command, output := range p.setup.printed {
		n.Printed[command] = hide(output)
	}
	for i, r := range p.readings {
		n.Memory[i] = trace.Rewrite(r, hide)
	}
	var files []source
	for _, r := range p.lesson.runs {
		t, err := p.start(r.name)
		if err != nil {
			return nil, err
		}
		data, err := recordToEnd(t.Timeline(), hide)
		if err != nil {
			return nil, err
		}
		files = append(files, source{name: r.name + trace.Extension, data: data})
	}
	var file strings.Builder
	err := text.WriteJSON(&file, n)
	return append(files, source{name: notesFile, data: file.String()}), err
}

// recordToEnd goes past the last point, so that whoever explores the recording can too.
func recordToEnd(tl *timeline.Timeline, hide func(string) string) (string, error) {
	tl.Move(timeline.Forwards, timeline.Never)
	if err := finish(tl).Err; err != nil {
		return "", err
	}
	hidden := &trace.Trace{Header: tl.Trace().Header}
	hidden.Header.Kernel, hidden.Header.Home = "Linux", ""
	for _, e := range tl.Snapshot() {
		e.Data = trace.Rewrite(e.Data, hide)
		hidden.Append(e)
	}
	var file strings.Builder
	err := hidden.Save(&file)
	return file.String(), err
}
