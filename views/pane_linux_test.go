package views

import (
	"runtime"
	"testing"

	"ldtui/elf/elftest"
	"ldtui/ptrace/rtld/rtldtest"
	"ldtui/trace"
	"ldtui/views/timeline"
)

func TestASlotThatIsNoPointerIsNotDrawnAsOne(t *testing.T) {
	u := debug(t, target(fixture(t, "holdings"))).keys("m 2 / counter enter")
	u.sees("counter", "a copy, from libheld.so", "12 bytes").sees("in libheld.so", "═►", "in app", "◄─", "all code")
	u.keys("/ near enter").sees("near", "offset ", "(TLS)").sees("offset", "+", "thread pointer", "=", "near").misses("libheld.so!near")
	u.keys("h / held enter l / far enter").sees("far", "(TLS)").misses("libheld.so!far")
	if runtime.GOARCH == "amd64" { // arm64 uses descriptors
		u.keys("g").sees("module 1", "─►", "__tls_get_addr", "─►", "of libheld.so")
	}
}

func TestAnIFUNCSlotNamesItsVariant(t *testing.T) {
	u := debug(t, target(fixture(t, "holdings")), "bind:sum").keys("c").at(trace.KindBind, "sum")
	u.sees("sum", "IFUNC quick_sum").sees("╭ variant").sees("has variants of sum", "chose libheld.so!quick_sum")
	u.keys("?").sees("IFUNC", "several variants")
}

func TestTheStackShowsWhatThePLTHasPushed(t *testing.T) {
	u := debug(t, target(fixture(t, "tour"))).resize(80, 24).keys("m 2 / greet enter t").misses("stack:")
	for !u.shows("; in the resolver") && !u.shows("◆ resolver") {
		u.keys("i").at(trace.KindStep, "")
		if runtime.GOARCH == "amd64" && u.shows("◆", "push", "GOT[1]") {
			u.sees("stack", "(which function)").misses("(which file)")
		}
	}
	if runtime.GOARCH == "amd64" {
		u.sees("stack", "(which file)", "(which function)")
	}
	u.keys("i S").at(trace.KindBind, "greet").sees("◆", "writes the slot").misses("◆ resolver  ").misses("stack")
}

func TestSearchShowsTheStepsThatWerePassedOver(t *testing.T) {
	run := rtldtest.Record(t, elftest.Build(t, "diagnose/runpath-transitive"))
	u := newUser(t, timeline.Replay(run), 140, 40).keys("c 4").sees("✗ 1").sees("✗ libback.so.1", "not found")
	u.sees("– RUNPATH of app", "only its owner's direct dependencies").sees("– ld.so.cache", "no entry", "(inferred)")
}

func TestCallsShowsTheStackOfTheSelectedCall(t *testing.T) {
	u := debug(t, target(fixture(t, "tour", elftest.Flags("-g"))), "dlopen:libgreet").keys("c 5")
	u.sees("#0", "libplugin.so!", "plugin.c:").sees("app!main", "app.c:")
}
