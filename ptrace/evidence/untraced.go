package evidence

import (
	"strings"

	"ldtui/elf/search"
	"ldtui/trace"
)

// untraced predicts which libraries a privileged program will miss. It is let go before
// its loader starts, so the files are all there is to go by.
func (g *Gatherer) untraced(p *process) {
	name := p.exec.Path
	if p.program != nil || name == "" || !search.GainsPrivilege(p.disk.root.Path(name)) {
		return
	}
	f, err := p.disk.open(name)
	if err != nil {
		return
	}
	interpreter, err := p.disk.open(f.Interpreter())
	if err != nil {
		return
	}
	s := &scene{linkMap: newLinkMap(p.exec), disk: p.disk, libraryPaths: g.libraryPaths}
	s.program = &object{Load: &trace.Load{Path: name, Needed: cloneAll(f.Needed())}, search: search.NewObject(0, name, f, nil)}
	s.program.file, s.objects = &file{File: f}, []*object{s.program}
	s.search.Loader = search.NewLoader(p.disk.root, strings.Clone(f.Interpreter()), interpreter)
	s.search.Program, s.search.Secure = s.program.search, true
	g.emit(s.alsoUnmet(interpreter.Soname(), nearby)...)
}
