package explain

import (
	"slices"
	"strings"

	"ldtui/trace"
)

// maxComparedInline is the most inline functions that two objects may share for a difference
// in one to count. Among more, a compiler's own choices make some differ.
const maxComparedInline = 16

// rankCollision judges a collision as a whole, and picks the loss that is likeliest to have done harm.
func rankCollision(d *doctor, c *collision) (worst loss, r rank) {
	const minAlike = 8 // variables, short of a function
	alike := 0
	allowForPIC(d, c)
	for _, l := range c.losses {
		switch {
		case !l.lost.Weak && !l.differs():
			alike++
			c.sharesCode = c.sharesCode || !l.lost.Data || alike >= minAlike
		case l.lost.Weak && !l.lost.Data && trace.IsStandardCXX(l.Symbol):
			c.otherOptions = c.otherOptions || l.won.Size != l.lost.Size
		case l.lost.Weak && !l.lost.Data:
			c.inline++
			c.otherOptions = c.otherOptions || l.won.Unoptimized != l.lost.Unoptimized
		}
	}
	death := d.death(c.losses[0].event)
	for _, l := range c.losses {
		if next := rankLoss(d, c, l, death); next > r {
			worst, r = l, next
		}
	}
	return worst, r
}

// allowForPIC forgets the differences that come of compiling one source for a library and for
// a program. That the source is one is known for inline code, and likely beside an equal variable.
func allowForPIC(d *doctor, c *collision) {
	if d.load(c.winner).Role != trace.RoleProgram {
		return
	}
	oneSource := slices.ContainsFunc(c.losses, func(l loss) bool { return l.lost.Data && l.lost.Constant && !l.differs() })
	for i, l := range c.losses {
		if l.lost.UsesGOT && !l.won.Data && (l.lost.Weak || oneSource) {
			c.losses[i].won.Size, c.losses[i].won.Digest = l.lost.Size, 0
		}
	}
}

func rankLoss(d *doctor, c *collision, l loss, death death) rank {
	own, majors := d.isOwn(c.winner) || d.isOwn(c.loser), d.twoMajors(c.winner, c.loser)
	switch {
	case d.deepBound(l.From):
		return rankBypass(d, c, l, death)
	case isAllocation(l.Symbol), runtimeOf(l.Symbol) != nil, d.isInterposer(c.winner), isSanitizer(d.path(c.loser)):
		return trivial // those have checks of their own
	case d.wraps(c.winner, l.Symbol):
		return handled
	case d.isPreloaded(c.winner):
		diedInIt := death.routine == nil && death.running(c.winner, l.Symbol) && d.blamed(death).Object == c.winner
		if diedInIt && l.differs() && len(d.wrapped[c.winner]) == 0 {
			return behindDeath
		}
		return handled
	case d.isLibc(c.loser) || d.isLibc(c.winner):
		return rankAgainstLibc(d, c, l, death)
	case !majors && (l.lost.Weak || l.won.Weak && strings.HasPrefix(l.Symbol, "_Z")): // link-time optimization makes some copies strong
		return rankVague(d, c, l, death)
	case diedOfLoss(d, c, l, death):
		return behindDeath
	case !own && (majors || l.differs() && !areRelated(d, c.winner, c.loser)):
		return unusual
	case !own:
		return handled // most likely one source file, built into both
	case majors, l.differs() && c.loser == l.From:
		return accident
	case l.differs(), l.lost.Data && !l.lost.Constant && !c.sharesCode && c.loser == l.From:
		return suspect
	}
	return routine
}

// diedOfLoss reports whether the end of a program runs through a lost definition.
func diedOfLoss(d *doctor, c *collision, l loss, death death) bool {
	blamed := d.blamed(death).Object
	inEither := blamed == c.winner || blamed == c.loser || death.inRoutineOf(c.winner) || death.inRoutineOf(c.loser)
	switch {
	case d.twoMajors(c.winner, c.loser):
		return inEither || death.running(c.winner, l.Symbol)
	case l.lost.Data && !l.lost.Constant && c.loser == l.From && (death.inRoutineOf(c.loser) || death.inRoutineOf(c.winner)):
		return true // each constructs and destroys the one copy
	case !l.differs() || areRelated(d, c.winner, c.loser) && !d.isOwn(c.winner) && !d.isOwn(c.loser):
		return false
	}
	// The winner may have returned, and left its caller with nonsense.
	return death.running(c.winner, l.Symbol) && death.inside(l.From) || c.loser == l.From && death.inRoutineOf(c.loser) ||
		blamed == l.From && (l.FirstCall() || l.lost.Data) && !slices.Contains(d.needs[l.From], c.winner) && l.From != c.winner
}

// rankVague judges a weak definition that lost. One that a strong one replaces is a default,
// and inline C++ is emitted everywhere.
func rankVague(d *doctor, c *collision, l loss, death death) rank {
	if !l.won.Weak || !d.isOwn(c.winner) || !d.isOwn(c.loser) || trace.IsStandardCXX(l.Symbol) {
		return trivial
	}
	differs := l.lost.Data && l.won.Size != l.lost.Size || !l.lost.Data && l.differs() && !c.otherOptions && c.inline <= maxComparedInline
	switch {
	case differs && death.running(c.winner, l.Symbol):
		return behindDeath
	case differs, mergedAcrossPlugins(d, l.Bind) && !l.lost.Constant && c.inline <= maxComparedInline:
		return suspect
	}
	return handled
}

