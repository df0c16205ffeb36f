#!/usr/bin/env bash
# Builds static binaries for Linux, macOS and Windows on amd64 and arm64, each in an archive
# with the licence and third-party notices, and writes their checksums. Needs zip and shasum.
#
#     tools/release.sh [FOLDER]        (dist by default; TAGS=noheic leaves out the LGPL decoder)
set -euo pipefail
out=$(mkdir -p "${1:-dist}" && cd "${1:-dist}" && pwd)
cd "$(dirname "$0")/.."

export CGO_ENABLED=0
tags=nodynamic${TAGS:+,$TAGS}
version=$(sed -n 's/^const Version = "\(.*\)"/\1/p' version.go)
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

notices() {
	echo "Pentimento includes the following software. See also docs/licences.md in its source."
	{
		echo "Go $(go env GOVERSION) $(go env GOROOT)"
		echo "Inter font $PWD/internal/web/static/fonts"
		go list -tags "$tags" -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/pentimento | sort -u
	} | while read -r name release folder; do
		printf '\n\n======== %s %s\n' "$name" "$release"
		files=$(find "$folder" -maxdepth 2 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) \
			! -name '*.go' ! -path "$folder/testdata/*")
		[ -n "$files" ] || { echo "$name has no licence file" >&2; exit 1; }
		sort <<<"$files" | while read -r file; do
			printf '\n-------- %s\n\n' "${file#"$folder"/}"
			cat "$file"
		done
	done
}

archives=()
for GOOS in linux darwin windows; do
	for GOARCH in amd64 arm64; do
		export GOOS GOARCH
		name=pentimento-$version-$GOOS-$GOARCH
		mkdir "$staging/$name"
		go build -trimpath -tags "$tags" -ldflags '-s -w' -o "$staging/$name/" ./cmd/pentimento
		notices >"$staging/$name/THIRD-PARTY.txt"
		cp LICENSE docs/licences.md "$staging/$name"
		if [ "$GOOS" = windows ]; then
			archive=$name.zip
			(cd "$staging" && zip -qrX - "$name") >"$out/$archive"
		else
			archive=$name.tar.gz
			COPYFILE_DISABLE=1 tar --owner=0 --group=0 --numeric-owner -czf "$out/$archive" -C "$staging" "$name"
		fi
		archives+=("$archive")
		echo "$out/$archive"
	done
done
cd "$out" && shasum -a 256 "${archives[@]}" >SHA256SUMS
