package evidence

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/trace"
)

// flaw says why a process cannot load a file, or returns nil if nothing shows.
func (d *disk) flaw(name string, loader *search.Loader) *trace.BadFile {
	f, err := d.open(name)
	if err == nil {
		err = loader.Check(f)
	}
	if format, ok := errors.AsType[*elf.FormatError](err); ok {
		return d.badFile(name, format)
	}
	if err == nil && d.noexec(name) {
		return onNoexecMount(name)
	}
	return nil
}

func (d *disk) badFile(name string, format *elf.FormatError) *trace.BadFile {
	bad := &trace.BadFile{Path: name, Flaw: trace.FlawFormat, Detail: format.What}
	switch format.Kind {
	case elf.KindForeign, elf.KindOtherSystem:
		bad.Flaw = trace.FlawMachine
	case elf.KindLinkerScript:
		bad.Flaw = trace.FlawScript
	case elf.KindTruncated:
		bad.Flaw = trace.FlawTruncated
	case elf.KindEmpty:
		bad.Flaw, bad.Detail = trace.FlawTruncated, "empty, truncated to 0 bytes"
	case elf.KindText, elf.KindScript, elf.KindLFSPointer:
		bad.Flaw = trace.FlawText
		// The text is kept only if it proves to be a file's name.
		if line := d.firstLine(name); strings.Contains(line, ".so") && d.stat(path.Join(path.Dir(name), line)) != nil {
			bad.Detail = "a symbolic link to " + line + " that was saved as a text file"
		}
	default:
	}
	return bad
}

func onNoexecMount(name string) *trace.BadFile {
	return &trace.BadFile{Path: name, Flaw: trace.FlawForbidden, Detail: "on a file system mounted noexec"}
}

func (d *disk) noexec(name string) bool {
	const stNoexec = 8 // ST_NOEXEC, which x/sys defines only for Linux
	var stat unix.Statfs_t
	return unix.Statfs(d.root.Path(name), &stat) == nil && stat.Flags&stNoexec != 0
}

// damagedFiles looks, after a crash, for a mapped file that lacks some of its pages.
func (g *Gatherer) damagedFiles(p *process, th *thread) {
	if p.program == nil {
		return
	}
	suspects := slices.Clone(p.unreadable)
	for _, try := range th.attempts {
		suspects = append(suspects, try.Path)
	}
	for _, o := range p.objects {
		if o.file.stat == nil && o.file.Missing() == 0 {
			continue
		}
		if now := p.disk.stat(o.Path); now == nil || o.file.stat == nil || unchanged(o.file.stat, now) {
			suspects = append(suspects, o.Path)
		} else if os.SameFile(o.file.stat, now) {
			const detail = "a file that was truncated or overwritten in place while it was loaded"
			g.emit(&trace.BadFile{Path: o.Path, Flaw: trace.FlawTruncated, Detail: detail})
		}
	}
	for _, name := range suspects {
		if bad := p.disk.flaw(name, p.search.Loader); bad != nil && bad.Flaw == trace.FlawTruncated {
			g.emit(bad)
		}
	}
}
