package evidence

import (
	"errors"
	"path"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/trace"
)

// maxInterpreters is how deep the kernel follows one interpreter to another.
const maxInterpreters = 5

// failedExec follows a program's chain of interpreters to the link that is broken.
func (g *Gatherer) failedExec(p *process, exec *trace.ExecFailed) {
	p.lastExec = exec
	name := exec.Path
	for depth := 0; depth < maxInterpreters && p.disk.stat(name) != nil; depth++ {
		if bad := p.disk.unrunnable(name, exec.Errno); bad != nil {
			g.emit(bad)
			return
		}
		next := p.disk.interpreter(name)
		if next == nil {
			return
		}
		name = p.exec.Abs(next.Path)
		if p.disk.stat(name) == nil {
			next.Similar, next.Target = p.disk.similarProgram(next), p.disk.linkTarget(name)
			if line, ok := strings.CutPrefix(p.disk.firstLine(next.File), "#!"); ok && line != "" && p.disk.stat(p.exec.Abs(line)) != nil {
				next.Similar = line // a path with a space
			}
			g.emit(next)
		}
	}
}

// unrunnable says why the kernel refuses a file, or returns nil if nothing shows.
func (d *disk) unrunnable(name, errno string) *trace.BadFile {
	if errno == "EACCES" && d.noexec(name) {
		return onNoexecMount(name)
	}
	if info := d.stat(name); errno == "EACCES" && info != nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0 {
		return &trace.BadFile{Path: name, Flaw: trace.FlawForbidden, Detail: "not executable"}
	}
	f, err := d.open(name)
	format, unfit := errors.AsType[*elf.FormatError](err)
	switch {
	case unfit && strings.HasPrefix(d.firstLine(name), "\uFEFF#!"):
		return &trace.BadFile{Path: name, Flaw: trace.FlawText, Detail: "a script with a byte order mark (BOM) before its #! line"}
	case unfit && format.Kind != elf.KindScript:
		return d.badFile(name, format)
	case err != nil:
	case f.Missing() > 0:
		return d.flaw(name, search.AbsentLoader(f.Target, false))
	case errno == "ENOEXEC" || errno == "ELIBBAD" && f.Interpreter() == "":
		return &trace.BadFile{Path: name, Flaw: trace.FlawMachine, Detail: "an ELF file for " + f.Target.String()}
	}
	return nil
}

// interpreter gives the program that the kernel would start for a file, or nil.
func (d *disk) interpreter(name string) *trace.Interpreter {
	if f, err := d.open(name); err == nil && f.Interpreter() != "" {
		return &trace.Interpreter{File: name, Path: strings.Clone(f.Interpreter()), Machine: f.Target.String()}
	}
	if program, _ := shebang(d.firstLine(name)); program != "" {
		return &trace.Interpreter{File: name, Path: program, Script: true}
	}
	return nil
}

// shebang splits a #! line as the kernel does: at spaces and tabs, not at a carriage return.
func shebang(line string) (program, argument string) {
	line, ok := strings.CutPrefix(line, "#!")
	if !ok {
		return "", ""
	}
	line = strings.Trim(line, " \t")
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		return line[:i], strings.TrimLeft(line[i:], " \t")
	}
	return line, ""
}

// similarProgram finds an installed interpreter that could stand in for a missing one.
func (d *disk) similarProgram(missing *trace.Interpreter) string {
	wanted := strings.TrimSpace(missing.Path)
	base := path.Base(wanted)
	dirs, names := []string{"/lib64", "/lib"}, []string{base}
	if missing.Script {
		dirs = []string{path.Dir(wanted), "/usr/bin", "/bin", "/usr/local/bin"}
		plain := strings.TrimRight(base, "0123456789.")
		names = append(names, plain+"3", plain) // for python
	}
	for _, name := range slices.Compact(names) {
		for _, dir := range dirs {
			if info := d.stat(path.Join(dir, name)); path.IsAbs(dir) && info != nil && info.Mode().IsRegular() {
				return path.Join(dir, name)
			}
		}
	}
	return ""
}

// failedEnv names the interpreter that env gave up looking for on a script's behalf.
func (g *Gatherer) failedEnv(p *process) {
	if p.exec.Script == "" || p.lastExec == nil || p.disk.stat(p.lastExec.Path) != nil {
		return
	}
	program, argument := shebang(p.disk.firstLine(p.exec.Script))
	if path.Base(program) != "env" || !strings.HasPrefix(path.Base(p.exec.Path), "env") && path.Base(p.exec.Path) != "busybox" {
		return
	}
	missing := &trace.Interpreter{File: p.exec.Script, Path: path.Base(p.lastExec.Path), Script: true, ViaEnv: true}
	if strings.HasSuffix(p.lastExec.Path, argument) {
		missing.Path = argument
	}
	missing.Similar = p.disk.similarProgram(missing)
	g.emit(missing)
}
