package text

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"ldtui/trace/words"
)

// Hex gives an address, such as "0x7f3a".
func Hex(n uint64) string { return "0x" + strconv.FormatUint(n, 16) }

// Size gives a number of bytes, such as "832 B", "4 KiB" or "1.5 MiB".
func Size(bytes uint64) string {
	n, units := float64(bytes), []string{" B", " KiB", " MiB", " GiB", " TiB"}
	for n >= 1024 && len(units) > 1 {
		n, units = n/1024, units[1:]
	}
	if n >= 100 {
		return strconv.FormatFloat(n, 'f', 0, 64) + units[0]
	}
	return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") + units[0]
}

// Duration gives a time span, such as "41 µs", "1.25 ms" or "3.00 s".
func Duration(d time.Duration) string {
	switch {
	case d < time.Microsecond:
		return strconv.FormatInt(d.Nanoseconds(), 10) + " ns"
	case d < time.Millisecond:
		return strconv.FormatInt(d.Microseconds(), 10) + " µs"
	case d < time.Second:
		return words.Milliseconds(d)
	}
	return strconv.FormatFloat(d.Seconds(), 'f', 2, 64) + " s"
}

// some names the first few things, and counts the rest.
func some[T any](things []T, name func(T) string) string {
	return when(len(things) > 0, words.ListFunc(5, things, name))
}

func when(condition bool, s string) string { return either(condition, s, "") }

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// after puts a prefix before s, unless s is empty.
func after(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}

// join lists those parts that are not empty.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// aside puts remarks in brackets, to end a summary.
func aside(remarks ...string) string {
	if joined := join(remarks...); joined != "" {
		return "  (" + joined + ")"
	}
	return ""
}
