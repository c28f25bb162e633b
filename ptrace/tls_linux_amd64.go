package ptrace

// ThreadPointer gives the base of the thread's own storage, which is zero until the loader sets it.
func (s Stopped) ThreadPointer() (uint64, error) {
	const getThreadArea = 25 // PTRACE_GET_THREAD_AREA
	r, err := s.registers()
	if err != nil || r.arch().WordSize == 8 || r.Gs == 0 {
		return r.Fs_base, err
	}
	var descriptor struct{ entry, base, limit, flags uint32 }
	err = exchange(getThreadArea, s.ID, uintptr(r.Gs>>3), &descriptor)
	return uint64(descriptor.base), err
}
