package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

func (d *doctor) shadowedLibraries() {
	for e, rival := range all[*trace.Rival](d.t) {
		used, lost := d.path(rival.Object), rival.Place.Path
		if rival.Same || rival.Place.Rule == "" || d.explained[lost] || !d.first(e, used+" over "+lost) {
			continue
		}
		f := d.report(ShadowedLibrary, e, d.rankRival(rival))
		f.summary("%s got the copy of %s %s, not the different one in %s.", d.name(rival.By), path.Base(rival.Name), d.howWon(rival.Object, rival.By), words.Spelled(path.Dir(lost)))
		f.add(d.origin(rival.Object))
		f.cite(e.Seq, "%s lost: %s.", words.Spelled(lost), d.whyLost(rival))
		if own := d.load(rival.Object).BuildID; own != "" && rival.BuildID != "" {
			f.cite(e.Seq, "Their build IDs differ: %.12s against %.12s.", own, rival.BuildID)
		}
		d.fixRival(f, rival)
	}
}

func (x *index) rankRival(rival *trace.Rival) rank {
	winner := x.winner(rival.Object)
	switch {
	case !trace.IsSystemFile(rival.Place.Path) && !x.isSystem(rival.By):
		return suspect
	case x.isSystem(rival.Object) && trace.IsSystemFile(rival.Place.Path):
		return routine
	case winner != nil && winner.Owner == rival.By && trace.IsSystemFile(rival.Place.Path):
		return routine // a program that bundles its own copy
	}
	return unusual
}

// loadedEarlier reports whether an object was there before asker came to ask for it.
func (x *index) loadedEarlier(id, asker trace.ObjectID) bool { return x.load(id).By != asker }

// howWon identifies the copy of a library that asker got, as a phrase.
func (x *index) howWon(id, asker trace.ObjectID) string {
	dir := words.Spelled(path.Dir(x.path(id)))
	if load := x.load(id); x.loadedEarlier(id, asker) && load.Reason == trace.ReasonNeeded {
		return fmt.Sprintf("in %s (already loaded for %s, %s)", dir, x.name(load.By), x.route(id))
	} else if x.loadedEarlier(id, asker) {
		return fmt.Sprintf("in %s (already loaded)", dir)
	}
	return fmt.Sprintf("in %s (found %s)", dir, x.route(id))
}

// whyLost gives the rule that beat a rival, as a clause.
func (x *index) whyLost(rival *trace.Rival) string {
	at, winner := rival.Place, x.winner(rival.Object)
	theirs := x.rule(at.Rule, at.Owner)
	switch {
	case at.Rule == "":
		return "its folder is not searched"
	case !at.Searched:
		return fmt.Sprintf("only %s names its folder, which does not serve %s", theirs, x.name(rival.By))
	case winner == nil || x.loadedEarlier(rival.Object, rival.By) || rival.Reused:
		return fmt.Sprintf("%s names its folder, but a library with that soname was already loaded, so there was no search", theirs)
	case strings.HasPrefix(winner.Path, path.Dir(at.Path)+"/") && isHardwareFolder(winner.Path[len(path.Dir(at.Path))+1:]):
		return "a folder's hardware subfolders, such as glibc-hwcaps, are searched before it"
	case winner.Rule == at.Rule && winner.Owner == at.Owner:
		return fmt.Sprintf("its folder comes later in %s%s", theirs, x.emptyElement(rival.Object))
	}
	return fmt.Sprintf("%s is searched before %s%s", x.rule(winner.Rule, winner.Owner), theirs, x.emptyElement(rival.Object))
}

// emptyElement points out a stray colon that led the loader to an object.
func (x *index) emptyElement(id trace.ObjectID) string {
	s := x.t.At(x.t.LoadSeq(id))
	value := variable(s, "LD_LIBRARY_PATH")
	if value != "" && slices.Contains(strings.Split(value, ":"), "") && path.Dir(x.path(id)) == workingDirectory(s) {
		return "; an empty element of LD_LIBRARY_PATH means the working directory"
	}
	return ""
}

// fixRival says how to make a rival win.
func (x *index) fixRival(f *draft, rival *trace.Rival) {
	used, lost := x.path(rival.Object), rival.Place.Path
	winner := x.winner(rival.Object)
	switch {
	case winner == nil || x.loadedEarlier(rival.Object, rival.By) || rival.Reused:
		f.fix("Load the other copy first, with LD_PRELOAD=%s, or give the two copies different sonames.", words.Shell(lost))
	case winner.Rule == trace.RuleLibraryPath && rival.Place.Rule != trace.RuleLibraryPath && rival.Place.Searched:
		f.fix("Take %s out of LD_LIBRARY_PATH, or update the copy in it.", words.Spelled(path.Dir(used)))
	case x.emptyElement(rival.Object) != "":
		f.fix("Remove the stray colon from LD_LIBRARY_PATH. To add a folder, write LD_LIBRARY_PATH=DIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}")
	case winner.Rule == trace.RuleRPath && rival.Place.Owner != winner.Owner:
		f.fix("Relink %s with -Wl,--enable-new-dtags, since an RPATH beats everything, and put %s on LD_LIBRARY_PATH. Or update %s.", x.name(winner.Owner), words.Spelled(path.Dir(lost)), words.Spelled(used))
	case x.isSystem(rival.Object):
		f.fix("Link %s with %s, or put %s first in LD_LIBRARY_PATH.", x.name(rival.By), x.rpathFlag(rival.By, lost), words.Spelled(path.Dir(lost)))
	case strings.HasPrefix(used, path.Dir(lost)+"/"):
		f.fix("Remove or update %s.", words.Spelled(used))
	default:
		f.fix("Remove or update %s, or put %s first in LD_LIBRARY_PATH.", words.Spelled(used), words.Spelled(path.Dir(lost)))
	}
}
