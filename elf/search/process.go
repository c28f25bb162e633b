package search

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/elf/scope"
)

// Process is what one process brings to each of its searches.
type Process struct {
	*Loader
	Env
	Program  *Object
	Secure   bool   // AT_SECURE: set-user-ID or the like
	Platform string // $PLATFORM; empty for the machine's usual name
}

// Env is what a loader takes from the environment.
type Env struct {
	LibraryPath, Preload, Tunables string
	BindNow, BindNot, DynamicWeak  bool
}

// IsVariable reports whether an entry of the environment is one that a loader reads. A
// prefix would not do: other software has secrets that start with LD_.
func IsVariable(entry string) bool {
	switch key, _, _ := strings.Cut(entry, "="); key {
	case "GLIBC_TUNABLES", "LD_ASSUME_KERNEL", "LD_AUDIT", "LD_BIND_NOT", "LD_BIND_NOW", "LD_DEBUG", "LD_DEBUG_OUTPUT",
		"LD_DYNAMIC_WEAK", "LD_HWCAP_MASK", "LD_LIBRARY_PATH", "LD_ORIGIN_PATH", "LD_POINTER_GUARD", "LD_PREFER_MAP_32BIT_EXEC",
		"LD_PRELOAD", "LD_PROFILE", "LD_PROFILE_OUTPUT", "LD_SHOW_AUXV", "LD_TRACE_LOADED_OBJECTS", "LD_USE_LOAD_BIAS",
		"LD_VERBOSE", "LD_WARN":
		return true
	}
	return false
}

// ReadEnv reads an environment. Of a variable that is set twice, glibc takes the
// last value and musl the first.
func (l *Loader) ReadEnv(environ []string) (env Env) {
	entries := slices.All(environ)
	if l.Musl {
		entries = slices.Backward(environ)
	}
	for _, entry := range entries {
		switch key, value, _ := strings.Cut(entry, "="); key {
		case "LD_LIBRARY_PATH":
			env.LibraryPath = value
		case "LD_PRELOAD":
			env.Preload = value
		case "GLIBC_TUNABLES":
			env.Tunables = value
		case "LD_BIND_NOW":
			env.BindNow = value != ""
		case "LD_BIND_NOT":
			env.BindNot = value != ""
		case "LD_DYNAMIC_WEAK":
			env.DynamicWeak = true
		}
	}
	return env
}

// ReadOptions takes in the command line of a loader that is run as a program.
func (e *Env) ReadOptions(args []string) {
	for i := 1; i+1 < len(args) && strings.HasPrefix(args[i], "--"); i++ {
		if option, value, joined := strings.Cut(args[i], "="); joined { // only musl takes this form
			args = slices.Replace(slices.Clone(args), i, i+1, option, value)
		}
		switch args[i] {
		case "--library-path":
			e.LibraryPath = args[i+1]
		case "--preload":
			e.Preload += ":" + args[i+1]
		case "--audit", "--argv0", "--inhibit-rpath", "--glibc-hwcaps-prepend", "--glibc-hwcaps-mask":
		default:
			continue // it takes no value
		}
		i++
	}
}

// Rules are those by which the process looks up symbols.
func (p *Process) Rules() scope.Rules {
	return scope.Rules{Musl: p.Musl, DynamicWeak: p.DynamicWeak && !p.Musl && !p.Secure}
}

// Preloads lists the names that the loader takes from LD_PRELOAD. There is no quoting.
func (p *Process) Preloads() []string {
	separators := ": "
	if p.Musl {
		separators = ": \t\n\v\f\r"
	}
	return slices.DeleteFunc(splitAny(p.Preload, separators), func(name string) bool {
		return p.Secure && (p.Musl || strings.Contains(name, "/"))
	})
}

// PreloadFile lists the names in [Loader.PreloadPath], which serve every program.
func (l *Loader) PreloadFile() []string {
	var names []string
	for line := range strings.Lines(string(l.read(l.PreloadPath))) {
		line, _, _ = strings.Cut(line, "#")
		names = append(names, splitAny(line, ": \t\n")...)
	}
	return names
}

// GainsPrivilege reports whether running a program would give this user another
// identity or new capabilities, and so put the loader in secure mode.
func GainsPrivilege(path string) bool {
	const setGID, stNosuid = unix.S_ISGID | unix.S_IXGRP, 2 // x/sys has ST_NOSUID only for Linux
	var file unix.Stat_t
	var mount unix.Statfs_t
	if unix.Stat(path, &file) != nil || file.Mode&unix.S_IFMT != unix.S_IFREG {
		return false
	}
	gains := file.Mode&unix.S_ISUID != 0 && int(file.Uid) != os.Getuid() ||
		file.Mode&setGID == setGID && int(file.Gid) != os.Getgid() ||
		os.Getuid() != 0 && hasCapabilities(path)
	return gains && (unix.Statfs(path, &mount) != nil || mount.Flags&stNosuid == 0)
}

func hasCapabilities(path string) bool {
	_, err := unix.Getxattr(path, "security.capability", nil)
	return err == nil
}
