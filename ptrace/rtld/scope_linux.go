package rtld

import (
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/trace"
)

// findScopes works out which search lists an object looks in, and reports those
// that are new.
func (rl *relocator) findScopes(o *object) {
	if o.scopes = rl.readScopes(o); o.scopes == nil {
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
	for o.Reason == trace.ReasonNeeded && im.byID[o.By] != nil {
		o = im.byID[o.By]
	}
	if o.Reason == trace.ReasonDlopen && o.Object != owners[0] {
		owners = append(owners, o.Object)
	}
	return owners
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

// updateScope reports an object's search list if it has changed.
func (rl *relocator) updateScope(owner *object) {
	if owner == nil {
		return
	}
	members, inferred := rl.readMembers(owner), false
	if members == nil {
		members, inferred = rl.inferMembers(owner), true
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

// inferMembers lists an object and its dependencies, breadth first. The global
// scope also has the preloads, and later what RTLD_GLOBAL added.
func (im *image) inferMembers(owner *object) []trace.ObjectID {
	var members []trace.ObjectID
	seen := map[trace.ObjectID]bool{}
	add := func(o *object) {
		if o != nil && !seen[o.Object] {
			seen[o.Object], members = true, append(members, o.Object)
		}
	}
	expanded := 0
	expand := func() {
		for ; expanded < len(members); expanded++ {
			for _, name := range im.byID[members[expanded]].Needed {
				add(im.named(owner.Namespace, name))
			}
		}
	}
	add(owner)
	if owner.Object != im.program {
		expand()
		return members
	}
	for _, id := range im.namespaces[0] {
		if o := im.byID[id]; o.Reason == trace.ReasonPreload || o.Reason == trace.ReasonPreloadFile {
			add(o)
		}
	}
	expand()
	for _, id := range im.madeGlobal {
		add(im.byID[id])
		expand()
	}
	return members
}

// searchLists gives the lists of some objects as they are now.
func (im *image) searchLists(owners []trace.ObjectID) (lists [][]trace.ObjectID) {
	for _, id := range owners {
		if owner := im.byID[id]; owner != nil {
			lists = append(lists, owner.members)
		}
	}
	return lists
}

// lookup finds a symbol in a sequence of search lists, as the loader does. It
// passes over skip.
func (im *image) lookup(lists [][]trace.ObjectID, q elf.Query, skip *object) (provider *object, definition elf.Symbol) {
	for _, list := range lists {
		for _, member := range list {
			if o := im.byID[member]; o != nil && o != skip {
				switch symbol, ok := o.file.Lookup(q); {
				case ok && (!symbol.Weak() || !im.prefersStrong()):
					return o, symbol
				case ok && provider == nil:
					provider, definition = o, symbol
				}
			}
		}
	}
	return provider, definition
}

// prefersStrong reports whether the loader looks past a weak definition.
func (im *image) prefersStrong() bool {
	return im.flavor == trace.Glibc && !im.search.Secure &&
		slices.ContainsFunc(im.env, func(entry string) bool { return strings.HasPrefix(entry, "LD_DYNAMIC_WEAK=") })
}
