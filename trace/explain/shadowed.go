package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/elf/search"
	"ldtui/trace"
	"ldtui/trace/words"
)

// shadowing is the libraries that one folder supplied in place of different copies.
type shadowing struct {
	rivals []seen[*trace.Rival] // the likeliest to have done harm first
	rank   rank
}

func (d *doctor) shadowedLibraries() {
	type key struct {
		folder  string
		note    bool
		process int
	}
	var order []*shadowing
	byFolder := map[key]*shadowing{}
	for e, rival := range all[*trace.Rival](d.t) {
		used := d.path(rival.Object)
		if rival.Same || rival.Place.Rule == "" {
			continue
		}
		r := d.rankRival(e, rival)
		if !d.isNew(e, cause(used, "over", rival.Place.Path, "for", d.path(d.t.At(e.Seq).Program()), r)) {
			continue
		}
		k, found := key{path.Dir(used), r < suspect, processOf(d.t, e.Seq)}, seen[*trace.Rival]{e, rival}
		if byFolder[k] == nil {
			byFolder[k] = &shadowing{}
			order = append(order, byFolder[k])
		}
		if g := byFolder[k]; r > g.rank {
			g.rank, g.rivals = r, slices.Insert(g.rivals, 0, found)
		} else {
			g.rivals = append(g.rivals, found)
		}
	}
	for _, g := range order {
		d.reportShadowing(g)
	}
}

func (d *doctor) reportShadowing(g *shadowing) {
	e, rival := g.rivals[0].Event, g.rivals[0].data
	f := d.report(ShadowedLibrary, e, g.rank)
	f.summary("%s got the copy of %s %s, not the different one in %s.",
		d.name(rival.By), path.Base(rival.Name), d.howWon(rival.Object, rival.By), words.Spelled(path.Dir(rival.Place.Path)))
	f.add(d.origin(rival.Object))
	var names words.Set
	for _, r := range g.rivals {
		names.Add(path.Base(r.data.Name))
		f.cite(r.Seq, "%s lost to %s: %s.", words.Spelled(r.data.Place.Path), d.path(r.data.Object), d.whyLost(r.data))
	}
	if others := names.Names[1:]; len(others) > 0 {
		f.Summary += " That folder also supplied " + words.ListUpTo(3, others) + "."
	}
	if own := d.load(rival.Object).BuildID; own != "" && rival.BuildID != "" {
		f.cite(e.Seq, "The build IDs of %s differ: %.12s against %.12s.", names.Names[0], own, rival.BuildID)
	}
	if g.rank == behindDeath {
		d.tie(f, d.death(e))
	}
	d.fixRival(f, rival)
	for _, r := range g.rivals[1:min(len(g.rivals), 2*words.MaxListed)] {
		if d.path(r.data.Object) != d.path(rival.Object) {
			d.tryRival(f, r.data)
		}
	}
}

// rankRival judges a different copy that lost. It is a suspect if it is the copy that
// the asker came with, and something from elsewhere won.
func (d *doctor) rankRival(e trace.Event, rival *trace.Rival) rank {
	program := d.t.At(e.Seq).Program()
	used, lost := d.installation(d.path(rival.Object)), d.installation(rival.Place.Path)
	winner, death := d.winner(rival.Object), d.death(e)
	broughtAlong := used != "" && used == d.installation(d.path(rival.By)) ||
		winner != nil && winner.Owner == rival.By && lost == systemPrefix
	r := unusual
	switch {
	case lost == "" && d.isOwn(rival.By), lost == "" && rival.Place.Searched && rival.Place.Rule == trace.RuleLibraryPath:
		r = suspect
	case broughtAlong || !rival.Place.Searched:
		return routine
	case isRuntime(rival.Place.Path) && (death.crash == nil || d.load(rival.Object).Reason != trace.ReasonDlopen),
		d.isPreloaded(rival.Object):
		return routine // a runtime that will not do says so through its symbol versions, which dlopen does not check
	case used != "" && used == d.installation(d.path(program)), d.isNeededFolder(d.end(e), rival.Object):
	case winner != nil && (winner.Rule == trace.RuleLibraryPath || winner.Rule == trace.RuleCache && used == ""):
		r = suspect
	}
	blamed := d.blamed(death).Object
	if (blamed == rival.Object || death.inRoutineOf(rival.Object)) && (r == suspect || lost == d.installation(d.path(rival.By))) {
		return behindDeath
	}
	return r
}

