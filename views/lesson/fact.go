package lesson

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/text"
)

// quoteMark begins a placeholder that stands for a command's output.
const quoteMark = "$ "

// placeholders lists what stands between braces in a caption.
func placeholders(caption string) []string {
	var names []string
	for _, part := range strings.Split(caption, "{")[1:] {
		name, _, _ := strings.Cut(part, "}")
		names = append(names, name)
	}
	return names
}

// fill replaces a caption's placeholders with what the runs and the commands say.
func (p *player) fill(caption string) (string, error) {
	for _, name := range placeholders(caption) {
		value, err := p.lookUp(name)
		if err == nil && value == "" {
			err = unlike("nothing is known of {%s}", name)
		}
		if err != nil {
			return "", err
		}
		caption = strings.Replace(caption, "{"+name+"}", text.Safe(value), 1)
	}
	return caption, nil
}

func (p *player) lookUp(placeholder string) (string, error) {
	if command, ok := strings.CutPrefix(placeholder, quoteMark); ok {
		output := strings.TrimSpace(p.stage.printed[command])
		if n, err := strconv.Atoi(output); err == nil {
			return words.Number(n), nil
		}
		return output, nil
	}
	words := strings.Fields(placeholder)
	if len(words) < 2 || p.takes[words[0]] == nil {
		return "", fmt.Errorf("{%s} must name a run that has begun, and a fact", placeholder)
	}
	tl := p.takes[words[0]].Timeline()
	if len(words) == 2 {
		return field(tl.State().Event().Data, words[1], tl.Load), nil
	}
	o, err := objectNamed(tl.State(), words[2])
	if err != nil {
		return "", err
	}
	if len(words) == 3 {
		return objectFact(tl.State(), o, words[1]), nil
	}
	slot, err := slotOf(tl.State(), o.ID, words[3])
	if err != nil {
		return "", err
	}
	return slotFact(tl.State(), slot, words[1]), nil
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

func slotFact(s trace.State, slot trace.GOTSlot, fact string) string {
	switch fact {
	case "slot":
		return text.Hex(slot.Addr)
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
