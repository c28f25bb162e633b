package trace

// FirstCall reports whether ldtui saw the resolver make the binding. All others
// come in a batch after their object's [Relocate].
func (b *Bind) FirstCall() bool { return b.Flags&(BindLazy|BindFound) == BindLazy }

// Mode is "lazy" or "now".
func (b *Bind) Mode() string {
	if b.Is(BindLazy) {
		return "lazy"
	}
	return "now"
}

// IsLandmark reports whether an event is worth a stop of its own: a library
// loaded or relocated, an initializer, a dl* call, a lazy binding, a turn in the
// life of a process, or a failure.
func IsLandmark(data Data) bool {
	switch d := data.(type) {
	case *Bind:
		return d.FirstCall()
	case *Load:
		return d.Role == RoleLibrary || d.Reason == ReasonProgram
	case *Write, *Relocate, *Init, *Fini, *Unload, *Enter, *Dlopen, *Dlsym, *Dlclose, *Dlerror, *Exec, *Fork, *Main, *Exit, *Override:
		return true
	}
	return IsFailure(data)
}

// IsFailure reports whether an event says that something went wrong. A miss in
// a search is no failure, and neither is a program's own exit status.
func IsFailure(data Data) bool {
	switch d := data.(type) {
	case *ExecFailed, *Crash, *Unfinished, *Message:
		return true
	case *Exit:
		return d.Signal != ""
	}
	return ErrorText(data) != ""
}

// IsMiss reports whether a failure is only a call that was told "there is none". Working
// programs do that to probe for optional parts, and execvp for each folder of the PATH.
func IsMiss(data Data) bool {
	switch d := data.(type) {
	case *ExecFailed:
		return d.Errno == "ENOENT"
	case *Dlsym:
		return d.Error != ""
	case *Dlopen:
		const noFile = ": No such file or directory"
		return d.Error == d.Name+": cannot open shared object file"+noFile || d.Error == "Error loading shared library "+d.Name+noFile
	}
	return false
}

// ErrorText gives the error that a dl* call or a system call returned, if any.
func ErrorText(data Data) string {
	switch d := data.(type) {
	case *Dlopen:
		return d.Error
	case *Dlsym:
		return d.Error
	case *Dlclose:
		return d.Error
	case *Mmap:
		return d.Errno
	case *Mprotect:
		return d.Errno
	case *ExecFailed:
		return d.Errno
	}
	return ""
}

// Subject gives the object that an event is mainly about, or zero: for a binding
// the one whose slot it fills, and for a search the one that asked.
func Subject(data Data) ObjectID {
	switch d := data.(type) {
	case *Bind:
		return d.From
	case *Write:
		return d.Object
	case *Loader:
		return d.Object
	case *Request:
		return d.By
	case *Search:
		return d.By
	case *Reuse:
		return d.Object
	case *Load:
		return d.Object
	case *Unload:
		return d.Object
	case *Scope:
		return d.Owner
	case *Mmap:
		return d.Object
	case *Mprotect:
		return d.Object
	case *Munmap:
		return d.Object
	case *Relocate:
		return d.Object
	case *Init:
		return d.Object
	case *Fini:
		return d.Object
	case *Routine:
		return d.Object
	case *Return:
		return d.Object
	case *Enter:
		return d.Object
	case *Dlopen:
		return d.Object
	case *Dlsym:
		return d.Provider
	case *Dlclose:
		return d.Object
	case *Main:
		return d.At.Object
	case *Step:
		return d.At.Object
	case *Override:
		return d.Object
	case *Crash:
		return d.PC.Object
	}
	return 0
}
