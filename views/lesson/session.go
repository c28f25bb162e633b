package lesson

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	tea "charm.land/bubbletea/v2"
)

// Options say how lessons are played.
type Options struct {
	Launch Launcher
	// NotLive, if set, is why only recordings can be played. It completes
	// "This is a recording, because".
	NotLive error
}

// session is one lesson on the screen, from its build to the removal of its folder.
type session struct {
	lesson  *Lesson
	player  *player // nil while it is being built
	wanted  int     // the point to show; keys move it during the build too
	notLive error   // why the recording plays
	noticed int     // the point that gives that reason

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
func open(l *Lesson, o Options) (*session, tea.Cmd) {
	ctx, cancel := context.WithCancel(context.Background())
	s := &session{lesson: l, cancel: cancel, built: make(chan struct{})}
	result := rehearsed{session: s, err: o.NotLive}
	if result.err == nil {
		s.dir, result.err = temporaryFolder()
	}
	go func() {
		defer close(s.built)
		if result.err == nil {
			result.stage, result.err = l.rehearse(ctx, s.dir, o.Launch)
		}
	}()
	return s, func() tea.Msg {
		<-s.built
		return result
	}
}

func temporaryFolder() (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, "lesson")
	if err != nil {
		return "", fmt.Errorf("there is no temporary folder to build in (%w)", err)
	}
	return dir, nil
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
	return err
}

func (s *session) playRecording(why error) error {
	recording, err := s.lesson.recording()
	if err != nil {
		return errors.Join(why, err)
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
