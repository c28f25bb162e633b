package explain

import (
	"ldtui/trace"
	"ldtui/trace/words"
)

// weakCall reports a jump to address 0 from an object that calls weak functions
// which nothing defines. The loader gives those that address without a word.
func weakCall(d *doctor, e trace.Event, crash *trace.Crash) {
	if crash.PC.Addr != 0 || len(crash.Frames()) < 2 {
		return
	}
	caller := crash.Frames()[1].Location
	var f *draft
	var symbols words.Set
	for bound, b := range newestFirst[*trace.Bind](d.t.At(e.Seq).Bindings()) {
		// Every object has these from its start files, which test them first.
		if b.From != caller.Object || b.To != 0 || b.Stub == 0 || hasAnyPrefix(b.Symbol, "__gmon_start__", "__cxa_finalize") {
			continue
		}
		if f == nil {
			f = d.report(UndefinedSymbol, e, gaveUpOnMiss)
		}
		if symbols.Add(b.Symbol) && len(symbols.Names) <= words.MaxListed {
			f.cite(bound.Seq, "Nothing defines the weak symbol %s, so its slot holds 0.", words.Exact(b.Symbol))
		}
	}
	if f == nil {
		return
	}
	f.summary("%s called address 0, probably through a weak symbol that nothing defines: %s.",
		d.caller(caller), words.Symbols(words.MaxListed, symbols.Names))
	d.tie(f, d.death(e))
	f.fix("Test the function's address before calling it.")
	f.fix("Or link %s against its library with -Wl,--no-as-needed, since a weak reference does not keep a library.", d.name(caller.Object))
}
