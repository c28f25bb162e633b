package examine

import (
	"fmt"

	"ldtui/trace/memory"
)

// form is how to read a value.
type form uint8

const (
	asNumber form = iota
	asBits
	asAddress
	asText
)

var auxvTypes = map[uint64]struct {
	name string
	form form
}{
	0: {"NULL", asNumber}, 2: {"EXECFD", asNumber}, 3: {"PHDR", asAddress}, 4: {"PHENT", asNumber}, 5: {"PHNUM", asNumber},
	6: {"PAGESZ", asNumber}, 7: {"BASE", asAddress}, 8: {"FLAGS", asBits}, 9: {"ENTRY", asAddress},
	11: {"UID", asNumber}, 12: {"EUID", asNumber}, 13: {"GID", asNumber}, 14: {"EGID", asNumber},
	15: {"PLATFORM", asText}, 16: {"HWCAP", asBits}, 17: {"CLKTCK", asNumber}, 23: {"SECURE", asNumber},
	24: {"BASE_PLATFORM", asText}, 25: {"RANDOM", asAddress}, 26: {"HWCAP2", asBits},
	27: {"RSEQ_FEATURE_SIZE", asNumber}, 28: {"RSEQ_ALIGN", asNumber}, 29: {"HWCAP3", asBits}, 30: {"HWCAP4", asBits},
	31: {"EXECFN", asText}, 32: {"SYSINFO", asAddress}, 33: {"SYSINFO_EHDR", asAddress}, 51: {"MINSIGSTKSZ", asNumber},
}

func (e *examiner) describe(f form, name string, addr, value uint64) memory.Row {
	switch f {
	case asNumber:
		return number(name, addr, value, "")
	case asAddress:
		return e.pointer(name, addr, value)
	case asText:
		return e.text(name, addr, value)
	}
	return memory.Row{Name: name, Addr: addr, Value: value}
}

// auxv reads the kernel's copy, which is what the program was started with.
func (e *examiner) auxv() (page memory.Page) {
	raw, err := e.thread.ReadProc("auxv")
	if err != nil {
		return nothing("The auxiliary vector cannot be read: %v.", err)
	}
	for words := e.space.DecodeWords(raw); len(words) >= 2; words = words[2:] {
		key := words[0]
		kind, known := auxvTypes[key]
		if !known {
			kind.name, kind.form = fmt.Sprint(key), asBits
		}
		page.Rows = append(page.Rows, e.describe(kind.form, "AT_"+kind.name, 0, words[1]))
		if key == 0 {
			break
		}
	}
	return page
}
