package session

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/ptrace/rtld"
	"ldtui/trace"
	"ldtui/trace/override"
)

// checkOverrides refuses a --use that could only break the program.
func (o *Options) checkOverrides(program string) error {
	for _, use := range o.Overrides {
		if use.Kind != override.Use {
			continue
		}
		if err := checkLibrary(rtld.Absolute(o.Dir, use.File), rtld.Absolute(o.Dir, program)); err != nil {
			return fmt.Errorf("--use %q: %w", use.Value(), err)
		}
	}
	return nil
}

func checkLibrary(path, programPath string) error {
	library, err := elf.Open(path)
	if err == nil {
		defer library.Close()
		target := library.Target
		// A shell, env or make may well start a program for another machine.
		if program, err := elf.Open(programPath); err == nil {
			defer program.Close()
			if !trace.IsSystemFile(programPath) {
				target = program.Target
			}
		}
		err = search.AbsentLoader(target, false).Check(library)
	}
	if format, ok := errors.AsType[*elf.FormatError](err); ok {
		return fmt.Errorf("that file is %s; name a shared library that the program can load", format.What)
	} else if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%w; give the path of a shared library", failure.Err)
	}
	return err
}

// setPersonality turns address randomization off, if an override asks for that. The setting belongs
// to the calling thread, whose children inherit it.
func (o *Options) setPersonality() error {
	const query, noRandomize = 0xffffffff, 0x0040000
	if !slices.ContainsFunc(o.Overrides, func(o override.Override) bool { return o.Kind == override.NoASLR }) {
		return nil
	}
	old, _, errno := unix.RawSyscall(unix.SYS_PERSONALITY, query, 0, 0)
	if errno == 0 {
		_, _, errno = unix.RawSyscall(unix.SYS_PERSONALITY, old|noRandomize, 0, 0)
	}
	if errno != 0 {
		return fmt.Errorf("--no-aslr is forbidden here (%s); start the container with --security-opt seccomp=unconfined", errno.Error())
	}
	return nil
}
