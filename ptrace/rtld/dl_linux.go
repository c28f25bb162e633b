package rtld

import (
	"cmp"
	"slices"
	"strings"

	"ldtui/elf/scope"
	"ldtui/ptrace"
	"ldtui/ptrace/rtld/sites"
	"ldtui/trace"
)

// The special arguments of the dl* functions.
const (
	rtldDefault  = 0
	rtldNext     = -1
	newNamespace = -1
	// publicFlags leaves out those that glibc adds for itself.
	publicFlags = 0xffff
	auditFlag   = 0x08000000 // __RTLD_AUDIT
)

// dlCalls follows the calls of dlopen and its family.
type dlCalls struct{ *thread }

func (dl *dlCalls) enterOpen(h *ptrace.Hit) {
	call := &trace.Dlopen{Func: "dlopen", Name: string(h.Text), Flags: trace.OpenFlags(h.Args[1] & publicFlags)}
	if outer, ok := dl.top().data.(*trace.Dlopen); h.Hook.Kind == sites.InternalOpen && ok && outer.Name == call.Name {
		return // dlopen itself calls this
	}
	call.Caller = dl.locate(h.Args[2])
	namespace, caller := 0, dl.byID[call.Caller.Object]
	if caller == nil {
		caller = dl.byID[dl.program] // as the loader assumes
	} else {
		namespace = caller.Namespace
	}
	switch h.Hook.Kind {
	case sites.Dlmopen:
		call.Func, call.Namespace = "dlmopen", int(dl.space.Signed(h.Args[3]))
		namespace = call.Namespace
	case sites.InternalOpen:
		call.Func = trace.InternalOpen
		if h.Args[1]&auditFlag != 0 {
			namespace = newNamespace
		}
	}
	given := call.Flags
	if h.Hook.Kind != sites.InternalOpen {
		call.Flags = dl.overrider.dlopenFlags(h, call.Name, given)
	}
	if dl.Bind == "lazy" && given&call.Flags&trace.OpenNow != 0 && h.Hook.Wait {
		call.MadeLazy = setOpenFlags(h, call.Flags&^trace.OpenNow|trace.OpenLazy) == nil
	}
	stack := dl.name(dl.backtraceOfCall(entryOf(h, call.Caller)))
	dl.push(frame{sp: h.SP, start: dl.mark(), data: call, stack: stack, lastObject: dl.lastObject, outer: dl.loading})
	dl.countOpening(+1)
	dl.loading = loading{namespace: min(max(namespace, newNamespace), maxNamespaces)}
	if call.Name != "" {
		dl.wanted = []trace.Request{{Name: call.Name, By: caller.id(), Reason: trace.ReasonDlopen}}
	}
	dl.emitWith(stack, &trace.Enter{Func: call.Func, Name: call.Name, Flags: call.Flags, Caller: call.Caller})
}

func setOpenFlags(h *ptrace.Hit, flags trace.OpenFlags) error {
	return h.SetArg(1, h.Args[1]&^publicFlags|uint64(flags))
}

// emptyNamespace is what glibc takes for LM_ID_NEWLM, once it holds its lock.
func (im *image) emptyNamespace() int {
	if i := slices.IndexFunc(im.namespaces, func(ids []trace.ObjectID) bool { return len(ids) == 0 }); i > 0 {
		return i
	}
	return len(im.namespaces)
}

func (dl *dlCalls) enterDlsym(h *ptrace.Hit) {
	call := &trace.Dlsym{Symbol: string(h.Text), Caller: dl.locate(h.Args[2])}
	switch dl.space.Signed(h.Args[1]) {
	case rtldDefault:
		call.Pseudo = "RTLD_DEFAULT"
	case rtldNext:
		call.Pseudo = "RTLD_NEXT"
	default:
		call.Object = dl.objectOf(h.Args[1]).id()
	}
	if h.Hook.Kind == sites.Dlvsym {
		call.Version = dl.space.Text(h.Args[3])
	}
	dl.push(frame{sp: h.SP, start: dl.mark(), data: call, entry: entryOf(h, call.Caller)})
}

// failing does what needs the thread to wait, when the loader raises an error. A dlsym waits nowhere else.
func (dl *dlCalls) failing() {
	top := dl.top()
	switch call := top.data.(type) {
	case *trace.Dlsym:
		if top.failedAt == nil {
			top.failedAt = dl.backtraceOfCall(top.entry)
		}
		if call.Pseudo == "" {
			dl.watchStderr(true)
		}
	case *trace.Dlopen:
		if call.Func != trace.InternalOpen {
			dl.watchStderr(true)
		}
	}
}

func (dl *dlCalls) enterDlclose(h *ptrace.Hit) {
	call := &trace.Dlclose{Caller: dl.locate(h.Args[1])}
	if o := dl.objectOf(h.Args[0]); o != nil {
		call.Object, call.Name = o.Object, o.Path
	}
	stack := dl.name(dl.backtraceOfCall(entryOf(h, call.Caller)))
	dl.push(frame{sp: h.SP, start: dl.mark(), data: call, stack: stack})
	dl.emitWith(stack, &trace.Enter{Func: "dlclose", Name: call.Name, Object: call.Object, Caller: call.Caller})
}

