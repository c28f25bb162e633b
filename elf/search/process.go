package search

import (
	"os"
	"path"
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

// Env is what a loader takes from the environment, and from its own command line.
type Env struct {
	LibraryPath, Preload, Tunables string
	BindNow, BindNot, DynamicWeak  bool
	InhibitCache                   bool
	inhibitRPath                   []string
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

// ReadEnv reads an environment, and then the loader's [Options]. Of a variable that
// is set twice, glibc takes the last value and musl the first.
func (l *Loader) ReadEnv(environ []string, options ...string) (env Env) {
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
	inherited := env.Preload
	for _, option := range options {
		switch key, value, _ := strings.Cut(option, "="); {
		case key == "--library-path":
			env.LibraryPath = value
		case key == "--preload" && (l.Musl || inherited == ""):
			env.Preload = value
		case key == "--preload":
			env.Preload = inherited + ":" + value
		case key == "--inhibit-cache":
			env.InhibitCache = true
		case key == "--inhibit-rpath":
			env.inhibitRPath = strings.Split(strings.TrimSuffix(value, ":"), ":")
		}
	}
	return env
}

// Options picks, from the command line of a loader that is run as a program, the options that
// steer its searches. It spells each as one word, such as "--library-path=lib".
func Options(args []string) (options []string) {
	for i := 1; i+1 < len(args) && strings.HasPrefix(args[i], "--") && args[i] != "--"; i++ {
		option, value, joined := strings.Cut(args[i], "=") // only musl takes that form
		if !joined {
			value = args[i+1]
		}
		switch option {
		case "--inhibit-cache":
			options = append(options, option)
			continue
		case "--library-path", "--preload", "--inhibit-rpath":
			options = append(options, option+"="+value)
		case "--audit", "--argv0", "--glibc-hwcaps-prepend", "--glibc-hwcaps-mask":
		default:
			continue // it takes no value
		}
		if !joined {
			i++
		}
	}
	return options
}

// InhibitsRPath reports whether --inhibit-rpath names an object. The loader goes by the path that it
// opened, which may be relative. It calls the program "".
func (e *Env) InhibitsRPath(file string) bool {
	return slices.ContainsFunc(e.inhibitRPath, func(name string) bool {
		return name == file || strings.Contains(name, "/") && !path.IsAbs(name) && strings.HasSuffix(file, path.Clean("/"+name))
	})
}

// SplitLibraryPath gives the entries of an LD_LIBRARY_PATH. For glibc an empty one is the working directory.
func (l *Loader) SplitLibraryPath(value string) []string {
	if l.Musl || value == "" {
		return splitAny(value, ":\n")
	}
	return strings.Split(strings.ReplaceAll(value, ";", ":"), ":")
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
	var file unix.Stat_t
	return unix.Stat(path, &file) == nil && file.Mode&unix.S_IFMT == unix.S_IFREG && FileGainsPrivilege(path, &file)
}

// FileGainsPrivilege is [GainsPrivilege] for a regular file whose status is at hand.
func FileGainsPrivilege(path string, file *unix.Stat_t) bool {
	const setGID, stNosuid = unix.S_ISGID | unix.S_IXGRP, 2 // x/sys has ST_NOSUID only for Linux
	var mount unix.Statfs_t
	gains := file.Mode&unix.S_ISUID != 0 && int(file.Uid) != os.Getuid() ||
		file.Mode&setGID == setGID && int(file.Gid) != os.Getgid() ||
		os.Getuid() != 0 && hasCapabilities(path)
	return gains && (unix.Statfs(path, &mount) != nil || mount.Flags&stNosuid == 0)
}

func hasCapabilities(path string) bool {
	_, err := unix.Getxattr(path, "security.capability", nil)
	return err == nil
}