// rankAgainstLibc judges a name that the C library has too.
func rankAgainstLibc(d *doctor, c *collision, l loss, death death) rank {
	other := c.winner
	if d.isLibc(other) {
		other = c.loser
	}
	switch {
	case isRuntime(d.path(other)), l.won.Data && l.lost.Data, other == c.loser && l.lost.Weak:
		return trivial
	case other == c.winner && d.isOwn(other) && !strings.HasPrefix(l.Symbol, "_") && crashedOnFirstCall(d, l, death):
		return behindDeath
	case isPortabilityShim(l.Symbol):
		if other == c.winner && d.isOwn(other) && l.From != other && !strings.HasPrefix(l.Symbol, "_") {
			return unusual // an old program may have meant something else by the name
		}
		return trivial
	case death.running(c.winner, l.Symbol) && death.inside(l.From) && (d.isOwn(other) || other == c.winner && l.From != other):
		return behindDeath
	case l.won.Data != l.lost.Data && death.crash != nil && death.crash.Fault.Addr == l.Value:
		return behindDeath
	case !d.isOwn(other):
		return trivial
	case other == c.loser && l.From != other && l.Version != "":
		return trivial // it was linked against the C library's
	case l.won.Data != l.lost.Data, other == c.loser:
		return accident
	case overridesOnPurpose(d, l):
		return unusual
	}
	return suspect
}

// everydayWords are the C library's functions that someone may name by chance.
var everydayWords = strings.Fields(`accept access acct advance alarm backtrace basename bind brk clone close connect daemon dirname div
	dup err error exp finite flock floor gamma glob index kill link listen log login logout mount nice open pause pipe poll raise random
	read reboot recv remainder remove rename revoke rewind round select send shutdown signal socket splice stat step swab sync syslog
	system tee times truncate wait warn write`)

// overridesOnPurpose reports whether an object knew that it took a function's name from the C library:
// nobody calls one gettimeofday by chance, and a replacement for write makes the system call itself.
func overridesOnPurpose(d *doctor, l loss) bool {
	callsKernel := func(b *trace.Bind) bool { return b.From == l.To && b.Symbol == "syscall" }
	return !slices.Contains(everydayWords, l.Symbol) || oldestFirst[*trace.Bind](d.end(l.event).Bindings()).contains(callsKernel)
}

// crashedOnFirstCall reports whether an object faulted in the winner or after its return, before any other first call.
func crashedOnFirstCall(d *doctor, l loss, death death) bool {
	return death.crash != nil && !death.deliberate() && l.FirstCall() && l.From != l.To && death.inside(l.From) &&
		d.t.At(death.event.Seq).Bindings().Last() == l.event.Seq
}

// isPortabilityShim reports whether projects carry their own copy of a function for the
// C libraries that lack it. It does the same as the real one.
func isPortabilityShim(symbol string) bool {
	return hasAnyPrefix(symbol, "_", "arc4random", "getopt", "strl", "argp_", "obstack_", "fts_") || slices.Contains([]string{
		"asprintf", "vasprintf", "explicit_bzero", "getdelim", "getline", "getentropy", "getrandom", "gettid", "memfd_create", "memmem",
		"mempcpy", "memrchr", "stpcpy", "strcasestr", "strchrnul", "strdup", "strndup", "strnlen", "strsep", "strverscmp", "closefrom",
		"regcomp", "regexec", "regerror", "regfree", "fnmatch", "timegm", "qsort_r",
	}, symbol)
}

// rankBypass judges a binding that RTLD_DEEPBIND kept from the allocator or the
// variable that the rest of the process shares.
func rankBypass(d *doctor, c *collision, l loss, death death) rank {
	// The standard streams are pointers, and both copies hold the same.
	variable := l.lost.Data && d.load(c.loser).Role == trace.RoleProgram && !hasAnyPrefix(l.Symbol, "stdin", "stdout", "stderr")
	switch {
	case !isAllocation(l.Symbol) && !variable || !d.fromStart(c.loser) || d.isLibc(c.loser):
		return trivial
	case death.inside(l.From) || isAllocation(l.Symbol) && diedInAllocator(death):
		return behindDeath
	case d.isOwn(l.From) && (d.isLibc(c.winner) || !l.lost.Weak):
		return suspect
	}
	return unusual
}

// mergedAcrossPlugins reports whether a binding reached a GNU_UNIQUE variable of
// another dlopen, which no scope keeps apart.
func mergedAcrossPlugins(d *doctor, b *trace.Bind) bool {
	return b.Is(trace.BindUnique) && !d.fromStart(b.To) && d.opener(b.To).Object != d.opener(b.From).Object &&
		!slices.Contains(d.needs[b.From], b.To)
}

// areRelated reports whether two objects seem to be parts of one project.
func areRelated(d *doctor, a, b trace.ObjectID) bool {
	const prefix = len("libxxxx")
	nameA, nameB := d.name(a), d.name(b)
	return slices.Contains(d.needs[a], b) || slices.Contains(d.needs[b], a) ||
		len(nameA) >= prefix && strings.HasPrefix(nameB, nameA[:prefix])
}
