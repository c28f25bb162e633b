#!/bin/sh
# Makes docs/screenshot.png from the recorded run that the screen's tests use.
# It needs tmux, pngquant and freeze (github.com/charmbracelet/freeze).
set -eu
cd "$(dirname "$0")/.."

height=35
scratch=$(mktemp -d)
terminal() { tmux -u -S "$scratch/socket" -f /dev/null "$@"; }
trap 'terminal kill-server 2>/dev/null || :; rm -r "$scratch"' EXIT

await() {
	for _ in $(seq 100); do
		terminal capture-pane -p | grep -qF "$1" && return
		sleep 0.1
	done
	echo "screenshot.sh: the screen never showed '$1'" >&2
	exit 1
}

go build -o "$scratch/ldtui" ./cmd/ldtui
terminal start-server \; set -g window-style 'bg=#171717' \; new-session -d -x 132 -y "$height" \
	"env -u NO_COLOR TERM=xterm-256color '$scratch/ldtui' view views/testdata/tour.ldtrace"
await quit

# To main, and then through the first call to greet.
terminal send-keys m 2 i i i i i i i
await '; arrived'

# freeze starts each line afresh and does not know the code for the default colour.
for line in $(seq 0 $((height - 1))); do
	terminal capture-pane -e -p -S "$line" -E "$line"
done | sed 's/\[39m/[38;5;253m/g' >"$scratch/screen"
freeze --language ansi --font.size 5 --line-height 1.2 --padding 6 --margin 0 \
	--output "$scratch/screen.png" "$scratch/screen" </dev/null
pngquant --force --strip --nofs --output docs/screenshot.png 48 "$scratch/screen.png"
