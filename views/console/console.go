package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"

	"ldtui/views/guard"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	// keepLimit is how many bytes of output are held when no trace will want them all.
	keepLimit = 8 << 20
	// inputBacklog is how many writes may wait for a program that is not reading.
	inputBacklog = 1024
	// stampReads empties the kernel's buffer, yet ends while other threads keep writing.
	stampReads = 32
)

// Console is a pseudo-terminal with an emulator behind it, which answers the
// program's queries and encodes keys as the program has asked.
type Console struct {
	TTY *os.File // the program's end

	master  *os.File
	raw     syscall.RawConn // master's
	keepAll bool
	changed func()

	mu       sync.Mutex
	emulator *vt.Emulator
	buffer   [4096]byte
	chunks   []Chunk
	size     int
	mirror   io.Writer
	seq      int // of the next event
}

// Open makes a console, which calls changed when there is new output. Unless
// keepAll is set, only the latest output is held.
func Open(keepAll bool, changed func()) (*Console, error) {
	master, tty, err := openPair()
	if err != nil {
		return nil, fmt.Errorf("cannot make a terminal for the program (is /dev/pts mounted?): %w", err)
	}
	c := &Console{TTY: tty, master: master, keepAll: keepAll, changed: changed, emulator: vt.NewEmulator(1, 1)}
	c.raw, _ = master.SyscallConn() // fails only for a nil file
	c.emulator.SetScrollbackSize(1)
	c.Resize(80, 24)
	return c, nil
}

// openPair opens a pseudo-terminal whose master never blocks a read.
func openPair() (master, tty *os.File, err error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		return nil, nil, errors.Join(err, tty.Close())
	}
	return os.NewFile(uintptr(fd), blocking.Name()), tty, nil
}

// Serve carries output and input until the console is closed.
func (c *Console) Serve() {
	guard.Go(c.writeInput)
	_ = c.raw.Read(func(fd uintptr) (done bool) { // its error is the closing
		for c.readOutput(fd) {
		}
		return false
	})
}

// Stamp says that all output so far came before the event with the number seq,
// and that what follows came after it.
func (c *Console) Stamp(seq int) {
	_ = c.raw.Control(func(fd uintptr) { // fails only once it is closed
		for range stampReads {
			if !c.readOutput(fd) {
				break
			}
		}
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seq = seq + 1
}

// readOutput takes in some output, and reports whether there was any.
func (c *Console) readOutput(fd uintptr) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	n, _ := unix.Read(int(fd), c.buffer[:])
	if n <= 0 {
		return false
	}
	_, _ = c.emulator.Write(c.buffer[:n]) // fails only once it is closed
	c.chunks = append(c.chunks, Chunk{c.seq, string(c.buffer[:n])})
	for c.size += n; c.size > keepLimit && !c.keepAll; c.chunks = c.chunks[1:] {
		c.size -= len(c.chunks[0].Text)
	}
	if c.mirror != nil {
		_, _ = c.mirror.Write(c.buffer[:n]) // it is kept here in any case
	}
	c.changed()
	return true
}

// writeInput carries keys and answers to the program. The emulator blocks until
// they are read, so a program that never reads must not hold them up.
func (c *Console) writeInput() {
	backlog := make(chan []byte, inputBacklog)
	defer close(backlog)
	guard.Go(func() {
		for input := range backlog {
			_, _ = c.master.Write(input) // fails only once the program is gone
		}
	})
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

// Mirror also copies new output to w, until it is called with nil.
func (c *Console) Mirror(w io.Writer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mirror = w
}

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
	return pictureOf(c.emulator), true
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
	return errors.Join(c.emulator.Close(), c.master.Close(), c.TTY.Close())
}
