package lesson

import (
	"context"
	"errors"
	"os"

	"ldtui/views/guard"

	tea "charm.land/bubbletea/v2"
)

// Options say how lessons are played.
type Options struct {
	Launch Launcher
	// NotLive, if set, is why only recordings can be played. It completes
	// "This is a recording, because".
	NotLive error
	// NoQuestions leaves out the questions, and their answers.
	NoQuestions bool
}

// session is one lesson on the screen, from its build to the removal of its folder.
type session struct {
	lesson  *Lesson
	player  *player // nil while it is being built
	wanted  int     // the point to show; keys move it during the build too
	notLive error   // why the recording plays
	noticed int     // the point that gives that reason

	asking  bool
	guesses map[int]int // the choice that was picked, by the point that asked

	dir    string
	cancel context.CancelFunc
	built  chan struct{} // closed once nothing more is written to dir
}

// rehearsed is the message that ends a session's build.
type rehearsed struct {
	session *session
	stage   stage
	err     error
}

// open begins a session, and gives the command that waits for its build.
func open(l *Lesson, o Options, first int) (*session, tea.Cmd) {
	ctx, cancel := context.WithCancel(context.Background())
	s := &session{lesson: l, wanted: first, asking: !o.NoQuestions, guesses: map[int]int{}, cancel: cancel, built: make(chan struct{})}
	result := rehearsed{session: s, err: o.NotLive}
	if result.err == nil {
		s.dir, result.err = temporaryFolder()
	}
	guard.Go(func() {
		defer close(s.built)
		if result.err == nil {
			result.stage, result.err = l.rehearse(ctx, s.dir, o.Launch)
		}
	})
	return s, func() tea.Msg {
		<-s.built
		return result
	}
}

// begin shows the first point, or the one that the user has asked for meanwhile.
func (s *session) begin(r rehearsed) error {
	if r.err != nil {
		return s.playRecording(r.err)
	}
	s.player = newPlayer(s.lesson, r.stage)
	return s.seek(s.wanted)
}

// seek goes to a point. If the live run lets it down, the recording takes over.
func (s *session) seek(at int) error {
	if s.wanted = min(max(at, 0), len(s.lesson.points)-1); s.player == nil {
		return nil
	}
	err := s.player.seek(s.wanted)
	if err != nil && s.notLive == nil {
		return s.playRecording(errors.Join(err, s.player.close()))
	}
	return s.lesson.explain(err)
}

func (s *session) playRecording(why error) error {
	recording, err := s.lesson.standIn(why)
	if err != nil {
		s.player = nil
		return err
	}
	s.player, s.notLive, s.noticed = newPlayer(s.lesson, recording), why, s.wanted
	return s.seek(s.wanted)
}

func (s *session) close() (err error) {
	s.cancel()
	<-s.built
	if s.player != nil {
		err = s.player.close()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}
