package rtld

import (
	"slices"

	"ldtui/elf"
	"ldtui/elf/scope"
	"ldtui/trace"
)

// findScopes works out which search lists an object looks in, and reports those
// that are new.
func (rl *relocator) findScopes(o *object) {
	o.scopes = rl.readScopes(o)
	if o.scopes == nil {
		o.scopes = rl.inferScopes(o)
	}
	for _, id := range o.scopes {
		if owner := rl.byID[id]; owner.members == nil {
			rl.updateScope(owner)
		}
	}
}

func (im *image) readScopes(o *object) (owners []trace.ObjectID) {
	layout := im.layout()
	if layout == nil {
		return nil
	}
	im.findLinkMap(o)
	array, _ := im.space.Word(o.linkMap + layout.scope)
	for i := uint64(0); array != 0 && i < maxScopes; i += firstScopes {
		lists, _ := im.space.Words(array+i*im.space.Arch.WordSize, firstScopes)
		for _, list := range lists {
			if list == 0 {
				return owners
			}
			// The list that DT_SYMBOLIC adds is no object's search list.
			if id := im.byLinkMap[list-layout.searchList]; id != 0 {
				owners = append(owners, id)
			}
		}
	}
	return owners
}

// inferScopes gives the global scope and, for what dlopen brought in, that of the
// library that it named.
func (im *image) inferScopes(o *object) []trace.ObjectID {
	owners := []trace.ObjectID{im.globalOwner(o.Namespace)}
	if root := im.rootOf(o); root.Reason == trace.ReasonDlopen && root.Object != owners[0] {
		owners = append(owners, root.Object)
	}
	return owners
}

// rootOf gives the program, or the library named to dlopen, that led to o.
func (im *image) rootOf(o *object) *object {
	for o.Reason != trace.ReasonDlopen && im.byID[o.By] != nil {
		o = im.byID[o.By]
	}
	return o
}

// globalOwner is the object whose search list is a namespace's global scope.
func (im *image) globalOwner(namespace int) trace.ObjectID {
	if namespace == 0 && im.program != 0 {
		return im.program
	}
	if ids := im.namespaces[namespace]; len(ids) > 0 {
		return ids[0]
	}
	return 0
}

// updateScope reports an object's search list if it has changed, as by taking in a library
// that was opened with RTLD_GLOBAL.
func (rl *relocator) updateScope(owner *object, madeGlobal ...trace.ObjectID) {
	if owner == nil {
		return
	}
	members, inferred := rl.readMembers(owner), false
	if members == nil {
		members, inferred = scope.Order(append(rl.roots(owner), madeGlobal...), rl.dependencies), true
	}
	if !slices.Equal(members, owner.members) {
		owner.members = members
		rl.emit(&trace.Scope{Owner: owner.Object, Members: members, Inferred: inferred})
	}
}

// searchList is one as the loader has it, and as ldtui does.
type searchList struct {
	linkMaps []uint64
	members  []trace.ObjectID
}

// readMembers looks up only the new end of the global scope, which RTLD_GLOBAL can
// lengthen thousands of times.
func (im *image) readMembers(owner *object) (members []trace.ObjectID) {
	layout := im.layout()
	if layout == nil || owner.linkMap == 0 {
		return nil
	}
	list, err := im.space.Words(owner.linkMap+layout.searchList, 2)
	if err != nil {
		return nil
	}
	linkMaps, _ := im.space.Words(list[0], int(min(uint32(list[1]), maxObjects)))
	if known := im.global; owner.Object == im.program && len(known.linkMaps) <= len(linkMaps) &&
		slices.Equal(known.linkMaps, linkMaps[:len(known.linkMaps)]) {
		members = slices.Clip(known.members)
	}
	for _, linkMap := range linkMaps[len(members):] {
		if o := im.objectOf(linkMap); o != nil {
			members = append(members, o.Object)
		} else if owner.Namespace != 0 { // the loader's stand-in there
			members = append(members, im.loader)
		}
	}
	if owner.Object == im.program && len(members) == len(linkMaps) {
		im.global = searchList{linkMaps, members}
	}
	return members
}

// roots gives what an object's search list starts with. The program's has the preloads.
func (im *image) roots(owner *object) []trace.ObjectID {
	if owner.members != nil {
		return slices.DeleteFunc(slices.Clone(owner.members), func(id trace.ObjectID) bool { return im.byID[id] == nil })
	}
	roots := []trace.ObjectID{owner.Object}
	for _, id := range im.namespaces[owner.Namespace] {
		if o := im.byID[id]; o.By == owner.Object && (o.Reason == trace.ReasonPreload || o.Reason == trace.ReasonPreloadFile) {
			roots = append(roots, id)
		}
	}
	return roots
}

// dependencies gives those that are loaded.
func (im *image) dependencies(id trace.ObjectID) (needed, filtees []trace.ObjectID) {
	o := im.byID[id]
	loaded := func(names []string) (ids []trace.ObjectID) {
		for _, name := range names {
			if library := im.named(o.Namespace, name); library != nil {
				ids = append(ids, library.Object)
			}
		}
		return ids
	}
	return loaded(o.Needed), loaded(o.Filtees)
}

// scopeOf gives an object's scope, which is the search lists of some owners as they are now.
func (im *image) scopeOf(from *object, owners ...trace.ObjectID) scope.Scope[trace.ObjectID] {
	s := scope.Scope[trace.ObjectID]{From: from.Object, File: im.fileOf, Namespace: from.Namespace, Unique: im.unique}
	for _, id := range owners {
		if owner := im.byID[id]; owner != nil {
			s.Lists = append(s.Lists, owner.members)
		}
	}
	return s
}

func (im *image) fileOf(id trace.ObjectID) *elf.File {
	if o := im.byID[id]; o != nil {
		return o.file.File
	}
	return nil
}

// lookUp repeats a look-up of the loader's.
func (im *image) lookUp(s scope.Scope[trace.ObjectID], q scope.Query) (*object, elf.Symbol) {
	provider, definition := s.Find(q)
	return im.byID[provider], definition
}
