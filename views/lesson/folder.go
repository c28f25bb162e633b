package lesson

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"ldtui/views/text"
)

//go:embed lessons
var library embed.FS

const (
	libraryFolder   = "lessons"
	scriptFile      = "lesson.txt"
	recordingFolder = "recording"

	maxFiles = 1000
	maxBytes = 32 << 20 // of all the files together
)

// All gives ldtui's own lessons, in the order of teaching.
func All() ([]*Lesson, error) {
	folders, err := library.ReadDir(libraryFolder)
	if err != nil {
		return nil, err
	}
	lessons := make([]*Lesson, len(folders))
	for i, folder := range folders {
		l := new(Lesson)
		_, l.ID, _ = strings.Cut(folder.Name(), "-") // after its number
		if l.files, err = fs.Sub(library, path.Join(libraryFolder, folder.Name())); err != nil {
			return nil, err
		}
		if err := errors.Join(l.read(), l.Mistakes()); err != nil {
			return nil, err
		}
		lessons[i] = l
	}
	return lessons, nil
}

// Open reads the lesson in a folder, which may also be named by its script. It runs
// nothing. See [Lesson.Mistakes] before playing it.
func Open(dir string) (*Lesson, error) {
	if strings.EqualFold(filepath.Base(dir), scriptFile) {
		dir = filepath.Dir(dir)
	}
	whole, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &Lesson{ID: text.Safe(filepath.Base(whole)), files: os.DirFS(dir), dir: dir}
	if err := l.read(); err != nil {
		return nil, fmt.Errorf("cannot read the lesson in %s: %w", dir, err)
	}
	return l, nil
}

func (l *Lesson) read() error {
	top, err := fs.ReadDir(l.files, ".")
	if err != nil {
		return errors.Unwrap(err)
	}
	i := slices.IndexFunc(top, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), scriptFile) })
	if i < 0 {
		return errors.New("it has no " + scriptFile + "; `ldtui demo dlopen --export DIR` writes one to start from")
	}
	if err := l.readFiles(); err != nil {
		return err
	}
	i = slices.IndexFunc(l.sources, func(s source) bool { return s.name == top[i].Name() })
	if i < 0 {
		return errors.New("its " + scriptFile + " is not a file")
	}
	l.script = l.sources[i].data
	l.sources = slices.Delete(l.sources, i, i+1)
	l.parse(decode(l.script))
	// What `make` has left in the folder is built afresh.
	l.sources = slices.DeleteFunc(l.sources, func(s source) bool {
		return slices.ContainsFunc(l.targets, func(t target) bool { return path.Clean(t.file) == s.name })
	})
	return nil
}

func (l *Lesson) readFiles() error {
	room := int64(maxBytes)
	return fs.WalkDir(l.files, ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case e.IsDir() && (name == recordingFolder || isClutter(name)):
			return fs.SkipDir
		}
		info, err := fs.Stat(l.files, name)
		if isClutter(name) || errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			return nil
		} else if err != nil {
			return err
		}
		room -= info.Size()
		if room < 0 || len(l.sources) == maxFiles {
			return fmt.Errorf("it has more than %d files or %d MiB; give the lesson a folder of its own", maxFiles, maxBytes>>20)
		}
		data, err := fs.ReadFile(l.files, name)
		s := source{name: norm.NFC.String(name), data: string(data), executable: info.Mode()&0o100 != 0}
		if shown := decode(s.data); !strings.Contains(shown, "\x00") {
			s.text = shown
		}
		l.sources = append(l.sources, s)
		return err
	})
}

// isClutter holds for what an editor, git or a handout leaves in a folder.
func isClutter(name string) bool {
	return strings.HasPrefix(path.Base(name), ".") || strings.HasSuffix(name, "~") || path.Ext(name) == ".html"
}

// decode gives text the one form that it has however an editor saved it. Bytes that are not UTF-8 stay.
func decode(data string) string {
	decoded, _, _ := transform.String(unicode.BOMOverride(transform.Nop), data) // neither can fail
	if utf8.ValidString(decoded) {
		decoded = norm.NFC.String(decoded)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(decoded)
}
