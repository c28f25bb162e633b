package diff

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func (c *comparison) oneSidedProgram(p pair[program]) {
	has := cmp.Or(p.a, p.b)
	name, a, b := only(p, side(has.path, has.seq), Side{Value: "not run"})
	d := Difference{Kind: Program, Summary: path.Base(has.path) + " runs only in " + name, A: a, B: b, weight: otherProgram}
	if lacking(p, c.a, c.b).cutOff {
		d.weight = byChance
	}
	c.add(d)
	// Its errors may be why the runs differ.
	absent := &program{finished: d.weight != byChance}
	c.failures(cmp.Or(p.a, absent), cmp.Or(p.b, absent))
}

func factValue(f *fact) string       { return f.summary + "=" + f.Value }
func maskedFactValue(f *fact) string { return mask(f.Value) }

func (c *comparison) failures(pa, pb *program) {
	moved := func(f *fact) string { return c.moves.neutral(f.Value) }
	for _, p := range match(pa.failures.values, pb.failures.values, factValue, moved, maskedFactValue) {
		if p.a != nil && p.b != nil {
			continue
		}
		has, other := cmp.Or(p.a, p.b), lacking(p, c.a, c.b)
		name, a, b := only(p, has.Side, Side{Value: "does not happen"})
		d := Difference{Kind: Failure, Summary: has.summary + " only in " + name, A: a, B: b, weight: harmlessFailure}
		switch {
		case !lacking(p, pa, pb).finished:
			d.weight = byChance
		case has.summary == crashSummary:
			d.weight = otherOutcome // an effect, like the exit status
		case c.outcomesDiffer() && lacking(p, c.b, c.a).failed, has.summary == messageSummary:
			d.weight = failure
		case c.outcomesDiffer() && other.failed:
			d.weight = neverReached
		}
		c.add(d)
	}
}

func (c *comparison) variables(pa, pb *program) {
	for _, p := range match(pa.variables.values, pb.variables.values, factValue, func(f *fact) string { return f.summary }) {
		unset := &fact{Side: Side{Value: "not set"}}
		a, b, name := cmp.Or(p.a, unset), cmp.Or(p.b, unset), cmp.Or(p.a, p.b).summary
		d := Difference{Kind: Variable, Summary: name + " differs", A: a.Side, B: b.Side, weight: otherVariable}
		// Children inherit a variable, and once is enough.
		key := [...]string{name, a.Value, b.Value}
		if p.a != nil && p.b != nil && a.Value == b.Value || c.variablesSeen[key] {
			continue
		}
		c.variablesSeen[key] = true
		// What the user set is meant. What a script set can hold a temporary name.
		if pa.seq > 0 && mask(a.Value) == mask(b.Value) {
			d.weight = byChance
		}
		if folder := c.moves.between(a.Value, b.Value); folder != nil {
			folder.variables, folder.weight = append(folder.variables, name), max(folder.weight, min(d.weight, sameBuildMoved))
			continue
		}
		c.add(d)
	}
}

// statuses compares children that exit. With many, it is enough that one status agrees.
func (c *comparison) statuses(pa, pb *program) {
	as, bs := pa.statuses.values, pb.statuses.values
	if len(as) == 0 || len(bs) == 0 || slices.ContainsFunc(as, func(f *fact) bool { return pb.statuses.byKey[f.Value] != nil }) {
		return
	}
	c.add(Difference{Kind: Outcome, Summary: "A child process ends differently", A: as[0].Side, B: bs[0].Side, weight: otherProgram})
}

// isTemporary reports whether a path lies where programs make files for one run.
func isTemporary(path string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc([]string{"tmp", "/temp", "/dev/", "/proc/", "/run/", "memfd:"}, func(mark string) bool {
		return strings.Contains(path, mark)
	})
}

// mask blanks what may be random in the temporary paths of a text, so that two
// runs' names for one thing agree.
func mask(text string) string {
	var masked strings.Builder
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || r == ':' }) {
		if !isTemporary(part) {
			masked.WriteString(part + " ")
			continue
		}
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return r == '/' || r == '.' || r == '-' }) {
			masked.WriteString(cmp.Or(when(mayBeRandom(word), "*"), word) + " ")
		}
	}
	return masked.String()
}

// mayBeRandom holds for what mkstemp makes, a pid, a descriptor and part of a UUID.
func mayBeRandom(word string) bool {
	const mkstempLetters = 6
	return len(word) >= mkstempLetters || strings.Trim(word, "0123456789") == "" ||
		len(word) >= 4 && strings.Trim(word[len(word)-3:], "0123456789abcdef") == ""
}
