package handout

import (
	"bytes"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"ldtui/elf/elftest"
)

const hostile = `</pre></title><script>parent.hacked=1</script><img src="/fetched" onerror="parent.hacked=1">&amp;`

func sample() Page {
	screen := "\x1b[38;5;26m╭" + strings.Repeat("─", 78) + "╮\x1b[m\n◆ 日本 \x1b[7m<b>slot</b>\x1b[m"
	return Page{
		Title: hostile, Summary: hostile, Sources: []Source{{hostile, hostile + "\x1b[2J"}}, Commands: []string{hostile},
		Points: []Point{
			{Heading: hostile, Words: hostile + "`" + hostile, Screen: screen},
			{Heading: "Two", Screen: screen, Question: hostile, Choices: []string{hostile, "b"}},
			{Heading: "Three", Screen: screen, Right: 2, Answer: "b"},
		},
	}
}

// reader is a page that uses the handout on a phone's width, and writes down what it sees.
const reader = `<!doctype html><iframe src="/handout" style="width: 375px; height: 700px; border: 0"></iframe><pre id="seen"></pre><script>
onload = async () => {
  const w = frames[0], d = w.document, note = (text) => seen.append(text + "\n");
  const shown = () => [...d.querySelectorAll("section")].filter((s) => s.offsetHeight > 0).map((s) => s.id).join();
  const after = async (act) => { await new Promise((done) => { w.addEventListener("hashchange", done); act(); }); note(shown()); };
  const key = (key) => () => d.body.dispatchEvent(new w.KeyboardEvent("keydown", {key, bubbles: true}));
  const tap = (clientX) => () => d.body.dispatchEvent(new w.PointerEvent("click", {clientX, pointerType: "touch", bubbles: true}));
  const screen = d.querySelector(".screen");
  note(shown());
  note(d.documentElement.scrollWidth <= 375 && screen.scrollWidth <= screen.clientWidth ? "fits" : "too wide");
  w.getSelection().selectAllChildren(screen);
  note(w.getSelection().toString().split("\n")[1].trim());
  w.getSelection().removeAllRanges();
  await after(key("ArrowRight"));
  await after(key("1"));
  note(d.querySelector(".answer").textContent);
  await after(key("ArrowLeft"));
  await after(tap(10));
  await after(tap(300));
  await after(() => w.location.hash = "#sources");
  note(window.hacked || d.querySelector("img") ? "hacked" : "safe");
  note(d.querySelector(".source").textContent.trim());
};
</script>`

func TestInABrowser(t *testing.T) {
	var page bytes.Buffer
	if err := sample().Write(&page); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, known := map[string]string{"/": reader, "/handout": page.String(), "/favicon.ico": ""}[r.URL.Path]
		if !known {
			t.Errorf("the page fetched %s", r.URL)
		}
		fmt.Fprint(w, body)
	}))
	defer server.Close()
	args := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --virtual-time-budget=20000 --dump-dom`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	t.Setenv("HOME", t.TempDir())
	dom := elftest.Output(t, "chromium", append(args, "--user-data-dir="+t.TempDir(), server.URL)...)
	seen := regexp.MustCompile(`(?s)<pre id="seen">(.*?)\n?</pre>`).FindStringSubmatch(dom)
	want := strings.Join([]string{
		"point-1", "fits", "◆ 日本 <b>slot</b>", "point-2", "point-3", "✗ Not 1. The process answers: 2, b",
		"point-2", "point-1", "point-2", "sources", "safe", hostile + `\x1b[2J`,
	}, "\n")
	if got := html.UnescapeString(seen[1]); got != want {
		t.Errorf("the reader saw\n%s\nwant\n%s", got, want)
	}
}

func TestTooLargeAPageIsRefused(t *testing.T) {
	page := sample()
	page.Sources[0].Text = strings.Repeat("x", maxSize)
	var out bytes.Buffer
	if err := page.Write(&out); err == nil || out.Len() > 0 {
		t.Errorf("wrote %d bytes, error %v", out.Len(), err)
	}
}
