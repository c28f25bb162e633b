package text

import (
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// WriteJSON prints one indented value, in which no name can act on a terminal.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(printableJSON{w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printableJSON escapes the characters that JSON allows but a terminal acts on.
type printableJSON struct{ io.Writer }

func (w printableJSON) Write(data []byte) (int, error) {
	var escaped []byte
	done := 0
	for i := 0; i < len(data); i++ {
		if data[i] <= '~' {
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if !unicode.IsPrint(r) {
			escaped, done = append(escaped, data[done:i]...), i+size
			for _, unit := range utf16.AppendRune(nil, r) {
				escaped = fmt.Appendf(escaped, `\u%04x`, unit)
			}
		}
		i += size - 1
	}
	if _, err := w.Writer.Write(escaped); err != nil {
		return 0, err
	}
	n, err := w.Writer.Write(data[done:])
	return done + n, err
}
