package elf

import (
	"bytes"
	"strconv"
	"strings"
)

const (
	archiveMagic     = "!<arch>\n"
	thinArchiveMagic = "!<thin>\n"
	memberHeaderSize = 60
)

// Member is a file in a static archive.
type Member struct {
	Name string
	Size uint64
	Data []byte // nil in a thin archive, where Name is a path from the archive's folder
}

// ParseArchive lists the members of a static archive (.a), in the GNU or the
// BSD format. They point into data. Anything else gives a [*FormatError].
func ParseArchive(data []byte) ([]Member, error) {
	thin := bytes.HasPrefix(data, []byte(thinArchiveMagic))
	if !thin && !bytes.HasPrefix(data, []byte(archiveMagic)) {
		return nil, &FormatError{KindOther, "not a static archive"}
	}
	var members []Member
	var longNames []byte
	for rest := data[len(archiveMagic):]; len(rest) > 0; {
		if len(rest) < memberHeaderSize {
			return nil, &FormatError{KindTruncated, "a truncated archive"}
		}
		size, err := strconv.ParseUint(string(bytes.TrimSpace(rest[48:58])), 10, 64)
		if err != nil || string(rest[58:60]) != "`\n" {
			return nil, &FormatError{KindDamaged, "a damaged archive"}
		}
		m := Member{Name: string(bytes.TrimRight(rest[:16], " ")), Size: size}
		rest = rest[memberHeaderSize:]
		isTable := m.Name == "/" || m.Name == "//" || m.Name == "/SYM64/"
		if !thin || isTable {
			if size > uint64(len(rest)) {
				return nil, &FormatError{KindTruncated, "a truncated archive"}
			}
			m.Data, rest = rest[:size], from(rest, alignUp(size, 2))
		}
		if m.Name == "//" {
			longNames = m.Data
		}
		m = m.withFullName(longNames)
		if !isTable && !strings.HasPrefix(m.Name, "__.SYMDEF") {
			members = append(members, m)
		}
	}
	return members, nil
}

// withFullName resolves a name too long for the header. GNU keeps it in a
// table, and BSD at the start of the member.
func (m Member) withFullName(longNames []byte) Member {
	const maxName = 4096
	if offset, ok := numberAfter(m.Name, "/"); ok {
		name, _, _ := bytes.Cut(window(longNames, offset, maxName), []byte("\n"))
		m.Name = string(name)
	} else if length, ok := numberAfter(m.Name, "#1/"); ok && length <= uint64(len(m.Data)) {
		m = Member{string(bytes.TrimRight(m.Data[:length], "\x00")), m.Size - length, m.Data[length:]}
	}
	m.Name = strings.TrimSuffix(m.Name, "/")
	return m
}

func numberAfter(s, prefix string) (uint64, bool) {
	digits, ok := strings.CutPrefix(s, prefix)
	n, err := strconv.ParseUint(digits, 10, 64)
	return n, ok && err == nil
}
