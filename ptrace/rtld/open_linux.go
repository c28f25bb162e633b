package rtld

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// mapper follows the loader as it searches for libraries, maps them and unmaps them.
type mapper struct {
	*thread
	openPath  string // of the open that musl is making
	openFlags uint64
}

func (mp *mapper) opened(h *ptrace.Hit) {
	name, result := cmp.Or(mp.overrider.hidden, string(h.Text)), h.Args[2]
	if h.Args[1]&unix.O_ACCMODE != unix.O_RDONLY { // LD_DEBUG_OUTPUT
		return
	}
	if mp.namespace == newNamespace {
		mp.namespace = mp.emptyNamespace()
	}
	var r *request
	// The search began when the thread went on from its last hook.
	mp.backdate(mp.since(mp.lastHit), func() { r = mp.requestFor(name) })
	hidden := mp.overrider.reportHidden()
	file := &openFile{fd: int32(result), path: mp.resolve("cwd", name)}
	errno := mp.space.Errno(result)
	if errno == 0 {
		mp.file = file
	}
	if r == nil {
		return
	}
	attempt := &trace.Search{Name: r.Name, By: r.By, Path: file.path, Result: trace.ResultFound, Duration: mp.since(r.lastTry)}
	r.lastTry = mp.mark()
	attempt.Rule, attempt.Owner = r.label(name)
	if attempt.Rule == trace.RuleUnknown {
		attempt.Rule, attempt.Owner = r.label(file.path) // musl's $ORIGIN can be relative
	}
	attempt.Passed = r.passed()
	switch errno {
	case 0:
		file.request, file.searched, file.found = r.Request, mp.since(r.began), r.lastTry
		mp.examine(file, attempt)
	case unix.ENOENT, unix.ENOTDIR:
		attempt.Result, attempt.Detail = trace.ResultMissing, hidden
	default:
		attempt.Result, attempt.Detail = trace.ResultUnreadable, errno.Error()
	}
	mp.emit(attempt)
}

func (r *request) label(path string) (rule trace.Rule, owner trace.ObjectID) {
	if r.file != "" {
		return trace.RuleOverride, 0
	}
	step := r.matcher.Label(path)
	if step.Owner != nil {
		owner = trace.ObjectID(step.Owner.ID)
	}
	rule = trace.Rule(step.Rule)
	switch {
	case rule == trace.RulePath && r.Reason == trace.ReasonPreload:
		rule = trace.RulePreload
	case rule == trace.RulePath && r.Reason == trace.ReasonPreloadFile:
		rule = trace.RulePreloadFile
	}
	return rule, owner
}

// passed gives each reason for which the loader left steps out before its latest attempt.
func (r *request) passed() (all []trace.Passed) {
	for _, step := range r.matcher.Passed() {
		passed := trace.Passed{Rule: trace.Rule(step.Rule), Why: step.Skipped}
		if step.Owner != nil {
			passed.Owner = trace.ObjectID(step.Owner.ID)
		}
		all = append(all, passed)
	}
	return slices.Compact(all)
}

// examine reads a library through the loader's own descriptor, since its path may
// mean another file by now, or mean one only inside the process.
func (mp *mapper) examine(file *openFile, attempt *trace.Search) {
	link := "fd/" + strconv.Itoa(int(file.fd))
	var err error
	file.binary, err = mp.readFile(unix.Open(mp.Proc(link), readFlags, 0))
	if errors.Is(err, unix.EACCES) && !strings.HasPrefix(file.path, "/proc/") { // an undumpable process hides its descriptors
		file.binary, err = mp.readFile(mp.open(file.path))
	}
	if err == nil {
		file.links, file.linker = mp.links(file.path, mp.readLink(link)), mp.linkerName(file.path, file.binary.id)
		if file.request.Reason != trace.ReasonProgram {
			err = mp.search.Check(file.binary.File)
		}
	}
	if format, ok := errors.AsType[*elf.FormatError](err); ok {
		// The loader does not notice that a file with whole headers is cut short.
		attempt.Detail = format.What
		if file.binary == nil || format.Kind != elf.KindTruncated {
			attempt.Result = trace.ResultRejected
		}
	} else if err != nil && mp.readLink("root") != "" { // a killed process has neither that nor descriptors
		mp.gap(file.path, "ldtui cannot read it: "+err.Error())
	}
}

func (mp *mapper) closing(h *ptrace.Hit) {
	file := mp.file
	if file == nil || file.fd != int32(h.Args[0]) {
		return
	}
	mp.file = nil
	switch o := file.object; {
	case o != nil && file.failed:
		mp.request = nil
		mp.drop(o)
	case o != nil:
		mp.request, o.SearchTime, o.MapTime = nil, file.searched, mp.since(file.found)
		mp.announce(o)
		mp.rebinder.mapped(o)
		if o.Role == trace.RoleProgram {
			mp.expectPreloads()
		}
		mp.expectNeeded(o)
	case file.binary != nil:
		mp.reuseFile(file)
	}
}

// reuseFile ends a request that led to a loaded file by another name.
func (mp *mapper) reuseFile(file *openFile) {
	for _, o := range mp.byAddr {
		sharedLoader := o.Role == trace.RoleLoader && mp.named(mp.namespace, file.request.Name) == o
		if sharedLoader || o.Namespace == mp.namespace && o.file.id == file.binary.id {
			mp.request = nil
			mp.addNames(o, mp.search.Aliases(file.request.Name, "")...)
			mp.emit(&trace.Reuse{Name: file.request.Name, By: file.request.By, Reason: file.request.Reason, Object: o.Object})
			return
		}
	}
}
