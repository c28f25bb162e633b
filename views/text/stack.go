package text

import (
	"fmt"
	"slices"
	"strconv"

	"ldtui/trace"
	"ldtui/trace/words"
)

// Frame names a frame's code: "app!main+0x1c", or "app!helper (inlined)".
func (p Printer) Frame(f trace.Frame) string {
	if f.Signal {
		return "a signal handler was called"
	}
	return p.Location(f.Location) + when(f.Inlined, " (inlined)")
}

// SourceLine gives "host.c:41", or nothing for a frame without a line.
func SourceLine(f trace.Frame) string {
	return when(f.File != "", Base(f.File)+when(f.Line != 0, ":"+strconv.Itoa(f.Line)))
}

// Stack lists a stack's frames, with each recursion folded into a line.
func (p Printer) Stack(stack trace.Stack) (lines []Detail) {
	width := len(strconv.Itoa(len(stack.Frames) - 1))
	for i := 0; i < len(stack.Frames); {
		period, repeats := recursion(stack.Frames[i:])
		for n, f := range stack.Frames[i : i+period] {
			lines = append(lines, Detail{Value: fmt.Sprintf("#%-*d %s%s", width, i+n, p.Frame(f), after(" at ", SourceLine(f))),
				Object: f.Object})
		}
		if repeats > 0 {
			lines = append(lines, Detail{Value: "… and " + words.Count(period*repeats, "more frame") + " of the same"})
		}
		i += period * (1 + repeats)
	}
	if stack.Incomplete != "" {
		lines = append(lines, Detail{Value: "The stack cannot be followed further: " + Safe(stack.Incomplete) + "."})
	}
	return lines
}

// recursion finds how many of the first frames come again at once, and how often.
func recursion(frames []trace.Frame) (period, repeats int) {
	const maxPeriod, minRepeats = 16, 3
	for period = 1; period <= maxPeriod; period++ {
		repeats = 0
		for end := 2 * period; end <= len(frames) && slices.Equal(frames[:period], frames[end-period:end]); end += period {
			repeats++
		}
		if repeats >= minRepeats {
			return period, repeats
		}
	}
	return 1, 0
}