// isNeededFolder reports whether the folder of an object is on the search path for a reason:
// it holds the program, or a library that no other place has.
func (x *index) isNeededFolder(s trace.State, id trace.ObjectID) bool {
	folder := x.folder(id)
	return sofar[*trace.Load](s).contains(func(load *trace.Load) bool {
		only := x.folder(load.By) != folder && x.rivals[x.path(load.Object)] == nil && !strings.Contains(load.Name, "/")
		return x.folder(load.Object) == folder && (load.Role == trace.RoleProgram || load.Role == trace.RoleLibrary && only)
	})
}

// rivalsOf gives the copies that an object's file has beaten, with those of the object's own search first.
// Another program may have got the same file in another way, or on purpose.
func (x *index) rivalsOf(id trace.ObjectID) []seen[*trace.Rival] {
	rivals := x.rivals[x.path(id)]
	return append(slices.DeleteFunc(slices.Clone(rivals), func(r seen[*trace.Rival]) bool { return r.data.Object != id }), rivals...)
}

// loadedEarlier reports whether an object was there before asker came to ask for it.
func (x *index) loadedEarlier(id, asker trace.ObjectID) bool {
	return x.load(id).By != asker || x.isPreloaded(id)
}

// howWon identifies the copy of a library that asker got, as a phrase.
func (x *index) howWon(id, asker trace.ObjectID) string {
	dir, load := words.Spelled(x.folder(id)), x.load(id)
	switch {
	case x.isPreloaded(id):
		return fmt.Sprintf("in %s (preloaded by %s)", dir, load.Reason)
	case !x.loadedEarlier(id, asker):
		return fmt.Sprintf("in %s (found %s)", dir, x.route(id))
	case load.Reason == trace.ReasonNeeded:
		return fmt.Sprintf("in %s (already loaded for %s, %s)", dir, x.name(load.By), x.route(id))
	}
	return fmt.Sprintf("in %s (already loaded)", dir)
}

// whyLost gives the rule that beat a rival, as a clause.
func (x *index) whyLost(rival *trace.Rival) string {
	at, winner, s := rival.Place, x.winner(rival.Object), x.t.At(x.t.LoadSeq(rival.Object))
	theirs := x.rule(at.Rule, at.Owner)
	switch {
	case at.Rule == "":
		return "its folder is not searched"
	case x.inhibited(s, at) != "":
		return fmt.Sprintf("%s leads to it, but the loader was run with %s", theirs, x.inhibited(s, at))
	case !at.Searched:
		return fmt.Sprintf("only %s names its folder, which does not serve %s", theirs, x.name(rival.By))
	case winner == nil || x.loadedEarlier(rival.Object, rival.By) || rival.Reused:
		return fmt.Sprintf("%s names its folder, but a library with that soname was already loaded, so there was no search", theirs)
	case search.IsHwcapsFolder(path.Dir(winner.Path), path.Dir(at.Path)):
		return "a folder's hardware subfolders, such as glibc-hwcaps, are searched before it"
	case winner.Rule == at.Rule && winner.Owner == at.Owner:
		return fmt.Sprintf("its folder comes later in %s%s", theirs, x.emptyElement(rival.Object))
	}
	return fmt.Sprintf("%s is searched before %s%s", x.rule(winner.Rule, winner.Owner), theirs, x.emptyElement(rival.Object))
}

// emptyElement points out a stray colon that led the loader to an object.
func (x *index) emptyElement(id trace.ObjectID) string {
	s := x.t.At(x.t.LoadSeq(id))
	if slices.Contains(libraryDirs(s), "") && x.folder(id) == execOf(s).Dir {
		return "; an empty element of LD_LIBRARY_PATH means the working directory"
	}
	return ""
}

