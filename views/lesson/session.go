package lesson

import (
	"context"
	"errors"
	"os"

	"ldtui/views/guard"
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

	dir     string
	cancel  context.CancelFunc
	built   chan struct{} // closed once nothing more is written to dir, and the next two are set
	live    setup
	failure error // why that will not do
}

// open begins a session, and its build.
func open(l *Lesson, o Options, first int) *session {
	ctx, cancel := context.WithCancel(context.Background())
	s := &session{lesson: l, wanted: first, asking: !o.NoQuestions, guesses: map[int]int{}, cancel: cancel, built: make(chan struct{})}
	s.failure = o.NotLive
	if s.failure == nil {
		s.dir, s.failure = temporaryFolder()
	}
	guard.Go(func() {
		defer close(s.built)
		if s.failure == nil {
			s.live, s.failure = l.dryRun(ctx, s.dir, o.Launch, nil)
		}
	})
	return s
}

// begin shows the first point, or the one that the user has asked for during the build.
func (s *session) begin() error {
	if s.failure != nil {
		return s.playRecording(s.failure)
	}
	s.player = newPlayer(s.lesson, s.live)
	return s.seek(s.wanted)
}

// seek goes to a point. If the live run lets it down, the recording takes over.
func (s *session) seek(at int) error {
	s.wanted = min(max(at, 0), len(s.lesson.points)-1)
	if s.player == nil {
		return nil
	}
	err := s.player.seek(s.wanted)
	if err != nil && s.notLive == nil {
		return s.playRecording(errors.Join(err, s.player.close()))
	}
	return s.lesson.explain(err)
}

func (s *session) playRecording(why error) error {
	recording, err := s.lesson.fallBack(why)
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
