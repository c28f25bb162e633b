package ptrace

import "slices"

// MaxWatches is how many watchpoints x86 has, and most arm64 processors.
const MaxWatches = 4

// Wrote is a thread whose last instruction wrote a word given to [Space.Watch].
type Wrote struct{ Stopped }

// Watch asks for a [Wrote] event after each write to some aligned words, in place of those
// that it was given before. Like a trap, a watchpoint kills a process whose tracer has died.
// It fails on a machine that has too few, and then watches nothing.
func (s *Space) Watch(words []uint64) error {
	if slices.Equal(words, s.watched) {
		return nil
	}
	s.watched, s.everWatched = words, true
	for p := range s.users {
		for _, th := range p.threads {
			if _, stopped := th.Halt(); !stopped {
				continue // if it ever runs again, it is resumed first
			}
			if err := th.updateWatches(); err != nil && len(words) > 0 && th.alive() {
				_ = s.Watch(nil)
				return err
			}
		}
	}
	return nil
}

func (th *Thread) alive() bool {
	_, err := th.registers()
	return err == nil
}

// updateWatches gives a stopped thread its space's watchpoints. A new thread inherits none.
func (th *Thread) updateWatches() error { return th.watch(th.Process.Space.watched) }

func (th *Thread) watch(words []uint64) error {
	if slices.Equal(words, th.watching) {
		return nil
	}
	th.watching = words
	return th.setDebugRegisters(words)
}

// hardwareTrap is the si_code of a watchpoint's SIGTRAP: TRAP_HWBKPT.
const hardwareTrap = 4
