package console

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const (
	// keepLimit is how many bytes of output are held when no trace will want them all.
	keepLimit = 8 << 20
	// inputBacklog is how many writes may wait for a program that is not reading.
	inputBacklog = 1024
)

// Console is a pseudo-terminal with an emulator behind it, which answers the
// program's queries and encodes keys as the program has asked.
type Console struct {
	TTY *os.File // the program's end

	master  *os.File
	keepAll bool
	changed chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	chunks   []Chunk
	size     int
}

// Open makes a console. Output is stamped with the number of the next event,
// which seq gives. Unless keepAll is set, only the latest is held.
func Open(seq func() int, keepAll bool) (*Console, error) {
	master, tty, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot make a terminal for the program (is /dev/pts mounted?): %w", err)
	}
	c := &Console{TTY: tty, master: master, keepAll: keepAll, changed: make(chan struct{}, 1), emulator: vt.NewEmulator(1, 1)}
	c.emulator.SetScrollbackSize(1)
	c.Resize(80, 24)
	go c.readOutput(seq)
	go c.writeInput()
	return c, nil
}

func (c *Console) readOutput(seq func() int) {
	defer close(c.changed)
	buffer := make([]byte, 4096)
	for {
		n, err := c.master.Read(buffer)
		if err != nil {
			return
		}
		c.take(Chunk{seq(), string(buffer[:n])})
		select {
		case c.changed <- struct{}{}:
		default:
		}
	}
}

func (c *Console) take(chunk Chunk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = c.emulator.WriteString(chunk.Text) // fails only once it is closed
	c.chunks = append(c.chunks, chunk)
	for c.size += len(chunk.Text); c.size > keepLimit && !c.keepAll; c.chunks = c.chunks[1:] {
		c.size -= len(c.chunks[0].Text)
	}
}

// writeInput carries keys and answers to the program. The emulator blocks until
// they are read, so a program that never reads must not hold them up.
func (c *Console) writeInput() {
	backlog := make(chan []byte, inputBacklog)
	defer close(backlog)
	go func() {
		for input := range backlog {
			_, _ = c.master.Write(input) // fails only once the program is gone
		}
	}()
	buffer := make([]byte, 4096)
	for {
		n, err := c.emulator.Read(buffer)
		if err != nil {
			return
		}
		select {
		case backlog <- slices.Clone(buffer[:n]):
		default:
		}
	}
}

// Changed receives when there is new output, and is closed with the console.
func (c *Console) Changed() <-chan struct{} { return c.changed }

// Chunks gives the output so far.
func (c *Console) Chunks() []Chunk {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.chunks)
}

// FullScreen gives the picture of a program that is on the alternate screen,
// which the latest output alone cannot rebuild.
func (c *Console) FullScreen() (Picture, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.emulator.IsAltScreen() {
		return Picture{}, false
	}
	return photograph(c.emulator), true
}

// Resize sets the terminal's size. A change sends the program SIGWINCH.
func (c *Console) Resize(width, height int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if width < 2 || height < 1 || width == c.emulator.Width() && height == c.emulator.Height() {
		return
	}
	c.emulator.Resize(width, height)
	_ = pty.Setsize(c.master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}) // fails only once it is closed
}

// Press types a key.
func (c *Console) Press(key vt.KeyPressEvent) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.emulator.SendKey(key)
}

// Paste types text.
func (c *Console) Paste(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.emulator.Paste(text)
}

// Close hangs the terminal up.
func (c *Console) Close() error {
	return errors.Join(c.TTY.Close(), c.master.Close(), c.emulator.Close())
}
