package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// matchLibraries gives an answer for each file that was loaded under a matching
// name, and for each matching request that failed.
func matchLibraries(x *index, match func(name string) bool) []func() Answer {
	var answers []func() Answer
	matching := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return name != "" && (match(name) || match(path.Base(name))) })
	}
	var loads groups[string, trace.Event]
	aliases := libraryAliases(x)
	for e, load := range all[*trace.Load](x.t) {
		file := x.path(load.Object)
		if loads.of[file] != nil || matching(file, load.Soname, load.Name) || matching(load.Links...) || matching(aliases[file]...) {
			loads.add(file, e)
		}
	}
	for _, file := range loads.keys {
		answers = append(answers, func() Answer { return whyLoaded(x, loads.of[file], aliases[file]) })
	}
	var failed words.Set
	for e, request := range all[*trace.Request](x.t) {
		if !matching(request.Name) {
			continue
		}
		if lookup, _ := x.end(e).Lookup(e.Seq); lookup.Outcome == trace.Failed && failed.Add(request.Name) {
			answers = append(answers, func() Answer { return whyNotLoaded(x, e, lookup) })
		}
	}
	return answers
}

// libraryAliases gives, by path, the names under which a loaded file was asked for again.
func libraryAliases(x *index) map[string][]string {
	aliases := map[string][]string{}
	add := func(id trace.ObjectID, name string) {
		load := x.load(id)
		if name != "" && name != load.Name && load.Role == trace.RoleLibrary && !slices.Contains(aliases[x.path(id)], name) {
			aliases[x.path(id)] = append(aliases[x.path(id)], name)
		}
	}
	for _, reuse := range all[*trace.Reuse](x.t) {
		add(reuse.Object, reuse.Name)
	}
	for _, open := range all[*trace.Dlopen](x.t) {
		add(open.Object, open.Name)
	}
	return aliases
}

// whyLoaded tells of a file's first loading in full, and of the others in brief.
func whyLoaded(x *index, loads []trace.Event, aliases []string) Answer {
	e := loads[0]
	id, end := trace.Subject(e.Data), x.end(e)
	a := Answer{Title: x.path(id)}
	if seq, stale := end.Stale(id); stale != nil {
		a.add("It is out of date", staleFact(x, seq, stale))
	}
	a.add(neededHeading, describeRequesters(x, end, id)...)
	if len(aliases) > 0 {
		a.add("Other names", fact(e.Seq, "It was first loaded as %s, and also met the requests for %s.",
			x.load(id).Name, words.List(aliases)))
	}
	a.add("Why this copy", whyThisCopy(x, end, id)...)
	var paths words.Set
	for _, rival := range x.rivals[x.path(id)] {
		if paths.Add(rival.data.Place.Path) {
			differs := "a different build"
			if rival.data.Same {
				differs = "the same build"
			}
			a.add("Copies that lost", fact(rival.Seq, "%s, %s: %s.", words.Spelled(rival.data.Place.Path), differs, whyLost(x, rival.data)))
		}
	}
	a.add("What it is used for", describeUses(x, end, id)...)
	if o, _ := end.Object(id); o.Unloaded != trace.None {
		a.add("Unloaded", describeUnloading(x, end, id, o.Unloaded))
	} else if o.Role == trace.RoleLibrary {
		for _, p := range pinsOf(x, end, id) {
			a.add("Why it is still loaded", fact(p.seq, "Because %s.", p.reason))
		}
	}
	a.add(againHeading, describeReloads(x, loads)...)
	return a
}

// describeRequesters gives the chain of requests that led to an object, and who else asked.
func describeRequesters(x *index, s trace.State, id trace.ObjectID) []Evidence {
	facts := []Evidence{x.origin(id)}
	chain := x.name(id)
	links := 0
	for load := x.load(id); load.By != 0 && load.By < load.Object && links < 2*words.MaxListed; load = x.load(load.By) {
		chain = x.name(load.By) + " → " + chain
		links++
	}
	if links > 1 {
		facts = append(facts, fact(x.t.LoadSeq(id), "%s", chain))
	}
	var others words.Set
	seq := trace.None
	for e, reuse := range sofar[*trace.Reuse](s) {
		if reuse.Object == id && reuse.By != x.load(id).By && others.Add(x.name(reuse.By)) && seq == trace.None {
			seq = e.Seq
		}
	}
	if seq != trace.None {
		facts = append(facts, fact(seq, "Also asked for by %s.", words.List(others.Names)))
	}
	return facts
}

