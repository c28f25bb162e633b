package main

import (
	"io"
	"os"
	"sync"
	"time"
)

// lastOutputGrace is how long the trace stays open for output after the run. A
// surviving child can keep the pipes open for much longer.
const lastOutputGrace = 200 * time.Millisecond

// outputCopier puts pipes between the program and ldtui's own output, to keep what
// passes through.
type outputCopier struct {
	pipes []outputPipe
	ended chan struct{}
}

type outputPipe struct {
	fd                  int
	read, write, target *os.File
}

func (c *outputCopier) intercept(stdio *[3]*os.File) error {
	for fd := 1; fd <= 2; fd++ {
		read, write, err := os.Pipe()
		if err != nil {
			return err
		}
		c.pipes, stdio[fd] = append(c.pipes, outputPipe{fd, read, write, stdio[fd]}), write
	}
	return nil
}

// keeper is an io.Writer that adds to a session's events.
type keeper struct {
	tracee
	fd int
}

func (k keeper) Write(text []byte) (int, error) {
	k.Output(k.fd, string(text))
	return len(text), nil
}

func (c *outputCopier) start(s tracee) {
	var copying sync.WaitGroup
	for _, p := range c.pipes {
		copying.Go(func() {
			_, _ = io.Copy(io.MultiWriter(keeper{s, p.fd}, p.target), p.read)
			_ = p.read.Close() // the program learns of a closed target as it would have
		})
	}
	c.ended = make(chan struct{})
	go func() {
		copying.Wait()
		close(c.ended)
	}()
}

// drain waits a little for the output of a program that has ended.
func (c *outputCopier) drain() {
	for _, p := range c.pipes {
		_ = p.write.Close()
	}
	select {
	case <-c.ended:
	case <-time.After(lastOutputGrace):
	}
}

// wait returns when no process can write any more.
func (c *outputCopier) wait() { <-c.ended }
