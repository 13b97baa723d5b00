#!/usr/bin/env bash
# Replaces dist/ with an archive for each platform, and their SHA256SUMS.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty)}
platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}

rm -rf dist
for platform in $platforms; do
	export GOOS=${platform%/*} GOARCH=${platform#*/}
	name=dlxbench-${version//\//-}-$GOOS-$GOARCH
	echo "$name"
	scripts/stage.sh "dist/$name" "$version"
	cp -R README.md docs "dist/$name"
	if [ "$GOOS" = windows ]; then
		(cd dist && zip -qr "$name.zip" "$name")
	else
		tar -C dist -czf "dist/$name.tar.gz" "$name"
	fi
	rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then
	sha256sum dlxbench-* >SHA256SUMS
else
	shasum -a 256 dlxbench-* >SHA256SUMS
fi
