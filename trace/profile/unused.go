package profile

import (
	"path"

	"ldtui/trace"
)

// uses records which files took a symbol from which, by real path.
type uses struct {
	roots     []string
	providers map[string]map[string]bool // by user
	loads     map[string]origin
	unseen    bool // some bindings may be missing, so nothing counts as unused
}

// origin is why a file was first loaded.
type origin struct {
	reason trace.Reason
	by     string
}

func (u *uses) add(s trace.State) {
	if u.loads == nil {
		u.loads, u.providers = map[string]origin{}, map[string]map[string]bool{}
	}
	t := s.Trace()
	for _, load := range trace.Own[*trace.Load](s) {
		if _, known := u.loads[load.RealPath()]; known {
			continue
		}
		u.loads[load.RealPath()] = origin{load.Reason, path.Base(t.Path(load.By))}
		// The compiler adds the C library unasked, and that opens its own modules with no dlsym.
		if load.Role != trace.RoleLibrary || trace.IsCLibrary(load.Path) {
			u.roots = append(u.roots, load.RealPath())
		}
	}
	pairs := map[[2]trace.ObjectID]bool{}
	for _, b := range trace.Own[*trace.Bind](s) {
		pairs[[2]trace.ObjectID{b.From, b.To}] = true
	}
	for _, found := range trace.Own[*trace.Dlsym](s) {
		pairs[[2]trace.ObjectID{s.Program(), found.Provider}] = true
	}
	for _, opened := range trace.Own[*trace.Dlopen](s) {
		if opened.Func == trace.InternalOpen {
			pairs[[2]trace.ObjectID{s.Program(), opened.Object}] = true
		}
	}
	for pair := range pairs {
		if user, provider := t.LoadOf(pair[0]), t.LoadOf(pair[1]); user != nil && provider != nil {
			if u.providers[user.RealPath()] == nil {
				u.providers[user.RealPath()] = map[string]bool{}
			}
			u.providers[user.RealPath()][provider.RealPath()] = true
		}
	}
	exec := s.Process().Exec
	dynamic := s.Loader() != nil && s.Loader().Flavor != trace.Static
	u.unseen = u.unseen || exec != nil && exec.Found || dynamic && s.OfKind(trace.KindGap).Len() > 0
}

// reached gives the files that the programs use, directly or through others.
func (u *uses) reached() map[string]bool {
	used := map[string]bool{}
	for next := append([]string(nil), u.roots...); len(next) > 0; next = next[1:] {
		if !used[next[0]] {
			used[next[0]] = true
			for provider := range u.providers[next[0]] {
				next = append(next, provider)
			}
		}
	}
	return used
}

func (u *uses) describe(file string, c *Cost) {
	c.Name, c.Object = path.Base(file), file
	switch from := u.loads[file]; from.reason {
	case trace.ReasonNeeded:
		c.Detail = "needed by " + from.by
		c.Advice = "Have " + from.by + " dlopen it at first use, or link with --as-needed."
	case trace.ReasonDlopen:
		c.Detail = "opened by " + from.by
		c.Advice = "Open it at first use, unless it is there for its initializers."
	default:
		c.Detail = string(from.reason)
		c.Advice = "Take it out of " + string(from.reason) + ", unless it is there for its initializers."
	}
}
