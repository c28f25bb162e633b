package trace

import (
	"encoding/hex"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// JSONEncoder formats events as docs/trace-format.md describes. The zero value is ready.
type JSONEncoder struct {
	t    *Trace
	buf  []byte
	path []jsonList  // the lists that it is in
	raw  [][2]string // the places and values of names that are not UTF-8
	// paths holds objects' paths ready quoted, since they are most of the output.
	paths map[ObjectID]string
}

type jsonList struct {
	name  string
	items int
	plain bool // its items are bare values
}

// Append adds an event of t to buf as one line.
func (j *JSONEncoder) Append(buf []byte, t *Trace, e Event) []byte {
	if j.t != t {
		j.t, j.paths = t, map[ObjectID]string{}
	}
	e.Seq = t.Number(e.Seq)
	buf = append(buf, '{')
	j.buf, j.raw = buf, j.raw[:0]
	j.number("seq", asSigned, uint64(e.Seq))
	j.number("time", asDuration, uint64(e.Time))
	j.number("pid", asSigned, uint64(e.PID))
	j.number("tid", asSigned, uint64(e.TID))
	j.string("kind", "", e.Data.Kind().String())
	j.withExtras(e.Data).fields(j)
	if e.Seq == 0 {
		j.key("system", "")
		j.buf = append(j.buf, '{')
		j.t.Header.fields(j)
		j.buf = append(j.buf, '}')
	}
	if len(j.raw) > 0 {
		j.key("raw", "")
		j.buf = append(j.buf, '{')
		for _, r := range j.raw {
			j.string(r[0], "", hex.EncodeToString([]byte(r[1])))
		}
		j.buf = append(j.buf, '}')
	}
	return append(j.buf, '}', '\n')
}

// withExtras writes the fields that JSON has and the event lacks, and gives the
// rest to write.
func (j *JSONEncoder) withExtras(data Data) Data {
	switch d := data.(type) {
	case *Bind:
		j.string("mode", "", d.Mode())
	case *Load:
		program := d.Role == RoleProgram
		boolean(j, "program", &program)
		if d.Role == RoleVDSO {
			named := *d
			named.Path = VDSOPath
			return &named
		}
	case *Init, *Fini:
		j.objectPath("path", Subject(data))
	case *Unload:
		j.objectPath("path", d.Object)
		if load := j.t.LoadOf(d.Object); load != nil {
			j.number("base", asAddress, load.Base)
			j.text("build_id", &load.BuildID)
		}
	case *Dlsym, *Dlclose:
		j.number("flags", asOpenFlags, 0)
	}
	return data
}

func (j *JSONEncoder) comma() {
	if last := j.buf[len(j.buf)-1]; last != '{' && last != '[' {
		j.buf = append(j.buf, ',')
	}
}

func (j *JSONEncoder) key(name, suffix string) {
	if name == "" {
		// The item is a bare value, so take back its brace.
		j.buf, j.path[len(j.path)-1].plain = j.buf[:len(j.buf)-1], true
		return
	}
	j.comma()
	j.buf = append(append(append(j.buf, '"'), name...), suffix...)
	j.buf = append(j.buf, '"', ':')
}

func (j *JSONEncoder) null(name string) {
	j.key(name, "")
	j.buf = append(j.buf, "null"...)
}

func (j *JSONEncoder) string(name, suffix, s string) (exact bool) {
	j.key(name, suffix)
	j.buf, exact = appendQuoted(j.buf, s)
	if !exact {
		var place []string
		for _, l := range j.path {
			place = append(place, l.name, strconv.Itoa(l.items-1))
		}
		j.raw = append(j.raw, [2]string{strings.TrimSuffix(strings.Join(append(place, name+suffix), "."), "."), s})
	}
	return exact
}

func (j *JSONEncoder) text(name string, s *string) {
	if name == "error" && *s == "" {
		j.null(name)
	} else {
		j.string(name, "", *s)
	}
}

func (j *JSONEncoder) number(name string, f form, n uint64) uint64 {
	switch f {
	case asUnsigned:
		j.unsigned(name, "", n)
	case asSigned:
		j.key(name, "")
		j.buf = strconv.AppendInt(j.buf, int64(n), 10)
	case asDuration:
		j.key(name, "_ns")
		j.buf = strconv.AppendInt(j.buf, int64(n), 10)
	case asBool:
		j.key(name, "")
		j.buf = strconv.AppendBool(j.buf, n != 0)
	case asAddress:
		j.address(name, "", n)
	case asInstant:
		j.string(name, "", instantOf(n).Format(time.RFC3339))
	case asObject:
		j.objectPath(name, ObjectID(n))
		j.unsigned(name, "_id", n)
	default:
		j.string(name, "", f.flagNames(n))
		j.unsigned(name, "_bits", n)
	}
	return n
}

func (j *JSONEncoder) unsigned(name, suffix string, n uint64) {
	j.key(name, suffix)
	j.buf = strconv.AppendUint(j.buf, n, 10)
}

func (j *JSONEncoder) address(name, suffix string, n uint64) {
	j.key(name, suffix)
	j.buf = append(strconv.AppendUint(append(j.buf, `"0x`...), n, 16), '"')
}

func (j *JSONEncoder) objectPath(name string, id ObjectID) {
	if quoted, ok := j.paths[id]; ok {
		j.key(name, "")
		j.buf = append(j.buf, quoted...)
	} else if path := j.t.Path(id); path == "" {
		j.null(name)
	} else if j.string(name, "", path) {
		quoted, _ := appendQuoted(nil, path)
		j.paths[id] = string(quoted)
	}
}

func (j *JSONEncoder) location(name string, at *Location) *Location {
	if at == nil {
		j.null(name)
		return nil
	}
	j.number(name, asObject, uint64(at.Object))
	j.address(name, "_addr", at.Addr)
	j.string(name, "_function", at.Function)
	j.unsigned(name, "_offset", at.Offset)
	return at
}

func (j *JSONEncoder) beginList(name string, length, _ int) int {
	j.key(name, "")
	j.buf, j.path = append(j.buf, '['), append(j.path, jsonList{name: name})
	return length
}

func (j *JSONEncoder) beginItem() {
	j.comma()
	j.buf = append(j.buf, '{')
	j.path[len(j.path)-1].items++
}

func (j *JSONEncoder) endItem() {
	if !j.path[len(j.path)-1].plain {
		j.buf = append(j.buf, '}')
	}
}

func (j *JSONEncoder) endList() { j.buf, j.path = append(j.buf, ']'), j.path[:len(j.path)-1] }

// appendQuoted appends a JSON string that is also safe to show in a terminal.
// Unlike encoding/json, it reports whether it had to replace invalid bytes.
func appendQuoted(buf []byte, s string) (_ []byte, exact bool) {
	plain := 0
	for plain < len(s) && s[plain]-' ' < 0x7f-' ' && s[plain] != '"' && s[plain] != '\\' {
		plain++
	}
	buf = append(append(buf, '"'), s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			buf = append(buf, '\\', byte(r))
		case r <= 0xffff && !unicode.IsPrint(r):
			buf = hex.AppendEncode(append(buf, `\u`...), []byte{byte(r >> 8), byte(r)})
		default:
			buf = utf8.AppendRune(buf, r)
		}
	}
	return append(buf, '"'), utf8.ValidString(s[plain:])
}
