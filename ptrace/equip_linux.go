package ptrace

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// ScratchSize is the room that [Stopped.Equip] needs.
const ScratchSize = 32

// Region is memory that the tracer has mapped into a process.
type Region struct {
	Addr, Size uint64
	Code       bool // probe code, as opposed to the ring
}

// NewRegions gives what the tracer has mapped into the space since the last call.
func (s *Space) NewRegions() []Region {
	regions := s.regions
	s.regions = nil
	return regions
}

// Identify sets the Arch of the thread's space.
func (s Stopped) Identify() error {
	r, err := s.registers()
	s.Process.Space.Arch = r.arch()
	return err
}

// Equip readies a new space for hooks. scratch is the address of ScratchSize
// executable bytes that the program never uses. An error says why only traps
// are available.
func (s Stopped) Equip(scratch uint64) error {
	space := s.Process.Space
	space.scratch = scratch
	st, err := readStatus(s.ID)
	if err != nil {
		return err
	}
	filters, err := s.admitProbes(st)
	if err != nil {
		return err
	}
	var earlier []area
	var earlierRing uint64
	if s.parked() { // it has been attached to, and has a past
		earlier, earlierRing = space.findAreas(s.Mappings())
	}
	for _, a := range earlier {
		err = errors.Join(err, space.takeOver(a))
	}
	if err == nil {
		err = s.inject(filters, func(in *injector) error { return in.mapProbes(st.uid, earlierRing) })
	}
	if err != nil {
		space.areas = nil
		return fmt.Errorf("the process cannot map probes: %w", err)
	}
	return nil
}

func (in *injector) mapProbes(uid int, earlierRing uint64) (err error) {
	space := in.Process.Space
	space.config.ring, err = in.mapRing(uid, earlierRing)
	if err != nil {
		return err
	}
	space.regions = append(space.regions, Region{space.config.ring, uint64(ringSize), false})
	if len(space.areas) > 0 {
		return space.writeConfig()
	}
	return in.mapArea(0)
}

// admitProbes checks that probes cannot harm the process, and gives the filters that their set-up must pass.
func (s Stopped) admitProbes(st procStatus) (seccompFilters, error) {
	// Probes may take this share of an address space that has a limit.
	const share = 100
	p := s.Process
	var limit unix.Rlimit
	switch {
	case p.Space.scratch == 0:
		return nil, errors.New("its code has no unused bytes for the set-up")
	case p.restrictions.noCounter:
		return nil, errors.New("it may not read the processor's clock")
	case p.tracer.ring.deathUnseen != nil:
		return nil, fmt.Errorf("probes could not tell if ldtui died: %w", p.tracer.ring.deathUnseen)
	case unix.Prlimit(p.PID, unix.RLIMIT_AS, nil, &limit) == nil && limit.Cur/share < uint64(ringSize)+areaSize:
		return nil, errors.New("its address space is limited, and probes would use up too much of it")
	}
	for _, th := range p.threads { // each has filters of its own
		if th == s.Thread || !th.parked() {
			continue
		}
		if theirs, err := readStatus(th.ID); err == nil {
			if _, err := (Stopped{th}).filtersForProbes(theirs); err != nil {
				return nil, err
			}
		}
	}
	return s.filtersForProbes(st)
}

func (s Stopped) filtersForProbes(st procStatus) (seccompFilters, error) {
	filters, err := s.filters(st.seccomp)
	if err == nil && !filters.allowProbes(s.Process.Space) {
		err = errFiltered
	}
	return filters, err
}

// mapAreaNear gives the process another probe area, if there is a place for one that a set's jumps reach.
func (p *Process) mapAreaNear(set *HookSet, bias uint64) error {
	s, filters, err := p.stopWithFilters()
	if err != nil {
		return err
	}
	hint := nearestGap(s.Mappings(), s.heapStart(), set.windows[0].Addr()+bias, areaSize)
	if _, err := p.Space.Arch.Assemble(set.windows, set.probes, bias, hint, hint); err != nil {
		return err
	}
	return s.inject(filters, func(in *injector) error { return in.mapArea(hint) })
}

// stopWithFilters stops a thread for an injection, and gives the filters that its calls must pass.
func (p *Process) stopWithFilters() (Stopped, seccompFilters, error) {
	s, err := p.stopForInjection()
	if err != nil {
		return s, nil, err
	}
	st, err := readStatus(s.ID)
	if err != nil {
		return s, nil, err
	}
	filters, err := s.filters(st.seccomp)
	return s, filters, err
}
