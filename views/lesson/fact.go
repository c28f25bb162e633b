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
	s := tl.State()
	switch {
	case len(of) == 0 && name == "output":
		lines := strings.Split(strings.TrimSpace(outputOf(tl)), "\n")
		return lines[len(lines)-1], nil
	case len(of) == 0 && name == "outcome" && trace.IsFailure(s.Event().Data):
		return "failed", nil
	case len(of) == 0 && name == "outcome":
		return "succeeded", nil
	case len(of) == 0:
		return field(s.Event().Data, name, tl.Load), nil
	}
	o, err := objectNamed(s, of[0])
	if err != nil {
		return "", err
	}
	if len(of) == 1 {
		bound, total := s.SlotCount(o.ID)
		return map[string]string{"base": text.Hex(o.Base), "empty": words.Count(total-bound, "slot")}[name], nil
	}
	slot, err := slotOf(s, o.ID, of[1])
	if err != nil {
		return "", err
	}
	facts := map[string]string{"slot": text.Hex(slot.Addr), "holds": text.Printer{Trace: s.Trace()}.Location(s.Target(o.ID, slot))}
	if m, ok := s.MappingAt(slot.Addr); ok {
		facts["perm"] = m.Prot.String()
	}
	return facts[name], nil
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

func objectNamed(s trace.State, name string) (trace.Object, error) {
	for _, o := range s.Objects() {
		if path.Base(o.Path) == name {
			return o, nil
		}
	}
	return trace.Object{}, unexpected("%s is not loaded", name)
}

func slotOf(s trace.State, id trace.ObjectID, symbol string) (trace.GOTSlot, error) {
	for _, slot := range s.Slots(id) {
		if slot.Slot().Symbol == symbol {
			return slot, nil
		}
	}
	return trace.GOTSlot{}, unexpected("%s has no slot for %s", path.Base(s.Trace().Path(id)), symbol)
}
