package inspect

import (
	"path/filepath"
	"strings"

	"ldtui/elf"
)

func (r *Report) addUnlinked(from *disk, kind elf.Kind) error {
	data, err := from.stat(r.Path).bytes()
	r.Size = uint64(len(data))
	switch {
	case err != nil:
		return err
	case kind == elf.KindObject:
		return r.addObject(data)
	}
	return r.addArchive(from, data)
}

func (r *Report) addObject(data []byte) error {
	o, err := elf.ParseObject(data)
	if err != nil {
		return err
	}
	r.Kind, r.Machine = KindObject, o.Target.String()
	r.Object = &Object{Sections: []Section{}, Symbols: []Symbol{}, Relocations: append([]Relocation{}, o.Relocs()...)}
	for _, s := range o.Sections[1:] {
		section := Section{Name: s.Name, Type: strings.TrimPrefix(s.Type.String(), "SHT_"), Size: s.Size}
		if s.Alloc {
			section.Prot = prot(true, s.Write, s.Exec)
		}
		r.Sections = append(r.Sections, section)
	}
	for _, s := range o.Symbols {
		if s.Index > 0 {
			entry := symbol(s)
			entry.Section = o.SectionOf(s)
			r.Symbols = append(r.Symbols, entry)
		}
	}
	return nil
}

func (r *Report) addArchive(from *disk, data []byte) error {
	members, err := elf.ParseArchive(data)
	if err != nil {
		return err
	}
	r.Kind, r.Members = KindArchive, make([]Member, len(members))
	for i, m := range members {
		r.Members[i] = Member{Name: m.Name, Size: m.Size}
		if o, err := r.openMember(from, m); err != nil {
			r.Members[i].Problem = err.Error()
		} else {
			r.Members[i].add(o)
		}
	}
	return nil
}

func (r *Report) openMember(from *disk, m elf.Member) (*elf.Object, error) {
	if m.Data != nil {
		return elf.ParseObject(m.Data)
	}
	if !filepath.IsAbs(m.Name) {
		m.Name = filepath.Dir(r.Path) + "/" + m.Name
	}
	data, err := from.stat(m.Name).bytes()
	if err != nil {
		return nil, err
	}
	return elf.ParseObject(data)
}

func (m *Member) add(o *elf.Object) {
	m.Machine = o.Target.String()
	for _, s := range o.Symbols {
		switch {
		case !s.Global():
		case s.Defined():
			m.Defines = append(m.Defines, s.Name)
		default:
			m.Needs = append(m.Needs, s.Name)
		}
	}
}
