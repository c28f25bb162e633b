package text

import (
	"encoding/json"
	"io"
)

// WriteJSON prints one indented value, in which no name can act on a terminal.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(printableJSON{w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
