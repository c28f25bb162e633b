package rtld

import (
	"slices"

	"ldtui/elf"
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

func (w *watcher) enterOpen(t *thread, h *ptrace.Hit) {
	call := &trace.Dlopen{Func: "dlopen", Name: string(h.Text), Flags: trace.OpenFlags(h.Args[1] & publicFlags)}
	if outer, ok := t.top().data.(*trace.Dlopen); h.Hook.Kind == sites.InternalOpen && ok && outer.Name == call.Name {
		return // dlopen itself calls this
	}
	call.Caller = t.locate(h.Args[2])
	namespace, caller := 0, t.byID[call.Caller.Object]
	if caller == nil {
		caller = t.byID[t.program] // as the loader assumes
	} else {
		namespace = caller.Namespace
	}
	switch h.Hook.Kind {
	case sites.Dlmopen:
		call.Func, call.Namespace = "dlmopen", int(t.space.Signed(h.Args[3]))
		namespace = call.Namespace
	case sites.InternalOpen:
		if call.Func = trace.InternalOpen; h.Args[1]&auditFlag != 0 {
			namespace = newNamespace
		}
	}
	if w.Bind == "lazy" && call.Flags&trace.OpenNow != 0 && h.Hook.Wait {
		call.MadeLazy = h.SetArg(1, h.Args[1]&^uint64(trace.OpenNow)|uint64(trace.OpenLazy)) == nil
	}
	t.push(frame{sp: h.SP, start: w.mark(t), data: call, outer: t.loading})
	t.countOpening(+1)
	t.loading = loading{namespace: min(max(namespace, newNamespace), maxNamespaces)}
	if call.Name != "" {
		t.wanted = []trace.Request{{Name: call.Name, By: caller.id(), Reason: trace.ReasonDlopen}}
	}
	w.emit(&trace.Enter{Func: call.Func, Name: call.Name, Flags: call.Flags, Caller: call.Caller})
}

// emptyNamespace is what glibc takes for LM_ID_NEWLM, once it holds its lock.
func (im *image) emptyNamespace() int {
	if i := slices.IndexFunc(im.namespaces, func(ids []trace.ObjectID) bool { return len(ids) == 0 }); i > 0 {
		return i
	}
	return len(im.namespaces)
}

func (w *watcher) enterDlsym(t *thread, h *ptrace.Hit) {
	call := &trace.Dlsym{Symbol: string(h.Text), Caller: t.locate(h.Args[2])}
	switch t.space.Signed(h.Args[1]) {
	case rtldDefault:
		call.Pseudo = "RTLD_DEFAULT"
	case rtldNext:
		call.Pseudo = "RTLD_NEXT"
	default:
		call.Object = t.objectOf(h.Args[1]).id()
	}
	if h.Hook.Kind == sites.Dlvsym {
		call.Version = t.space.Text(h.Args[3])
	}
	t.push(frame{sp: h.SP, start: w.mark(t), data: call})
}

func (w *watcher) enterDlclose(t *thread, h *ptrace.Hit) {
	call := &trace.Dlclose{Caller: t.locate(h.Args[1])}
	if o := t.objectOf(h.Args[0]); o != nil {
		call.Object, call.Name = o.Object, o.Path
	}
	t.push(frame{sp: h.SP, start: w.mark(t), data: call})
	w.emit(&trace.Enter{Func: "dlclose", Name: call.Name, Object: call.Object, Caller: call.Caller})
}

func (w *watcher) enterDlerror(t *thread, h *ptrace.Hit) {
	t.push(frame{sp: h.SP, data: &trace.Dlerror{Caller: t.locate(h.Args[0])}})
}

func (w *watcher) leaveDl(t *thread, h *ptrace.Hit) {
	f, ok := t.pop(func(f *frame) bool {
		_, isRoutine := f.data.(*trace.Routine)
		return !isRoutine && f.sp == h.SP
	})
	if !ok {
		return
	}
	switch draft := f.data.(type) {
	case *trace.Dlopen:
		w.leaveOpen(t, f, *draft, h.Args[0])
	case *trace.Dlsym:
		w.leaveDlsym(t, f, *draft, h.Args[0])
	case *trace.Dlclose:
		w.leaveDlclose(t, f, *draft, int32(h.Args[0]) != 0)
	case *trace.Dlerror:
		w.emit(&trace.Dlerror{Caller: draft.Caller, Message: w.hideArgv0(t, string(h.Text))})
	}
}

func (w *watcher) leaveOpen(t *thread, f frame, call trace.Dlopen, handle uint64) {
	call.Handle, call.Duration = handle, w.since(t, f.start)
	if handle == 0 {
		call.Error = f.err
		// An old glibc forgets a library that it rejects, without unmapping it.
		for _, id := range slices.Clone(t.unrelocated) {
			if o := t.byID[id]; o != nil && !o.relocated {
				w.unload(t, o)
			}
		}
	} else if o := t.objectOf(handle); o != nil {
		w.takeRequest(t, "")
		w.finishRelocation(t)
		w.bindDeferred(t)
		call.Object, call.OpenCount = o.Object, t.openCount(o)
		if o.members == nil {
			w.updateScope(t, o)
		}
		if call.Flags&trace.OpenGlobal != 0 {
			if !slices.Contains(t.madeGlobal, o.Object) {
				t.madeGlobal = append(slices.Clip(t.madeGlobal), o.Object)
			}
			w.updateScope(t, t.byID[t.globalOwner(o.Namespace)])
		}
		w.countPages(t)
	}
	t.loading = f.outer
	t.countOpening(-1)
	w.emit(&call)
}

func (w *watcher) leaveDlsym(t *thread, f frame, call trace.Dlsym, value uint64) {
	call.Value, call.Duration = value, w.since(t, f.start)
	if value == 0 {
		call.Error = f.err
	}
	provider := t.objectAt(value)
	if call.Error == "" && (provider == nil || provider.Role == trace.RoleVDSO || t.unusual[call.Symbol]) { // NULL, thread-local, absolute, or an IFUNC's choice
		provider = t.dlsymProvider(&call)
	}
	call.Provider = provider.id()
	w.emit(&call)
}

// dlsymProvider checks the object at a result's address, or else repeats the look-up.
func (im *image) dlsymProvider(call *trace.Dlsym) *object {
	q := elf.NewQuery(call.Symbol, call.Version)
	q.Dlsym = true
	if provider, _ := im.definitionAt(call.Value, call.Symbol, q); provider != nil {
		return provider
	}
	scopes, skip := []trace.ObjectID{call.Object}, (*object)(nil)
	if caller := im.byID[call.Caller.Object]; call.Pseudo != "" && caller != nil {
		if scopes = caller.scopes; call.Pseudo == "RTLD_NEXT" {
			skip = caller
		}
	}
	provider, _ := im.lookup(im.searchLists(scopes), q, skip)
	return provider
}

func (w *watcher) leaveDlclose(t *thread, f frame, call trace.Dlclose, failed bool) {
	call.Duration = w.since(t, f.start)
	if failed {
		call.Error = f.err
	}
	if o := t.byID[call.Object]; o != nil {
		call.OpenCount = t.openCount(o)
	} else {
		call.Unloaded = call.Object != 0
	}
	gone := func(id trace.ObjectID) bool { return t.byID[id] == nil }
	if slices.ContainsFunc(t.madeGlobal, gone) {
		t.madeGlobal = slices.DeleteFunc(slices.Clone(t.madeGlobal), gone)
	}
	if program := t.byID[t.program]; program != nil && slices.ContainsFunc(program.members, gone) {
		w.updateScope(t, program)
	}
	w.emit(&call)
}