// fixRival says how to make a rival win, and adds that experiment.
func (x *index) fixRival(f *draft, rival *trace.Rival) {
	id, lost := rival.Object, rival.Place.Path
	used, folder, other := words.Spelled(x.path(id)), words.Spelled(x.folder(id)), words.Spelled(path.Dir(lost))
	winner, s := x.winner(id), x.t.At(x.t.LoadSeq(id))
	fromPath := winner != nil && winner.Rule == trace.RuleLibraryPath && rival.Place.Rule != trace.RuleLibraryPath && rival.Place.Searched
	setter := x.libraryPathSetter(s)
	switch {
	case x.isPreloaded(id):
		f.fix("Take %s out of %s, or preload %s instead.", used, x.load(id).Reason, words.Spelled(lost))
	case x.emptyElement(id) != "":
		f.fix("Remove the stray colon from LD_LIBRARY_PATH.")
		f.fix("To add a folder, write LD_LIBRARY_PATH=DIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}")
	case fromPath && setter != "":
		f.cite(s.OfKind(trace.KindExec).Last(), "%s inherited LD_LIBRARY_PATH from %s, which uses that folder itself.",
			x.name(s.Program()), setter)
		f.fix("Have %s take %s out of LD_LIBRARY_PATH before it starts other programs.", setter, folder)
		f.fix("Or give %s a RUNPATH in place of the variable.", setter)
	case fromPath && !x.isNeededFolder(x.end(s.Event()), id):
		f.fix("Take %s out of LD_LIBRARY_PATH.", folder)
	case winner == nil || x.loadedEarlier(id, rival.By) || rival.Reused:
		f.fix("Load the other copy first, with LD_PRELOAD=%s, or give the two copies different sonames.", words.Shell(lost))
	case strings.HasPrefix(x.path(id), path.Dir(lost)+"/"):
		f.fix("Rebuild %s too, or remove it.", used)
	case winner.Rule == trace.RuleRPath:
		f.fix("An RPATH beats LD_LIBRARY_PATH. Relink %s with %s before its other folders, or replace %s with the other copy.",
			x.name(winner.Owner), x.rpathFlag(winner.Owner, lost), used)
	case x.isSystem(id) && x.isOwn(rival.By) && winner.Rule != trace.RuleLibraryPath:
		f.fix("Link %s with %s, or put %s first in LD_LIBRARY_PATH.", x.name(rival.By), x.rpathFlag(rival.By, lost), other)
	case x.isSystem(id):
		f.fix("Put %s first in LD_LIBRARY_PATH.", other)
	default:
		f.fix("Put %s first in LD_LIBRARY_PATH, or replace %s with the other copy.", other, used)
	}
	f.because("folder", x.folder(id))
	x.tryRival(f, rival)
}

// tryRival adds the experiment in which a rival wins.
func (x *index) tryRival(f *draft, rival *trace.Rival) {
	load, winner := x.load(rival.Object), x.winner(rival.Object)
	s := x.t.At(x.t.LoadSeq(rival.Object))
	fromPath := winner != nil && winner.Rule == trace.RuleLibraryPath && rival.Place.Searched
	if fromPath && x.setAtLaunch(s) && x.libraryPathSetter(s) == "" && !x.isNeededFolder(x.end(s.Event()), rival.Object) {
		entries := libraryDirs(s)
		rest := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return execOf(s).Abs(entry) == x.folder(rival.Object) })
		if len(rest) < len(entries) {
			f.trySetting(libraryPathVariable, strings.Join(rest, ":"))
			return
		}
	}
	if !slices.ContainsFunc(f.Experiment, func(word string) bool { return strings.HasPrefix(word, load.Name+"=") }) {
		f.tryUsing(load.Name, rival.Place.Path)
	}
}

// setAtLaunch reports whether a program has LD_LIBRARY_PATH as the run began with it, so that -e reaches it.
func (x *index) setAtLaunch(s trace.State) bool {
	return option(s, "--library-path") == "" &&
		(s.OfKind(trace.KindExec).Last() == 0 || env(s).LibraryPath != "" && env(s).LibraryPath == env(x.t.At(0)).LibraryPath)
}

// libraryPathSetter names the earlier program that a program's LD_LIBRARY_PATH was meant for, if there is one.
func (x *index) libraryPathSetter(s trace.State) string {
	value := env(s).LibraryPath
	for before := s; value != ""; {
		exec := before.OfKind(trace.KindExec).Last()
		if exec <= 0 {
			break
		}
		before = x.t.At(exec - 1).For(x.t.Events()[exec].PID)
		if env(before).LibraryPath != value {
			break
		}
		for _, load := range sofar[*trace.Load](before) {
			if w := x.winner(load.Object); w != nil && w.Rule == trace.RuleLibraryPath && !x.isSystem(before.Program()) {
				return x.name(before.Program())
			}
		}
	}
	return ""
}
