package explain

import (
	"fmt"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/override"
)

// draft is a finding that has yet to be ranked.
type draft struct {
	Finding
	rank rank
	part part // of its process
	// causes name what lies behind it. Drafts that share one become one finding.
	causes []string
	// explains are causes of other drafts that it takes in, but is not taken in for.
	explains []string
}

func (f *draft) summary(format string, args ...any) { f.Summary = fmt.Sprintf(format, args...) }

func (f *draft) cite(seq int, format string, args ...any) {
	if seq == trace.None {
		seq = f.Seq
	}
	f.add(fact(seq, format, args...))
}

// add leaves out what has been said, as of an earlier try of the same load.
func (f *draft) add(facts ...Evidence) {
	for _, e := range facts {
		recent := f.Evidence[max(0, len(f.Evidence)-maxCompared):]
		if !slices.ContainsFunc(recent, func(told Evidence) bool { return told.Text == e.Text }) {
			f.Evidence = append(f.Evidence, e)
		}
	}
}

const maxCompared = 32

func fact(seq int, format string, args ...any) Evidence {
	return Evidence{Seq: seq, Text: fmt.Sprintf(format, args...)}
}

// fix adds a sentence to the remedy, unless that has it.
func (f *draft) fix(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !strings.Contains(f.Fix, sentence) {
		f.Fix = strings.TrimPrefix(f.Fix+" "+sentence, " ")
	}
}

// cause names a cause by any values that identify it.
func cause(values ...any) string { return fmt.Sprintln(values...) }

func (f *draft) because(values ...any) { f.causes = append(f.causes, cause(values...)) }

// becauseOfBoth is the cause of whatever comes of two files that hold one thing.
func (f *draft) becauseOfBoth(a, b string) { f.because("two of", min(a, b), max(a, b)) }

// try adds an override to the experiment.
func (f *draft) try(o override.Override) { f.tryFlags(override.Words(o)...) }

func (f *draft) tryFlags(flags ...string) {
	if !strings.Contains(strings.Join(f.Experiment, "\x00")+"\x00", strings.Join(flags, "\x00")+"\x00") {
		f.Experiment = append(f.Experiment, flags...)
	}
}

func (f *draft) trySetting(key, value string) { f.tryFlags("-e", key+"="+value) }

func (f *draft) tryUsing(name, file string) {
	f.try(override.Override{Kind: override.Use, Library: override.Literal(name), File: file})
}

func (f *draft) tryHiding(file string) {
	f.try(override.Override{Kind: override.Hide, Library: override.Literal(file)})
}

func (f *draft) tryOpening(library string, set, unset trace.OpenFlags) {
	f.try(override.Override{Kind: override.Dlopen, Library: override.Literal(library), Set: set, Clear: unset})
}

// tryPreloading puts a library before those that a program preloads already.
func (f *draft) tryPreloading(s trace.State, file string) {
	if strings.ContainsAny(file, " :") { // LD_PRELOAD cannot spell those
		return
	}
	for i, word := range f.Experiment {
		if strings.HasPrefix(word, preloadVariable+"=") {
			f.Experiment[i] += ":" + file
			return
		}
	}
	f.trySetting(preloadVariable, preloading(s, file))
}
