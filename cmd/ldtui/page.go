package main

import (
	"io"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"ldtui/views/text"
)

// page wraps lines for a terminal, and leaves them whole for a pipe.
func page(cmd *cobra.Command, all bool) text.Page {
	return text.Page{Width: terminalWidth(cmd.OutOrStdout()), All: all}
}

// terminalWidth gives the columns to fill, or zero for anything but a terminal.
func terminalWidth(out io.Writer) (width int) {
	const readable = 120
	if file, ok := out.(*os.File); ok {
		width, _, _ = term.GetSize(file.Fd())
	}
	return min(width, readable)
}
