// Package text holds ldtui's sentences and printed forms. Whatever it returns is
// safe to write to a terminal, and except for whole documents is one line.
package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"ldtui/trace/words"
)

// Safe spells out whatever a terminal would act on or hide: control and format
// characters, unusual spaces, and bytes that are not UTF-8. Applying it again
// changes nothing.
func Safe(s string) string {
	plain := 0
	for plain < len(s) && ' ' <= s[plain] && s[plain] <= '~' {
		plain++
	}
	if plain == len(s) {
		return s
	}
	var b strings.Builder
	b.WriteString(s[:plain])
	for rest := s[plain:]; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(rest[:size])
		} else {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(rest[:size]), `"`))
		}
		rest = rest[size:]
	}
	return b.String()
}

// Clip shortens s to at most limit bytes, between characters, and marks the cut.
func Clip(s string, limit int) string {
	const mark = "…"
	if len(s) <= limit {
		return s
	}
	end := max(0, limit-len(mark))
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + mark
}

// Demangle is [words.Demangle], made safe.
func Demangle(symbol string) string { return Safe(words.Demangle(symbol)) }
