package ptrace

import "fmt"

// ReserveStack gives the tracer some memory in a program that is at its first instruction.
// It moves the arguments' and variables' pointers and the auxiliary vector down the stack, which
// needs no system call, and returns the address of the room that this leaves above them.
func (e Exec) ReserveStack(size uint64) (addr uint64, err error) {
	const alignment = 16
	size = (size + alignment - 1) &^ (alignment - 1)
	space := e.Process.Space
	err = e.edit(func(r *registers) error {
		sp := space.truncate(r.sp())
		vectors, err := space.readVectors(sp)
		if err != nil {
			return err
		}
		addr, *r.at(space.Arch.StackPointer) = sp-size+uint64(len(vectors)), sp-size
		return space.Write(sp-size, vectors)
	})
	if err != nil {
		return 0, fmt.Errorf("ldtui cannot make room on its stack: %w", err)
	}
	return addr, nil
}

// readVectors reads what the kernel has put at a new program's stack pointer: argc, argv, envp and
// the auxiliary vector, each of the last three ended by a zero.
func (s *Space) readVectors(sp uint64) ([]byte, error) {
	word := s.Arch.WordSize
	argc, err := s.Word(sp)
	end := sp + (argc+2)*word
	for _, stride := range []uint64{word, 2 * word} {
		for value := uint64(1); value != 0 && err == nil; end += stride {
			value, err = s.Word(end)
		}
	}
	if err != nil {
		return nil, err
	}
	vectors := make([]byte, end-sp)
	return vectors, s.Read(sp, vectors)
}
