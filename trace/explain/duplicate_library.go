package explain

import (
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// twinLibraries reports the libraries that a program has loaded from two files.
func twinLibraries(d *doctor, s trace.State) {
	earlier := map[string]*trace.Load{}
	for e, load := range sofar[*trace.Load](s) {
		var twin *trace.Load
		for _, key := range []string{load.Soname, load.BuildID} {
			other := earlier[key]
			if key != "" && other != nil && (other.Namespace == load.Namespace || isolatedByAccident(d, other, load)) &&
				isLoaded(d.t.At(e.Seq), other.Object) {
				twin = other
			} else {
				earlier[key] = load
			}
		}
		switch {
		case twin == nil || load.Role != trace.RoleLibrary || !d.isNew(e, "two of "+twin.Path+" "+load.Path):
		case twin.Namespace != load.Namespace:
			f := d.report(DuplicateState, e, suspect)
			f.summary("%s is loaded again in a dlmopen namespace, so the program and %s each have their own copy of its variables.",
				d.name(load.Object), d.name(load.By))
			f.add(d.origin(twin.Object), d.origin(load.Object))
			f.fix("Open %s with dlopen, or pass it what it needs from the program's copy.", d.name(d.opener(load.Object).Object))
		case twin.Path != load.Path:
			reportTwinLibrary(d, e, twin, load)
		}
	}
}

// isolatedByAccident reports whether a library of the program's own came again, unasked, with a plugin in another namespace.
func isolatedByAccident(d *doctor, first, second *trace.Load) bool {
	return d.fromStart(first.Object) && d.isOwn(first.Object) && second.Reason == trace.ReasonNeeded
}

func reportTwinLibrary(d *doctor, e trace.Event, first, second *trace.Load) {
	a, b, death := first.Object, second.Object, d.death(e)
	// A host copies a plugin under a new name to get a second instance, and a repaired package renames the copy that it carries.
	instance := openedAlike(d, a, b) && !sameStem(first.Path, second.Path)
	renamed := first.Soname != second.Soname && first.Soname != "" && second.Soname != ""
	blamed := d.blamed(death).Object
	r := routine
	switch {
	case (instance || renamed && !d.isOwn(b)) && !death.inRoutineOf(b):
		r = handled
	case (sameStem(first.Path, second.Path) || first.Soname != "") &&
		(blamed == a || blamed == b || death.inRoutineOf(a) || death.inRoutineOf(b)):
		r = behindDeath
	case d.isOwn(a) || d.isOwn(b):
		r = suspect
	}
	f := d.report(DuplicateState, e, r)
	f.becauseOfBoth(d.path(a), d.path(b))
	f.summary("One library is loaded twice, as %s and as %s, and each copy has its own variables.", d.path(a), d.path(b))
	f.add(d.origin(a), d.origin(b))
	if first.BuildID != "" && first.BuildID == second.BuildID {
		f.cite(e.Seq, "They are two files with one build ID, %.12s. The loader knows a loaded library only by its names and its inode.",
			first.BuildID)
	} else {
		f.cite(e.Seq, "Both have the soname %s, but the second was asked for as %s.", first.Soname, words.Spelled(second.Name))
	}
	if r == behindDeath {
		f.rank = fatal // ahead of the collisions between the two, which it explains
		d.tie(f, death)
	}
	f.fix("Make %s a symbolic link to %s, or have both users ask for one name.", words.Spelled(d.path(b)), words.Spelled(d.path(a)))
	f.tryUsing(second.Name, d.path(a))
}

// embeddedCopy reports a crash in one of two objects that both hold one whole library, as
// when a program that has an interpreter linked in opens the shared one.
func embeddedCopy(d *doctor, s trace.State) {
	const innermost = 8
	death := d.death(s.Event())
	var tried []trace.ObjectID
	for _, at := range death.frames[:min(len(death.frames), innermost)] {
		if at.Object == 0 || isRuntime(d.path(at.Object)) || slices.Contains(tried, at.Object) || death.routine != nil {
			continue
		}
		// A library that sees its twin stops the process on purpose, often through a helper of its own.
		if len(tried) == 0 || death.deliberate() {
			embeddedCopyOf(d, s, death, at.Object)
		}
		tried = append(tried, at.Object)
	}
}

func embeddedCopyOf(d *doctor, s trace.State, death death, blamed trace.ObjectID) {
	const minFunctions, minVariables, manyFunctions = 16, 4, 500
	functions, variables := map[trace.ObjectID]int{}, map[trace.ObjectID]int{}
	for symbol, owners := range d.defs.shared {
		if len(owners[blamed]) == 0 || owners[blamed][0].Weak || trace.IsStandardCXX(symbol) {
			continue
		}
		for id, definitions := range owners {
			if definitions[0].Data {
				variables[id]++
			} else {
				functions[id]++
			}
		}
	}
	for _, load := range sofar[*trace.Load](s) {
		other := load.Object
		namesake := family(load.Path) == family(d.path(blamed)) && death.deliberate() &&
			(!d.isSystem(other) || functions[other] >= manyFunctions)
		whole := functions[other] >= minFunctions && variables[other] >= minVariables || namesake && functions[other] >= manyFunctions
		if other == blamed || !whole || !namesake && !death.inside(other) || slices.Contains(d.needs[other], blamed) ||
			slices.Contains(d.needs[blamed], other) || d.twoMajors(blamed, other) {
			continue
		}
		first, second := min(blamed, other), max(blamed, other)
		a, b := d.distinctNames(first, second)
		f := d.report(DuplicateState, death.event, fatal)
		f.summary("%s and %s each hold a copy of one library, with its own state, and the process died in %s.", a, b, d.name(blamed))
		f.cite(d.t.LoadSeq(second), "Both export the same %s and %s.",
			words.Count(functions[other], "function"), words.Count(variables[other], "variable"))
		f.add(d.origin(first), d.origin(second))
		d.tie(f, death)
		f.fix("Keep to one copy: have what uses %s use the one in %s.", b, a)
		if d.load(first).Role == trace.RoleLibrary {
			f.tryUsing(d.load(second).Name, d.path(first))
		}
		return
	}
}

// family gives a library's name up to its first separator.
func family(file string) string { return stem(file)[:strings.IndexAny(stem(file)+"_", "_-")] }
