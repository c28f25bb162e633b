package main

import (
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"ldtui/trace/override"
	"ldtui/trace/words"
)

// overrideFlags are the flags that change what the loader does.
type overrideFlags struct {
	use, hide, rebind, dlopen []string
	noASLR                    bool
}

func (f *overrideFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.use, "use", nil, "give a request for a library another file: `NAME=FILE`")
	flags.StringArrayVar(&f.hide, "hide", nil, "hide the files that match `GLOB` from the loader")
	flags.StringArrayVar(&f.rebind, "rebind", nil, "bind symbols to a library's definitions: `[USER:]SYMBOL=LIB`")
	flags.StringArrayVar(&f.dlopen, "dlopen", nil, "change dlopen's flags for a library: `LIB=+FLAG,-FLAG`")
	flags.BoolVar(&f.noASLR, "no-aslr", false, "turn address randomization off")
}

func (f *overrideFlags) plus(more overrideFlags) overrideFlags {
	return overrideFlags{
		slices.Concat(f.use, more.use), slices.Concat(f.hide, more.hide), slices.Concat(f.rebind, more.rebind),
		slices.Concat(f.dlopen, more.dlopen), f.noASLR || more.noASLR,
	}
}

func (f *overrideFlags) parse() (all []override.Override, err error) {
	for _, flag := range []struct {
		kind   override.Kind
		values []string
	}{{override.Use, f.use}, {override.Hide, f.hide}, {override.Rebind, f.rebind}, {override.Dlopen, f.dlopen}} {
		for _, value := range flag.values {
			o, err := override.Parse(flag.kind, value)
			if err != nil {
				return nil, err
			}
			all = append(all, o)
		}
	}
	if f.noASLR {
		all = append(all, override.Override{Kind: override.NoASLR})
	}
	return all, nil
}

// remarkOnIdle reports the overrides that never took effect in a run.
func remarkOnIdle(idle []override.Override) {
	for _, o := range idle {
		remark("%s never took effect: %s", words.Command(override.Words(o)...), o.WhyIdle())
	}
}

// screenRuns remembers the runs that the screen has started, from any goroutine.
type screenRuns struct {
	mu   sync.Mutex
	runs []tracee
}

func (r *screenRuns) add(s tracee) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s != nil {
		r.runs = append(r.runs, s)
	}
}

// remarkOnIdle reports the overrides of the first run that took effect in none.
func (r *screenRuns) remarkOnIdle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.runs) == 0 {
		return
	}
	idle := r.runs[0].IdleOverrides()
	for _, s := range r.runs[1:] {
		idle = slices.DeleteFunc(idle, func(o override.Override) bool { return !slices.Contains(s.IdleOverrides(), o) })
	}
	remarkOnIdle(idle)
}
