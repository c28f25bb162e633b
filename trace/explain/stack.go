package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// frame names a call in progress, with its source line if that is known.
func (x *phrases) frame(at trace.Frame) string {
	if at.Line == 0 {
		return x.where(at.Location)
	}
	return fmt.Sprintf("%s (%s:%d)", x.caller(at.Location), path.Base(at.File), at.Line)
}

// callChain names the innermost few callers, and the user's own if those lie further out.
func (x *phrases) callChain(frames []trace.Frame) string {
	const shown = 4
	var names words.Set
	for i, at := range frames {
		if isRuntime(x.path(at.Object)) && at.Function == "" || strings.HasPrefix(at.Function, "__libc_start") || at.Function == "_start" {
			continue
		}
		if len(names.Names) == shown {
			if own := slices.IndexFunc(frames, x.isOwnFrame); own > i {
				names.Names = append(names.Names, "…", x.frame(frames[own]))
			} else if own == i {
				names.Add(x.frame(at))
			}
			break
		}
		if at.Line == 0 {
			names.Add(x.caller(at.Location))
		} else {
			names.Add(x.frame(at))
		}
		if at.Function == "main" {
			break
		}
	}
	return strings.Join(names.Names, " ← ")
}

// callSite says where a dl* call came from, if its stack tells more than its caller.
func (x *phrases) callSite(e trace.Event) []Evidence {
	frames := trace.StackOf(e.Data).Frames
	if chain := x.callChain(frames); chain != "" && chain != x.caller(frames[0].Location) {
		return []Evidence{fact(e.Seq, "The call came from %s.", chain)}
	}
	return nil
}

// loadSite names the place in the user's code that an object's dlopen came from, after a lead-in. It is empty if there is none.
func (x *phrases) loadSite(id trace.ObjectID, leadIn string) string {
	frames := x.loadingCall(id).Stack.Frames
	if own := slices.IndexFunc(frames, x.isOwnFrame); own >= 0 {
		return leadIn + x.callChain(frames[own:])
	}
	return ""
}
