package lesson

import (
	"fmt"
	"regexp"
	"slices"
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
		recording, err := l.recording()
		if err != nil {
			t.Fatalf("%s: %v; run go generate", l.ID, err)
		}
		said := fmt.Append(nil, recording.printed)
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
	c.Expect(lessons[1].points[0].heading.text)
	c.Press("end space")
	c.Expect("Lessons on dynamic linking")
	c.Press("space")
	c.Expect(lessons[2].points[0].heading.text)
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
	c.Expect("$ " + l.targets[0].command.text)
	c.Press("esc")
	c.Expect(l.points[0].heading.text)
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

func TestEscapeKeepsThePlace(t *testing.T) {
	c := attend(t, nil, recorded())
	c.Press("enter space space esc")
	c.Expect("at 3/")
	c.Press("down enter esc up enter")
	c.Expect(" 3/", all(t)[0].points[2].heading.text)
}

func TestGoingToAPoint(t *testing.T) {
	l := lessonCalled(t, "lazy-binding")
	c := attend(t, l, recorded())
	c.Press("g 1 2 enter")
	c.Expect(" 12/", l.points[11].heading.text)
	c.Press("g up esc")
	c.Expect(" 12/")
	c.Press("g up enter")
	c.Expect(" 11/")
}

func TestHelpGivesTheLessonsKeys(t *testing.T) {
	c := attend(t, lessonCalled(t, "dlopen"), recorded())
	c.Press("?")
	c.Expect("The keys of a lesson", "the next point", "choose a point")
	c.Press("esc")
	c.Expect(" 1/")
}

func TestTheProcessAnswersAQuestion(t *testing.T) {
	l := lessonCalled(t, "callback")
	c := attend(t, l, recorded())
	for key, verdict := range map[string]string{"1": "✗ Not 1. The process", "2": "✓ Right. The process"} {
		c.Press("home space")
		c.Expect("Does its dlopen of the plugin work?", "1  Yes")
		c.Press(key)
		c.Expect(" 3/", verdict, "answers: 2, No, it returns NULL")
	}

	o := recorded()
	o.NoQuestions = true
	c = attend(t, l, o)
	for range 2 {
		c.Press("space")
		if strings.Contains(c.See(80, 24), "answer") {
			t.Errorf("a question shows:\n%s", c.See(80, 24))
		}
	}
}

func TestEveryLessonAsks(t *testing.T) {
	for _, l := range all(t) {
		asking := slices.DeleteFunc(slices.Clone(l.points), func(pt point) bool { return pt.question == nil })
		if len(asking) < 1 || len(asking) > 2 {
			t.Errorf("%s asks %d questions", l.ID, len(asking))
		}
	}
}
