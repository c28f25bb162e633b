// Package handout turns the screens and words of a lesson into one web page that needs no network.
package handout

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"strings"

	"ldtui/views/text"
)

// maxSize is the most bytes that a page may have, so that it can be mailed to a class.
const maxSize = 1_000_000

// Mark starts every page, so that one can be told from a file that must not be replaced.
const Mark = "<!doctype html>\n<!-- ldtui handout -->\n"

var (
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Page is a whole handout. Any of its text may hold anything.
type Page struct {
	Title, Summary string
	Points         []Point
	Sources        []Source
	Commands       []string // that build and run the programs
}

// Point is one step of a lesson. Backquotes in its words mark what to highlight.
type Point struct {
	Heading, Words string
	Screen         string // as it is sent to a terminal

	Question string
	Choices  []string
	Right    int    // the choice that answers the question of the point before, from 1
	Answer   string // that choice's words
}

// Source is a file of the lesson.
type Source struct{ Name, Text string }

// markup is text that is already HTML.
type markup string

// builder writes HTML, and escapes every argument that is a plain string.
type builder struct{ bytes.Buffer }

func (b *builder) add(format string, args ...any) {
	for i, arg := range args {
		if s, ok := arg.(string); ok {
			args[i] = html.EscapeString(text.Safe(s))
		}
	}
	fmt.Fprintf(b, format, args...)
}

// Write writes the page, or nothing if it is too large.
func (p Page) Write(w io.Writer) error {
	var body builder
	var looks palette
	body.add("<header><h1>%s</h1>\n<p>%s</p>\n<nav aria-label=\"Points\">", p.Title, prose(p.Summary))
	for i, pt := range p.Points {
		body.add("<a href=\"#point-%d\" title=\"%s\">%[1]d</a>\n", i+1, pt.Heading)
	}
	body.add("<a href=\"#sources\">Sources</a></nav></header>\n<main>\n")
	for i, pt := range p.Points {
		pt.write(&body, &looks, i+1, len(p.Points))
	}
	p.writeSources(&body)
	body.add("</main>\n")

	var page builder
	digest := sha256.Sum256([]byte(script))
	page.add(Mark+`<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s%s</style>
%s<script>%s</script>
</html>
`, base64.StdEncoding.EncodeToString(digest[:]), p.Title, markup(style), looks.rules(), markup(body.String()), markup(script))
	if page.Len() > maxSize {
		return fmt.Errorf("the handout would be %s, and may be 1 MB; split the lesson, or move large files out of its folder",
			text.Size(uint64(page.Len())))
	}
	_, err := page.WriteTo(w)
	return err
}

func (pt Point) write(b *builder, looks *palette, n, of int) {
	next := fmt.Sprint("point-", n+1)
	if n == of {
		next = "sources"
	}
	b.add("<section id=\"point-%d\">\n<h2><a href=\"#point-%[1]d\">%[1]d/%d</a> %s</h2>\n", n, of, pt.Heading)
	if screen := looks.render(pt.Screen); screen != "" {
		b.add("<pre class=\"screen\">%s</pre>\n", screen)
	}
	if pt.Right > 0 {
		b.add("<p class=\"answer\" data-right=\"%d\"><b></b>The process answers: %[1]d, %s</p>\n", pt.Right, prose(pt.Answer))
	}
	b.add("<p>%s</p>\n", prose(pt.Words))
	if pt.Question != "" {
		b.add("<div class=\"question\"><p>%s</p>\n<ol>", prose(pt.Question))
		for i, choice := range pt.Choices {
			b.add("<li><a href=\"#%s\" data-choice=\"%d\">%s</a>\n", next, i+1, prose(choice))
		}
		b.add("</ol></div>\n")
	}
	b.add("<footer><a rel=\"prev\" href=\"#point-%d\">← Back</a> <a rel=\"next\" href=\"#%s\">Next →</a></footer>\n</section>\n",
		max(n-1, 1), next)
}

func (p Page) writeSources(b *builder) {
	listing := func(title string, lines []string) {
		b.add("<h3>%s</h3>\n<pre class=\"source\">", title)
		for _, line := range lines {
			b.add("%s\n", strings.ReplaceAll(line, "\t", "    "))
		}
		b.add("</pre>\n")
	}
	b.add("<section id=\"sources\">\n<h2>Sources</h2>\n")
	for _, s := range p.Sources {
		listing(s.Name, strings.Split(strings.TrimRight(s.Text, "\n"), "\n"))
	}
	listing("Build and run", p.Commands)
	b.add("<footer><a rel=\"prev\" href=\"#point-%d\">← Back</a></footer>\n</section>\n", len(p.Points))
}

// prose highlights what stands between backquotes.
func prose(words string) markup {
	var b builder
	for i, part := range strings.Split(words, "`") {
		b.add([...]string{"%s", "<code>%s</code>"}[i%2], part)
	}
	return markup(b.String())
}
