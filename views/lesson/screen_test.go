package lesson

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"ldtui/trace"
)

func TestEveryLessonPlaysRecorded(t *testing.T) {
	for _, l := range all(t) {
		t.Run(l.ID, func(t *testing.T) {
			c := attend(t, l, recorded())
			c.Expect("◇ recording", "This is a recording, because the test wants one.")
			c.playToEnd()
		})
	}
}

func TestRecordingsAreFreshAndNeutral(t *testing.T) {
	private := regexp.MustCompile(`/(home|root|tmp|Users|var|opt|work)/`)
	for _, l := range all(t) {
		notes, err := l.readNotes()
		must(t, err)
		if notes.Inputs != digest(l) {
			t.Errorf("%s has changed since it was recorded; run go generate", l.ID)
		}
		recording, err := l.recording()
		must(t, err)
		said := fmt.Append(nil, notes)
		for _, r := range l.runs {
			tl, err := recording.start(r)
			must(t, err)
			said = fmt.Append(said, tl.Trace().Header)
			for _, e := range tl.Trace().Events() {
				said = fmt.Append(said, trace.Fields(e.Data))
			}
			if tl.Trace().OfKind(trace.KindExit).Len() != 1 {
				t.Errorf("the run %s of %s was not recorded to its end", r.name, l.ID)
			}
		}
		if found := private.Find(said); found != nil {
			t.Errorf("the recording of %s names a folder in %s", l.ID, found)
		}
	}
}

func TestPicker(t *testing.T) {
	lessons := all(t)
	c := attend(t, nil, recorded())
	for _, l := range lessons {
		c.Expect(l.ID, l.Title)
	}
	c.Press("down enter")
	c.Expect(lessons[1].points[0].heading)
	c.Press("end space")
	c.Expect("Lessons on dynamic linking")
	c.Press("space")
	c.Expect(lessons[2].points[0].heading)
	c.Press("esc")
	c.Expect("Lessons on dynamic linking")
}

func TestFilesShowEverySourceAndCommand(t *testing.T) {
	l := lessonCalled(t, "scope")
	c := attend(t, l, recorded())
	c.Press("v")
	everything := c.See(140, 100)
	for _, s := range l.sources {
		for _, line := range s.lines() {
			if !strings.Contains(everything, line) {
				t.Errorf("the files lack %q", line)
			}
		}
	}
	c.Press("end")
	c.Expect("$ " + l.targets[0].command)
	c.Press("esc")
	c.Expect(l.points[0].heading)
}

// exploreEveryPoint leaves the script at each point in turn, and comes back.
func (c class) exploreEveryPoint(keys string) {
	for i, p := range c.session.lesson.points {
		if i > 0 {
			c.Press("space")
		}
		c.checkPoint(p)
		c.Press(keys)
		c.Expect("Exploring", "Events")
	}
	c.Press("backspace")
	c.Expect("finish")
}

func TestExploringARecording(t *testing.T) {
	for _, keys := range []string{"enter", "c", "C", "r", "i i 4 / x esc"} {
		t.Run(keys, func(t *testing.T) {
			attend(t, lessonCalled(t, "lazy-binding"), recorded()).exploreEveryPoint(keys)
		})
	}
}

func TestSpaceInAPromptIsText(t *testing.T) {
	c := attend(t, lessonCalled(t, "dlopen"), recorded())
	c.Press("/ a space b backspace")
	c.Expect("Exploring")
}

func TestAKeyWithNoMeaningKeepsToTheScript(t *testing.T) {
	c := attend(t, lessonCalled(t, "dlopen"), recorded())
	c.Press(".")
	c.Expect("enter explore")
}