func whyThisCopy(x *index, s trace.State, id trace.ObjectID) []Evidence {
	load, seq := x.load(id), x.t.LoadSeq(id)
	lookup, _ := s.Lookup(seq)
	if lookup.Winner == nil {
		return nil
	}
	var facts []Evidence
	if !strings.Contains(lookup.Name, "/") {
		facts = describeAttempts(x, lookup)
	}
	facts = append(facts, fact(lookup.Attempts.Last(), "%s was found %s.", words.Spelled(lookup.Name), x.route(id)))
	if len(load.Links) > 0 {
		facts = append(facts, fact(seq, "It is a link to %s.", words.Spelled(load.RealPath())))
	}
	return facts
}

// describeAttempts gives the folders that the loader tried, and the files that it came to and could not use.
func describeAttempts(x *index, lookup trace.Lookup) []Evidence {
	facts := describeSearch(x, lookup)
	for e, try := range trace.Each[*trace.Search](lookup.Attempts) {
		if try.Result == trace.ResultRejected || try.Result == trace.ResultUnreadable {
			facts = append(facts, fact(e.Seq, "%s was %s: %s.", words.Spelled(try.Path), try.Result, try.Detail))
		}
	}
	return facts
}

func describeUses(x *index, s trace.State, id trace.ObjectID) []Evidence {
	var symbols groups[trace.ObjectID, string]
	first := map[trace.ObjectID]int{}
	note := func(seq int, user trace.ObjectID, symbol string) {
		if user != id {
			symbols.add(user, symbol)
			first[user] = cmp.Or(first[user], seq)
		}
	}
	for e, b := range trace.Each[*trace.Bind](s.Provided(id)) {
		note(e.Seq, b.From, b.Symbol)
	}
	for e, call := range sofar[*trace.Dlsym](s) {
		if call.Provider == id {
			note(e.Seq, call.Caller.Object, call.Symbol)
		}
	}
	if len(symbols.keys) == 0 && x.load(id).Role == trace.RoleLibrary {
		return []Evidence{fact(x.t.LoadSeq(id), "No other object was bound to it in this run.")}
	}
	var facts []Evidence
	for _, user := range symbols.keys {
		facts = append(facts, fact(first[user], "%s: %s.", x.name(user), words.Symbols(3, words.Distinct(symbols.of[user]))))
	}
	return facts
}

func describeReloads(x *index, loads []trace.Event) []Evidence {
	var ways words.Set
	first, times := map[string]int{}, map[string]int{}
	for i, e := range loads {
		id, n := trace.Subject(e.Data), x.t.At(e.Seq).StandsFor()
		if i == 0 {
			n--
		}
		if n <= 0 {
			continue
		}
		way := fmt.Sprintf("for %s, %s", x.name(x.load(id).By), x.route(id))
		if x.load(id).By == 0 {
			way = "by the kernel"
		}
		if ways.Add(way) {
			first[way] = e.Seq
		}
		times[way] += n
	}
	var facts []Evidence
	for _, way := range ways.Names {
		facts = append(facts, fact(first[way], "%s %s.", words.Count(times[way], "time"), way))
	}
	return facts
}

func whyNotLoaded(x *index, e trace.Event, lookup trace.Lookup) Answer {
	a := Answer{Title: words.Spelled(lookup.Name) + " (not loaded)"}
	a.add(neededHeading, fact(e.Seq, "%s asked for it (%s), at %s.", x.path(lookup.By), lookup.Reason, words.Milliseconds(e.Time)))
	if _, enter := enclosingCall(x.t.At(e.Seq), e.Seq); enter != nil {
		a.add("Where the call came from", x.callSite(trace.Event{Seq: e.Seq, Data: enter})...)
	}
	a.add("Where the loader looked", describeAttempts(x, lookup)...)
	if bad := x.unfitFile(lookup); bad.data != nil && lookup.Winner != nil {
		a.add("What it found", fact(bad.Seq, "%s is %s.", words.Spelled(bad.data.Path), bad.data.Detail))
	}
	_, nearFacts := x.nearMisses(lookup.Request, e.PID)
	a.add("Near misses", nearFacts...)
	return a
}
