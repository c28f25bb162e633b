package lesson

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"ldtui/trace"
	"ldtui/views/timeline"
)

var recordIn = flag.String("record", "", "remake the recordings, building in this `folder`, whose name they will show")

// TestRemakeRecordings is what `go generate` runs. Being a test keeps it out of the binary.
func TestRemakeRecordings(t *testing.T) {
	if *recordIn == "" {
		t.Skip("it needs -record")
	}
	must(t, os.MkdirAll(*recordIn, 0o777))
	for _, l := range all(t) {
		t.Run(l.ID, func(t *testing.T) {
			dir := filepath.Join(*recordIn, l.ID)
			must(t, os.Mkdir(dir, 0o777))
			t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
			s, err := l.build(t.Context(), dir, launch)
			must(t, err)
			p := newPlayer(l, s)
			t.Cleanup(func() { must(t, p.close()) })
			must(t, p.playThrough())
			save(t, p, filepath.Join(l.folder, recordingFolder))
		})
	}
}

func save(t *testing.T, p *player, folder string) {
	must(t, os.RemoveAll(folder))
	must(t, os.Mkdir(folder, 0o777))
	for name, take := range p.takes {
		// Whoever explores the recording can go on to the end of each run.
		tl := take.Timeline()
		tl.Forward(func(trace.Event) bool { return false })
		must(t, finish(tl).Err)
		must(t, saveTrace(tl, filepath.Join(folder, name+traceSuffix)))
	}
	file, err := os.Create(filepath.Join(folder, notesFile))
	must(t, err)
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "\t")
	encoder.SetEscapeHTML(false)
	must(t, errors.Join(encoder.Encode(notes{digest(p.lesson), p.stage.printed}), file.Close()))
}

func saveTrace(tl *timeline.Timeline, path string) error {
	t := &trace.Trace{Header: tl.Trace().Header}
	t.Header.Kernel, t.Header.Home = "Linux", ""
	for _, e := range tl.Snapshot() {
		t.Append(e)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(t.Save(file), file.Close())
}
