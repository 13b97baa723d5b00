#!/bin/sh
# Usage: scripts/stage.sh DIR VERSION, from the top of the checkout.
# Puts a static binary into DIR, with the licences of all that it contains.
set -eu
out=$1 version=$2
export CGO_ENABLED=0

mkdir -p "$out/licenses/uplot"
go build -trimpath -ldflags "-s -w -X dlxbench/internal/cli.Version=$version" -o "$out/dlxbench$(go env GOEXE)" .
cp LICENSE "$out"
cp report/page/uplot/LICENSE "$out/licenses/uplot"

modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' .)
printf '%s\ngo %s\n' "$modules" "$(go env GOROOT)" | sort -u | while read -r module source; do
	for file in "$source"/[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]* "$source"/COPYING* "$source"/NOTICE*; do
		if [ -f "$file" ]; then
			mkdir -p "$out/licenses/$module"
			install -m 644 "$file" "$out/licenses/$module"
		fi
	done
done
