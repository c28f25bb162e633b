package source

import (
	"cmp"

	"ldtui/elf/search"
	"ldtui/trace"
)

// Stack is a stack that is yet to get its lines. Many events may have the same one.
type Stack struct {
	trace.Stack
	Code []Code // for each frame
	// Release is called once, on the stage's goroutine, when the files are needed no more.
	Release func()

	done  chan struct{}
	found trace.Stack
}

// Code is where a frame's instruction lies in its file.
type Code struct {
	File     *File  // nil if there is none, or it cannot be read
	Addr     uint64 // without the load bias
	Bias     uint64
	Paths    []string // of the file, in Root
	Root     search.Root
	NameOnly bool // its lines are not worth the time
}

func (s *Stack) finished() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (s *Stack) letGo() {
	s.Release()
	s.Code, s.Release = nil, nil
}

func (s *Stack) lookUp() {
	s.found.Incomplete = s.Incomplete
	for i, frame := range s.Frames {
		place := s.Code[i].place()
		if frame.Function == "" && place.symbol != "" {
			frame.Function, frame.Offset = place.symbol, place.offset+frame.Addr-s.Code[i].Bias-s.Code[i].Addr
		}
		for n, line := range place.lines {
			frame.File, frame.Line = line.File, line.Number
			if n < len(place.lines)-1 {
				at := trace.Location{Addr: frame.Addr, Object: frame.Object, Function: cmp.Or(line.Function, "?")}
				s.found.Frames = append(s.found.Frames, trace.Frame{Location: at, File: line.File, Line: line.Number, Inlined: true})
			}
		}
		s.found.Frames = append(s.found.Frames, frame)
	}
}
