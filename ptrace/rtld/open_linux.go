package rtld

import (
	"errors"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

func (w *watcher) opened(t *thread, h *ptrace.Hit) {
	name, result := string(h.Text), h.Args[2]
	if h.Args[1]&unix.O_ACCMODE != unix.O_RDONLY { // LD_DEBUG_OUTPUT
		return
	}
	if t.namespace == newNamespace {
		t.namespace = t.emptyNamespace()
	}
	var r *request
	w.backdate(t, func() { r = w.requestFor(t, name) })
	file := &openFile{fd: int32(result), path: t.resolve("cwd", name)}
	errno := t.errno(result)
	if errno == 0 {
		t.file = file
	}
	if r == nil {
		return
	}
	attempt := &trace.Search{Name: r.Name, By: r.By, Path: file.path, Result: trace.ResultFound}
	if attempt.Rule, attempt.Owner = r.label(name); attempt.Rule == trace.RuleUnknown {
		attempt.Rule, attempt.Owner = r.label(file.path) // musl's $ORIGIN can be relative
	}
	switch errno {
	case 0:
		file.request = r.Request
		w.examine(t, file, attempt)
	case unix.ENOENT, unix.ENOTDIR:
		attempt.Result = trace.ResultMissing
	default:
		attempt.Result, attempt.Detail = trace.ResultUnreadable, errno.Error()
	}
	w.emit(attempt)
}

func (r *request) label(path string) (rule trace.Rule, owner trace.ObjectID) {
	step := r.matcher.Label(path)
	if step.Owner != nil {
		owner = trace.ObjectID(step.Owner.ID)
	}
	switch rule = trace.Rule(step.Rule); {
	case rule == trace.RulePath && r.Reason == trace.ReasonPreload:
		rule = trace.RulePreload
	case rule == trace.RulePath && r.Reason == trace.ReasonPreloadFile:
		rule = trace.RulePreloadFile
	}
	return rule, owner
}

// examine reads a library through the loader's own descriptor, since its path may
// mean another file by now, or mean one only inside the process.
func (w *watcher) examine(t *thread, file *openFile, attempt *trace.Search) {
	link := "fd/" + strconv.Itoa(int(file.fd))
	var err error
	file.binary, err = w.files.read(unix.Open(t.Proc(link), readFlags, 0))
	if errors.Is(err, unix.EACCES) && !strings.HasPrefix(file.path, "/proc/") { // an undumpable process hides its descriptors
		file.binary, err = w.files.read(t.open(file.path))
	}
	if err == nil {
		file.links, file.linker = t.links(file.path, t.readLink(link)), t.linkerName(file.path, file.binary.id)
		if file.request.Reason != trace.ReasonProgram {
			err = file.binary.Loadable(t.byID[t.loader].file.Target)
		}
	}
	if format, ok := errors.AsType[*elf.FormatError](err); ok {
		// The loader does not notice that a file with whole headers is cut short.
		if attempt.Detail = format.What; file.binary == nil || format.Kind != elf.KindTruncated {
			attempt.Result = trace.ResultRejected
		}
	} else if err != nil && t.readLink("root") != "" { // a killed process has neither that nor descriptors
		w.gap(file.path, "ldtui cannot read it: "+err.Error())
	}
}

func (w *watcher) closing(t *thread, h *ptrace.Hit) {
	file := t.file
	if file == nil || file.fd != int32(h.Args[0]) {
		return
	}
	t.file = nil
	switch o := file.object; {
	case o != nil && file.failed:
		t.request = nil
		t.remove(o)
	case o != nil:
		t.request = nil
		w.announce(t, o)
		if o.Role == trace.RoleProgram {
			t.expectPreloads()
		}
		t.expectNeeded(o)
	case file.binary != nil:
		w.reuseFile(t, file)
	}
}

// reuseFile ends a request that led to a loaded file by another name.
func (w *watcher) reuseFile(t *thread, file *openFile) {
	for _, o := range t.byAddr {
		if o.file.id == file.binary.id && o.Namespace == t.namespace {
			t.request = nil
			t.addName(o, file.request.Name)
			w.emit(&trace.Reuse{Name: file.request.Name, By: file.request.By, Reason: file.request.Reason, Object: o.Object})
			return
		}
	}
}
