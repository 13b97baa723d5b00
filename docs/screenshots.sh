#!/usr/bin/env bash
# Takes the README's screenshots from a real run. Needs tmux, aha and chromium; run it by `make screenshots`.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
terminal() { tmux -S "$work/tmux" -f /dev/null -u "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$work"' EXIT

shoot() { # page, size, image
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --hide-scrollbars --user-data-dir="$work/profile")
	[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
	chromium "${flags[@]}" --window-size="$2" --screenshot="docs/images/$3" "file://$1" >/dev/null 2>&1
}

await() { # a command that must succeed within two minutes
	for _ in $(seq 600); do
		"$@" && return
		sleep 0.2
	done
	echo "gave up waiting for: $*" >&2
	exit 1
}
shows() { terminal capture-pane -p | head -3 | grep -Eq "$1"; }
ended() { ! terminal has-session 2>/dev/null; }

mkdir -p docs/images
terminal new-session -d -x 150 -y 40 "env -u CI COLORTERM=truecolor COLORFGBG='15;0' bin/dlxbench run requeue-vs-dlx --out '$work/out'"
await shows 'run 4 of 4'
sleep 2.6
{
	echo '<meta charset="utf-8"><body style="margin:12px;background:#14171c;color:#e6e9ee"><pre style="margin:0;font:13px/15px DejaVu Sans Mono,monospace">'
	# Braille is not in the monospaced font, so each such character is held to one column.
	terminal capture-pane -p -e | aha --no-header --black |
		perl -CS -pe 's|([\x{2190}-\x{24ff}\x{25a0}-\x{28ff}])|<span style="display:inline-block;width:1ch">$1</span>|g'
} >"$work/tui.html"
await ended
shoot "$work/tui.html" 1200,630 tui.png
shoot "$work/out/report.html" 1280,1420 report.png
