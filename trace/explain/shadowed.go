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

func shadowedLibraries(d *doctor) {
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
		r := rankRival(d, e, rival)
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
		reportShadowing(d, g)
	}
}

func reportShadowing(d *doctor, g *shadowing) {
	e, rival := g.rivals[0].Event, g.rivals[0].data
	f := d.report(ShadowedLibrary, e, g.rank)
	f.summary("%s got the copy of %s %s, not the different one in %s.",
		d.name(rival.By), path.Base(rival.Name), howWon(d, rival.Object, rival.By), words.Spelled(path.Dir(rival.Place.Path)))
	f.add(d.origin(rival.Object))
	var names words.Set
	for _, r := range g.rivals {
		names.Add(path.Base(r.data.Name))
		f.cite(r.Seq, "%s lost to %s: %s.", words.Spelled(r.data.Place.Path), d.path(r.data.Object), whyLost(d.index, r.data))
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
	fixRival(d, f, rival)
	for _, r := range g.rivals[1:min(len(g.rivals), 2*words.MaxListed)] {
		if d.path(r.data.Object) != d.path(rival.Object) {
			tryRival(d, f, r.data)
		}
	}
}

// rankRival judges a different copy that lost. It is a suspect if it is the copy that
// the asker came with, and something from elsewhere won.
func rankRival(d *doctor, e trace.Event, rival *trace.Rival) rank {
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
	case used != "" && used == d.installation(d.path(program)), isNeededFolder(d, d.end(e), rival.Object):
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
func isNeededFolder(d *doctor, s trace.State, id trace.ObjectID) bool {
	folder := d.folder(id)
	return sofar[*trace.Load](s).contains(func(load *trace.Load) bool {
		only := d.folder(load.By) != folder && d.rivals[d.path(load.Object)] == nil && !strings.Contains(load.Name, "/")
		return d.folder(load.Object) == folder && (load.Role == trace.RoleProgram || load.Role == trace.RoleLibrary && only)
	})
}

// loadedEarlier reports whether an object was there before asker came to ask for it.
func loadedEarlier(x *index, id, asker trace.ObjectID) bool {
	return x.load(id).By != asker || x.isPreloaded(id)
}

// howWon identifies the copy of a library that asker got, as a phrase.
func howWon(d *doctor, id, asker trace.ObjectID) string {
	dir, load := words.Spelled(d.folder(id)), d.load(id)
	switch {
	case d.isPreloaded(id):
		return fmt.Sprintf("in %s (preloaded by %s)", dir, load.Reason)
	case !loadedEarlier(d.index, id, asker):
		return fmt.Sprintf("in %s (found %s)", dir, d.route(id))
	case load.Reason == trace.ReasonNeeded:
		return fmt.Sprintf("in %s (already loaded for %s, %s)", dir, d.name(load.By), d.route(id))
	}
	return fmt.Sprintf("in %s (already loaded)", dir)
}

// whyLost gives the rule that beat a rival, as a clause.
func whyLost(x *index, rival *trace.Rival) string {
	at, winner, s := rival.Place, x.winner(rival.Object), x.t.At(x.t.LoadSeq(rival.Object))
	theirs := x.rule(at.Rule, at.Owner)
	switch {
	case at.Rule == "":
		return "its folder is not searched"
	case inhibitingOption(x, s, at) != "":
		return fmt.Sprintf("%s leads to it, but the loader was run with %s", theirs, inhibitingOption(x, s, at))
	case !at.Searched:
		return fmt.Sprintf("only %s names its folder, which does not serve %s", theirs, x.name(rival.By))
	case winner == nil || loadedEarlier(x, rival.Object, rival.By) || rival.Reused:
		return fmt.Sprintf("%s names its folder, but a library with that soname was already loaded, so there was no search", theirs)
	case search.IsHwcapsFolder(path.Dir(winner.Path), path.Dir(at.Path)):
		return "a folder's hardware subfolders, such as glibc-hwcaps, are searched before it"
	case winner.Rule == at.Rule && winner.Owner == at.Owner:
		return fmt.Sprintf("its folder comes later in %s%s", theirs, emptyElement(x, rival.Object))
	}
	return fmt.Sprintf("%s is searched before %s%s", x.rule(winner.Rule, winner.Owner), theirs, emptyElement(x, rival.Object))
}

// emptyElement points out a stray colon that led the loader to an object.
func emptyElement(x *index, id trace.ObjectID) string {
	s := x.t.At(x.t.LoadSeq(id))
	if slices.Contains(libraryDirs(s), "") && x.folder(id) == execOf(s).Dir {
		return "; an empty element of LD_LIBRARY_PATH means the working directory"
	}
	return ""
}

// fixRival says how to make a rival win, and adds that experiment.
func fixRival(d *doctor, f *draft, rival *trace.Rival) {
	id, lost := rival.Object, rival.Place.Path
	used, folder, other := words.Spelled(d.path(id)), words.Spelled(d.folder(id)), words.Spelled(path.Dir(lost))
	winner, s := d.winner(id), d.t.At(d.t.LoadSeq(id))
	fromPath := winner != nil && winner.Rule == trace.RuleLibraryPath && rival.Place.Rule != trace.RuleLibraryPath && rival.Place.Searched
	setter := libraryPathSetter(d, s)
	switch {
	case d.isPreloaded(id):
		f.fix("Take %s out of %s, or preload %s instead.", used, d.load(id).Reason, words.Spelled(lost))
	case emptyElement(d.index, id) != "":
		f.fix("Remove the stray colon from LD_LIBRARY_PATH.")
		f.fix("To add a folder, write LD_LIBRARY_PATH=DIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}")
	case fromPath && setter != "":
		f.cite(s.OfKind(trace.KindExec).Last(), "%s inherited LD_LIBRARY_PATH from %s, which uses that folder itself.",
			d.name(s.Program()), setter)
		f.fix("Have %s take %s out of LD_LIBRARY_PATH before it starts other programs.", setter, folder)
		f.fix("Or give %s a RUNPATH in place of the variable.", setter)
	case fromPath && !isNeededFolder(d, d.end(s.Event()), id):
		f.fix("Take %s out of LD_LIBRARY_PATH.", folder)
	case winner == nil || loadedEarlier(d.index, id, rival.By) || rival.Reused:
		f.fix("Load the other copy first, with LD_PRELOAD=%s, or give the two copies different sonames.", words.Shell(lost))
	case strings.HasPrefix(d.path(id), path.Dir(lost)+"/"):
		f.fix("Rebuild %s too, or remove it.", used)
	case winner.Rule == trace.RuleRPath:
		f.fix("An RPATH beats LD_LIBRARY_PATH. Relink %s with %s before its other folders, or replace %s with the other copy.",
			d.name(winner.Owner), d.rpathFlag(winner.Owner, lost), used)
	case d.isSystem(id) && d.isOwn(rival.By) && winner.Rule != trace.RuleLibraryPath:
		f.fix("Link %s with %s, or put %s first in LD_LIBRARY_PATH.", d.name(rival.By), d.rpathFlag(rival.By, lost), other)
	case d.isSystem(id):
		f.fix("Put %s first in LD_LIBRARY_PATH.", other)
	default:
		f.fix("Put %s first in LD_LIBRARY_PATH, or replace %s with the other copy.", other, used)
	}
	f.because("folder", d.folder(id))
	tryRival(d, f, rival)
}

// tryRival adds the experiment in which a rival wins.
func tryRival(d *doctor, f *draft, rival *trace.Rival) {
	load, winner := d.load(rival.Object), d.winner(rival.Object)
	s := d.t.At(d.t.LoadSeq(rival.Object))
	fromPath := winner != nil && winner.Rule == trace.RuleLibraryPath && rival.Place.Searched
	if fromPath && setAtLaunch(d, s) && libraryPathSetter(d, s) == "" && !isNeededFolder(d, d.end(s.Event()), rival.Object) {
		entries := libraryDirs(s)
		rest := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return execOf(s).Abs(entry) == d.folder(rival.Object) })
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
func setAtLaunch(d *doctor, s trace.State) bool {
	return option(s, "--library-path") == "" &&
		(s.OfKind(trace.KindExec).Last() == 0 || env(s).LibraryPath != "" && env(s).LibraryPath == env(d.t.At(0)).LibraryPath)
}

// libraryPathSetter names the earlier program that a program's LD_LIBRARY_PATH was meant for, if there is one.
func libraryPathSetter(d *doctor, s trace.State) string {
	value := env(s).LibraryPath
	for before := s; value != ""; {
		exec := before.OfKind(trace.KindExec).Last()
		if exec <= 0 {
			break
		}
		before = d.t.At(exec - 1).For(d.t.Events()[exec].PID)
		if env(before).LibraryPath != value {
			break
		}
		for _, load := range sofar[*trace.Load](before) {
			if w := d.winner(load.Object); w != nil && w.Rule == trace.RuleLibraryPath && !d.isSystem(before.Program()) {
				return d.name(before.Program())
			}
		}
	}
	return ""
}