func (dl *dlCalls) enterDlerror(h *ptrace.Hit) {
	dl.push(frame{sp: h.SP, data: &trace.Dlerror{Caller: dl.locate(h.Args[0])}})
}

func (dl *dlCalls) leaveDl(h *ptrace.Hit) {
	f, ok := dl.pop(func(f *frame) bool {
		_, isRoutine := f.data.(*trace.Routine)
		return !isRoutine && f.sp == h.SP
	})
	if !ok {
		return
	}
	switch draft := f.data.(type) {
	case *trace.Dlopen:
		dl.leaveOpen(f, draft, h.Args[0])
	case *trace.Dlsym:
		dl.leaveDlsym(f, draft, h.Args[0])
	case *trace.Dlclose:
		dl.leaveDlclose(f, draft, int32(h.Args[0]) != 0)
	case *trace.Dlerror:
		draft.Message = dl.hideArgv0(string(h.Text))
		dl.emit(draft)
	}
}

func (dl *dlCalls) leaveOpen(f frame, call *trace.Dlopen, handle uint64) {
	call.Handle, call.Duration = handle, dl.since(f.start)
	if handle == 0 {
		call.Error = f.err
		if call.Func != trace.InternalOpen {
			call.LibraryPath = dl.changedLibraryPath()
			dl.stderr.expect(call.Name)
		}
		// An old glibc forgets a library that it rejects, without unmapping it.
		for _, id := range slices.Clone(dl.unrelocated) {
			if o := dl.byID[id]; o != nil && !o.relocated {
				dl.mapper.unload(o)
			}
		}
	} else if o := dl.objectOf(handle); o != nil {
		dl.mapper.takeRequest("")
		dl.relocator.finishRelocation()
		dl.relocator.bindDeferred()
		call.Object, call.OpenCount = o.Object, dl.openCount(o)
		if o.Object <= f.lastObject && strings.Contains(call.Name, "/") && call.Name[0] != '/' && call.Name[0] != '$' {
			call.Path = dl.resolve("cwd", call.Name)
		}
		if o.members == nil {
			dl.relocator.updateScope(o)
		}
		if call.Flags&trace.OpenGlobal != 0 {
			dl.relocator.updateScope(dl.byID[dl.globalOwner(o.Namespace)], o.Object)
		}
		dl.countPages()
		if call.Func != trace.InternalOpen && call.Name != "" {
			dl.watchStderr(false)
		}
	}
	dl.loading = f.outer
	dl.countOpening(-1)
	dl.emitWith(f.stack, call)
}

func (dl *dlCalls) leaveDlsym(f frame, call *trace.Dlsym, value uint64) {
	call.Value, call.Duration = value, dl.since(f.start)
	if value == 0 {
		call.Error = f.err
	}
	provider := dl.objectAt(value)
	// The address does not tell for NULL, a thread-local or absolute symbol, or an IFUNC's choice.
	if call.Error == "" && (provider == nil || provider.Role == trace.RoleVDSO || dl.unusual[call.Symbol]) {
		provider = dl.dlsymProvider(call)
	}
	call.Provider = provider.id()
	if call.Error != "" {
		f.stack = dl.name(f.failedAt)
		dl.stderr.expect(call.Symbol)
	}
	dl.emitWith(f.stack, call)
}

// dlsymProvider checks the object at a result's address, or else repeats the look-up.
func (dl *dlCalls) dlsymProvider(call *trace.Dlsym) *object {
	q := dl.search.Rules().Dlsym(call.Symbol, call.Version)
	if provider, _ := dl.definitionAt(call.Value, call.Symbol, q); provider != nil {
		return provider
	}
	dl.Flush() // earlier bindings decide who owns a GNU_UNIQUE name
	var s scope.Scope[trace.ObjectID]
	switch caller, handle := cmp.Or(dl.byID[call.Caller.Object], dl.byID[dl.program]), dl.byID[call.Object]; {
	case handle != nil:
		s = dl.scopeOf(handle, handle.Object)
	case caller == nil || call.Pseudo == "":
		return nil
	case call.Pseudo == "RTLD_DEFAULT":
		s = dl.scopeOf(caller, caller.scopes...)
	default:
		s = dl.scopeOf(caller)
		own, global := dl.rootOf(caller).members, dl.byID[dl.globalOwner(caller.Namespace)].members
		next := scope.Next(dl.search.Rules(), caller.Object, own, global, dl.namespaces[caller.Namespace])
		s.From, s.Lists = 0, [][]trace.ObjectID{next}
	}
	provider, _ := dl.lookUp(s, q)
	return provider
}

func (dl *dlCalls) leaveDlclose(f frame, call *trace.Dlclose, failed bool) {
	call.Duration = dl.since(f.start)
	if failed {
		call.Error = f.err
	}
	if o := dl.byID[call.Object]; o != nil {
		call.OpenCount = dl.openCount(o)
	} else {
		call.Unloaded = call.Object != 0
	}
	gone := func(id trace.ObjectID) bool { return dl.byID[id] == nil }
	if program := dl.byID[dl.program]; program != nil && slices.ContainsFunc(program.members, gone) {
		dl.relocator.updateScope(program)
	}
	dl.emitWith(f.stack, call)
}
