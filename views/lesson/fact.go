package lesson

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/text"
	"ldtui/views/timeline"
)

// fact gives something that is so in a run: of its current event, of an object, or of an object's slot.
func fact(tl *timeline.Timeline, name string, of []string) (string, error) {
	switch {
	case len(of) == 0 && name == "output":
		lines := strings.Split(strings.TrimSpace(outputOf(tl)), "\n")
		return lines[len(lines)-1], nil
	case len(of) == 0 && name == "outcome" && trace.IsFailure(tl.State().Event().Data):
		return "failed", nil
	case len(of) == 0 && name == "outcome":
		return "succeeded", nil
	case len(of) == 0:
		return field(tl.State().Event().Data, name, tl.Load), nil
	}
	o, err := objectNamed(tl.State(), of[0])
	if err != nil {
		return "", err
	}
	if len(of) == 1 {
		return objectFact(tl.State(), o, name), nil
	}
	slot, err := slotOf(tl.State(), o.ID, of[1])
	if err != nil {
		return "", err
	}
	return slotFact(tl.State(), o.ID, slot, name), nil
}

func outputOf(tl *timeline.Timeline) string {
	var all strings.Builder
	for _, chunk := range tl.Output() {
		all.WriteString(chunk.Text)
	}
	return decode(all.String())
}

// field gives a field of an event, by its name in JSON. An object is its file's
// name and a location its function. A field that is zero gives "".
func field(data trace.Data, name string, load func(trace.ObjectID) *trace.Load) string {
	fields := trace.Fields(data)
	i := slices.IndexFunc(fields, func(f trace.Field) bool { return f.Name == name })
	if i < 0 {
		return ""
	}
	switch value := fields[i].Value.(type) {
	case trace.ObjectID:
		return path.Base(cmp.Or(load(value), &trace.Load{}).Path)
	case trace.Location:
		return value.Function
	case trace.Address:
		return text.Hex(uint64(value))
	case uint64:
		return words.Number(int(value))
	default:
		return fmt.Sprint(value)
	}
}

func objectFact(s trace.State, o trace.Object, fact string) string {
	bound, total := s.SlotCount(o.ID)
	switch fact {
	case "base":
		return text.Hex(o.Base)
	case "empty":
		return words.Count(total-bound, "slot")
	}
	return ""
}

func slotFact(s trace.State, id trace.ObjectID, slot trace.GOTSlot, fact string) string {
	switch fact {
	case "slot":
		return text.Hex(slot.Addr)
	case "holds":
		return text.Printer{Trace: s.Trace()}.Location(s.Target(id, slot))
	case "perm":
		if m, ok := s.MappingAt(slot.Addr); ok {
			return m.Prot.String()
		}
	}
	return ""
}

func objectNamed(s trace.State, name string) (trace.Object, error) {
	for _, o := range s.Objects() {
		if path.Base(o.Path) == name {
			return o, nil
		}
	}
	return trace.Object{}, unlike("%s is not loaded", name)
}

func slotOf(s trace.State, id trace.ObjectID, symbol string) (trace.GOTSlot, error) {
	for _, slot := range s.Slots(id) {
		if slot.Slot().Symbol == symbol {
			return slot, nil
		}
	}
	return trace.GOTSlot{}, unlike("%s has no slot for %s", path.Base(s.Trace().Path(id)), symbol)
}
